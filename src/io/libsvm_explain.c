/* Saying what is wrong with a line of LIBSVM text, and what the file may be instead. */
#include <string.h>

#include "core/context.h"
#include "io/libsvm_slice.h"

#define SAY_SO ": end its name in .csv, or give --format csv"

/* The line around `p`, up to any comment. */
static hr_token line_around(const hr_libsvm_slice *slice, const char *p) {
    hr_token line = {p, p};
    while (line.first > slice->text.first && !hr_is_line_end(line.first - 1)) line.first--;
    while (!hr_is_line_over(*line.last)) line.last++;
    return line;
}

static const char *label_cause(hr_token word, hr_token line) {
    if (!hr_token_is_printable(word)) return "has a control character";
    if (!hr_token_has(line, ":")) return "is not a label; the file looks like CSV" SAY_SO;
    return "is not one label: a row has one, with no comma or semicolon in it";
}

static const char *index_cause(hr_token word, hr_token line) {
    if (strncmp(word.first, "qid:", 4) == 0) return "must come straight after the label";
    if (hr_token_has(word, ",;")) return "is not index:value; the file looks like CSV" SAY_SO;
    if (hr_token_has(word, ":")) return "is not index:value with a whole, unsigned index";
    if (hr_token_has(line, ":")) return "is not index:value";
    return "is not index:value; the file looks like CSV or a table of plain columns" SAY_SO;
}

static const char *value_cause(hr_token word) {
    const hr_token value = {(const char *)memchr(word.first, ':', hr_token_size(word)) + 1,
                            word.last};
    if (hr_token_size(value) == 0) return "has no value";
    if (hr_token_has(value, ",;"))
        return "has a comma or semicolon: decimals take a point, and spaces go between entries";
    return "has a value that is not a number, or is outside the range of a double";
}

static const char *cause(hr_libsvm_fault fault, hr_token word, hr_token line) {
    switch (fault) {
    case HR_LIBSVM_BAD_LABEL: return label_cause(word, line);
    case HR_LIBSVM_BAD_QID: return "is not qid: and a whole number";
    case HR_LIBSVM_BAD_INDEX: return index_cause(word, line);
    case HR_LIBSVM_LARGE_INDEX: return "has an index above the limit, 2147483647";
    case HR_LIBSVM_ZERO_INDEX: return "has index 0, but the option index_base is 1";
    default: return value_cause(word);
    }
}

hr_status hr_libsvm_explain(hr_context *ctx, const hr_text *text, const hr_libsvm_slice *slice) {
    const char *name = text->stream->file.name;
    const int64_t number = text->line + slice->fault_line;
    if (slice->fault == HR_LIBSVM_REPEATED_INDEX)
        return hr_fail(ctx, HR_ERR_DATA, "%s, line %" PRId64 ": index %" PRId32 " appears twice",
                       name, number, slice->repeated);

    const hr_token word = hr_word_at(slice->fault_at);
    const hr_token line = line_around(slice, slice->fault_at);
    HR_CHECK(hr_text_refuse_binary(ctx, text, number, word));
    HR_CHECK(hr_text_refuse_binary(ctx, text, number, line));
    return hr_fail(ctx, HR_ERR_DATA, "%s, line %" PRId64 ": %s %s", name, number,
                   hr_quote(word).text, cause(slice->fault, word, line));
}
