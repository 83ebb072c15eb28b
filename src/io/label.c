/* Labels in text files: all numbers, all words, or none at all. */
#include "io/label.h"

#include "core/context.h"
#include "io/decimal.h"

bool hr_label_scan(hr_token token, hr_label *label) {
    label->token = token;
    const bool is_number = hr_scan_decimal(token.first, token.last, &label->number) == token.last;
    label->kind = is_number ? HR_NUMBER_LABEL : HR_WORD_LABEL;
    return is_number || (hr_token_is_printable(token) && !hr_token_has(token, ",;"));
}

static hr_status refuse_mix(hr_context *ctx, const char *name, int64_t line, const hr_label *label,
                            const hr_label_rule *rule) {
    if (label->kind == HR_NO_LABEL)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s, line %" PRId64 ": the row has no label, but line %" PRId64 " has one",
                       name, line, rule->line);
    const hr_quoted quoted = hr_quote(label->token);
    if (rule->kind == HR_NO_LABEL)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s, line %" PRId64 ": the row has the label %s, but line %" PRId64
                       " has none",
                       name, line, quoted.text, rule->line);
    const bool is_number = label->kind == HR_NUMBER_LABEL;
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s, line %" PRId64 ": the label %s is %s, but %s on line %" PRId64
                   " is%s; labels must be all numbers or all words%s",
                   name, line, quoted.text, is_number ? "a number" : "not a number",
                   rule->quoted.text, rule->line, is_number ? " not" : "",
                   is_number ? ", and a heading must start with #" : "");
}

hr_status hr_label_add(hr_context *ctx, const hr_text *text, int64_t line, const hr_label *label,
                       hr_label_rule *rule, hr_target *target) {
    if (rule->line == 0) *rule = (hr_label_rule){line, label->kind, hr_quote(label->token)};
    if (label->kind != rule->kind)
        return refuse_mix(ctx, text->stream->file.name, line, label, rule);
    if (label->kind == HR_NO_LABEL) return HR_OK;
    target->n_targets = 1;
    return hr_strings_add_span(ctx, &target->text, label->token.first, hr_token_size(label->token));
}
