/* One option's value, to and from its text. */
#include "core/option_value.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/word.h"

/* What a label in a map's text puts a backslash before. */
static const char quoted[] = "\\,:";

static hr_status refuse(hr_context *ctx, const hr_option *option, const char *text) {
    static const char *const kinds[] = {
        [HR_OPT_BOOL] = "true or false",
        [HR_OPT_INT] = "a whole number",
        [HR_OPT_REAL] = "a finite number",
        [HR_OPT_WORD] = "",
        [HR_OPT_TEXT] = "text",
        [HR_OPT_BYTES] = "a size such as 512M or 4G",
        [HR_OPT_ARRAY] = "a list such as 1,2 of numbers",
        [HR_OPT_MAP] = "a list such as cat:2,dog:1 of labels with numbers",
        [HR_OPT_CALLBACK] = "set to a function",
        [HR_OPT_MODEL] = "set to a model",
        [HR_OPT_DATA] = "set to a data set",
    };
    const hr_option_info *info = &option->info;
    const bool ranged = info->type == HR_OPT_INT || info->type == HR_OPT_REAL ||
                        info->type == HR_OPT_ARRAY || info->type == HR_OPT_MAP;
    char low[64] = "";
    char high[64] = "";
    if (ranged && isfinite(option->min))
        (void)snprintf(low, sizeof low, option->min_open ? " above %s" : " of at least %s",
                       hr_format_real(option->min).text);
    if (ranged && isfinite(option->max))
        (void)snprintf(high, sizeof high, option->max_open ? "%s below %s" : "%s at most %s",
                       low[0] ? " and" : " of", hr_format_real(option->max).text);
    const char *joint = !info->words ? "" : info->type == HR_OPT_WORD ? "one of " : ", or ";
    return hr_fail(ctx, HR_ERR_OPTION, "%s must be %s%s%s%s%s, not '%s'", info->name,
                   kinds[info->type], low, high, joint, info->words ? info->words : "", text);
}

static bool in_range(const hr_option *option, double number) {
    return isfinite(number) && (option->max_open ? number < option->max : number <= option->max) &&
           (option->min_open ? number > option->min : number >= option->min);
}

/* Leaves `*words` at the one that is found. */
static int find_word(const char **words, const char *text) {
    for (int position = 0; *words; position++) {
        const size_t length = strcspn(*words, "|");
        if (hr_is_same_word(text, *words, length)) return position;
        *words = (*words)[length] ? *words + length + 1 : NULL;
    }
    return HR_NO_WORD;
}

static bool parse_bytes(const char *text, double *bytes) {
    static const char units[] = "KMGT";
    const char *suffix = hr_scan_real(text, text + strlen(text), bytes);
    if (!suffix) return false;
    suffix += strspn(suffix, " ");
    const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
    if (unit) {
        *bytes = ldexp(*bytes, 10 * (int)(unit - units + 1));
        suffix += suffix[1] == 'i' ? 2 : 1;
    }
    *bytes = floor(*bytes);
    return !*suffix || strcasecmp(suffix, "b") == 0;
}

static bool parse_number(const hr_option *option, const char *text, double *number) {
    const hr_option_type type = option->info.type;
    const bool parsed =
        type == HR_OPT_BYTES ? parse_bytes(text, number) : hr_parse_real(text, number);
    return parsed && in_range(option, *number) && (type != HR_OPT_INT || *number == trunc(*number));
}

static hr_status parse_amount(hr_context *ctx, const hr_option *option, const char *text,
                              hr_option_value *value) {
    value->is_share = strpbrk(text, ".eE") != NULL;
    const bool parsed = hr_parse_real(text, &value->number) && isfinite(value->number);
    const double number = value->number;
    if (parsed && (value->is_share ? number > 0 && number <= option->max : number >= option->min)) {
        /* Counts are spelt in full and shares never are, so that each reads back as itself. */
        char spelt[DBL_MAX_10_EXP + 4];
        if (value->is_share && number != trunc(number))
            return hr_strdup(ctx, hr_format_real(number).text, &value->text);
        (void)snprintf(spelt, sizeof spelt, "%.0f%s", number, value->is_share ? ".0" : "");
        return hr_strdup(ctx, spelt, &value->text);
    }
    const char *words = option->info.words;
    return hr_fail(ctx, HR_ERR_OPTION,
                   "%s must be a whole number of at least %s, or a share above 0.0%s%s%s, not '%s'",
                   option->info.name, hr_format_real(option->min).text,
                   option->max == 1 ? " and at most 1.0" : "", words ? ", or " : "",
                   words ? words : "", text);
}

/* Writes the canonical text of a list whose numbers and labels are set. */
static hr_status spell_list(hr_context *ctx, hr_option_value *value) {
    const int64_t most = 2 * value->labels.n_bytes + value->n_numbers * (int64_t)sizeof(hr_numeral);
    HR_CHECK(HR_ALLOC_ZERO(ctx, &value->text, most + 1));
    char *out = value->text;
    for (int64_t i = 0; i < value->n_numbers; i++) {
        if (i > 0) *out++ = ',';
        if (value->labels.n > 0) {
            for (const char *c = hr_strings_at(&value->labels, i); *c; c++) {
                if (strchr(quoted, *c)) *out++ = '\\';
                *out++ = *c;
            }
            *out++ = ':';
        }
        out = stpcpy(out, hr_format_real(value->numbers[i]).text);
    }
    return HR_OK;
}

/* Unquotes the label at `text` into `label`. Returns what follows its colon, or NULL. */
static const char *scan_label(const char *text, char *label) {
    for (; *text && *text != ':' && *text != ','; text++) {
        if (*text == '\\' && text[1]) text++;
        *label++ = *text;
    }
    *label = '\0';
    return *text == ':' ? text + 1 : NULL;
}

static hr_status parse_list(hr_context *ctx, const hr_option *option, const char *text,
                            hr_option_value *value) {
    const int64_t length = (int64_t)strlen(text);
    hr_status status = HR_OK;
    char *label = NULL;
    HR_TRY(HR_ALLOC(ctx, &label, length + 1));
    HR_TRY(HR_ALLOC(ctx, &value->numbers, length / 2 + 1));
    for (const char *at = text; *at;) {
        double *number = &value->numbers[value->n_numbers++];
        if (option->info.type == HR_OPT_MAP) {
            at = scan_label(at, label);
            HR_TRY(hr_strings_add(ctx, &value->labels, label));
        }
        if (at) at = hr_scan_real(at + strspn(at, " "), text + length, number);
        if (!at || (*at && *at != ',') || !in_range(option, *number)) {
            status = refuse(ctx, option, text);
            goto done;
        }
        if (*at) at++;
    }
    status = spell_list(ctx, value);
done:
    hr_free(ctx, label);
    return status;
}

hr_status hr_option_parse(hr_context *ctx, const hr_option *option, const char *text,
                          hr_option_value *value) {
    const char *words = option->info.words;
    value->word = find_word(&words, text);
    if (value->word != HR_NO_WORD) {
        HR_CHECK(hr_strdup(ctx, text, &value->text));
        memcpy(value->text, words, strlen(text)); /* The table's own spelling. */
        return HR_OK;
    }

    switch (option->info.type) {
    case HR_OPT_TEXT: return hr_strdup(ctx, text, &value->text);
    case HR_OPT_BOOL: {
        words = "false|true|0|1";
        const int word = find_word(&words, text);
        if (word == HR_NO_WORD) break;
        value->number = word % 2;
        return hr_strdup(ctx, word % 2 ? "true" : "false", &value->text);
    }
    case HR_OPT_INT:
    case HR_OPT_REAL:
    case HR_OPT_BYTES:
        if (!parse_number(option, text, &value->number)) break;
        return hr_strdup(ctx, hr_format_real(value->number).text, &value->text);
    case HR_OPT_AMOUNT: return parse_amount(ctx, option, text, value);
    case HR_OPT_ARRAY:
    case HR_OPT_MAP: return parse_list(ctx, option, text, value);
    default: break;
    }
    return refuse(ctx, option, text);
}

hr_status hr_option_from_numbers(hr_context *ctx, const hr_option *option,
                                 const char *const *labels, const double *numbers, int64_t n,
                                 hr_option_value *value) {
    value->word = HR_NO_WORD;
    HR_CHECK(HR_ALLOC(ctx, &value->numbers, n));
    for (int64_t i = 0; i < n; i++) {
        if (!in_range(option, numbers[i]))
            return refuse(ctx, option, hr_format_real(numbers[i]).text);
        HR_REQUIRE(ctx, !labels || labels[i]);
        if (labels) HR_CHECK(hr_strings_add(ctx, &value->labels, labels[i]));
        value->numbers[value->n_numbers++] = numbers[i];
    }
    return spell_list(ctx, value);
}

void hr_option_clear(hr_option_value *value) {
    free(value->text);
    free(value->numbers);
    hr_strings_clear(&value->labels);
    *value = (hr_option_value){0};
}
