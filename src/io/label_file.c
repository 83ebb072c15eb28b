/* Labels that come in a file of their own. */
#include "io/label_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/label.h"
#include "io/npy_array.h"

enum { BLOCK_BYTES = 1 << 18 };

/* All of a line but its outer blanks: unlike in LIBSVM text, a label may have spaces. */
static hr_token trimmed_line(const char *content) {
    hr_token line = {content, hr_next_line(content)};
    while (hr_is_space(line.last[-1])) line.last--;
    return line;
}

static hr_status scan_line(hr_context *ctx, const hr_text *text, hr_token line,
                           const hr_label_file *labels, hr_label *label) {
    if (hr_label_scan(line, label) && (label->kind == HR_NUMBER_LABEL || !labels->holds_weights))
        return HR_OK;
    HR_CHECK(hr_text_refuse_binary(ctx, text, text->line, line));
    return hr_fail(ctx, HR_ERR_DATA, "%s, line %" PRId64 ": %s is not %s", labels->origin.name,
                   text->line, hr_quote(line).text,
                   labels->holds_weights
                       ? "a weight; a weight file has one number a line, with a decimal point, "
                         "and a heading must start with #"
                       : "one label; a label file has one a line, without commas, semicolons or "
                         "tabs");
}

static hr_status add_line(hr_context *ctx, const hr_text *text, hr_token line, hr_label_rule *rule,
                          hr_label_file *labels) {
    hr_label label;
    HR_CHECK(scan_line(ctx, text, line, labels, &label));
    hr_target *target = &labels->target;
    const int64_t capacity = target->text.capacity;
    HR_CHECK(hr_label_add(ctx, text, text->line, &label, rule, target));
    const bool is_number = label.kind == HR_NUMBER_LABEL;
    if (target->text.capacity > capacity) {
        HR_CHECK(HR_RESIZE(ctx, &labels->origin.lines, target->text.capacity));
        if (is_number) HR_CHECK(HR_RESIZE(ctx, &target->numbers, target->text.capacity));
    }
    if (is_number) target->numbers[labels->n_rows] = label.number;
    labels->origin.lines[labels->n_rows++] = text->line;
    return HR_OK;
}

static hr_status read_text(hr_context *ctx, hr_stream *stream, const char *encoding,
                           hr_label_file *labels) {
    hr_status status = HR_OK;
    hr_text text = {0};
    hr_label_rule rule = {0};

    HR_TRY(hr_text_open(ctx, stream, encoding, &text));
    while (!hr_text_is_over(&text)) {
        hr_token block = {0};
        HR_TRY(hr_text_next(ctx, &text, BLOCK_BYTES, &block));
        for (const char *p = block.first; p < block.last; p = hr_next_line(p), text.line++) {
            p = hr_line_content(p);
            if (!hr_is_line_over(*p)) HR_TRY(add_line(ctx, &text, trimmed_line(p), &rule, labels));
        }
    }
done:
    hr_text_close(&text);
    return status;
}

static hr_status take_numbers(hr_context *ctx, const hr_npy *npy, hr_bytes *items,
                              hr_label_file *labels) {
    HR_CHECK(hr_npy_to_real(ctx, npy, HR_F64, items));
    const int64_t n = npy->n_rows * npy->n_cols;
    double *numbers = (double *)items->data;
    labels->target.numbers = numbers;
    *items = (hr_bytes){0};
    for (int64_t i = 0; !labels->holds_weights && npy->kind != 'f' && i < n; i++)
        if (fabs(numbers[i]) >= 0x1p53)
            return hr_fail(ctx, HR_ERR_DATA,
                           "%s, row %" PRId64 ": labels of 2^53 and more cannot be told apart as "
                           "numbers; convert them with astype(str)",
                           labels->origin.name, i / npy->n_cols);
    return HR_OK;
}

/* NumPy pads a string with zeros. `valid` is false if the item could not be made UTF-8. */
static hr_status add_string(hr_context *ctx, hr_token item, bool valid, hr_label_file *labels) {
    while (item.last > item.first && item.last[-1] == '\0') item.last--;
    if (valid && hr_token_size(item) > 0 && hr_token_is_printable(item))
        return hr_strings_add_span(ctx, &labels->target.text, item.first, hr_token_size(item));
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s, row %" PRId64 ": the label %s is empty, has a control character or is not "
                   "valid Unicode",
                   labels->origin.name, labels->target.text.n / labels->target.n_targets,
                   hr_quote(item).text);
}

static hr_status take_byte_strings(hr_context *ctx, const hr_npy *npy, const hr_bytes *items,
                                   hr_label_file *labels) {
    for (int64_t i = 0; i < npy->n_rows * npy->n_cols; i++) {
        const char *item = items->data + i * npy->item_size;
        HR_CHECK(add_string(ctx, (hr_token){item, item + npy->item_size}, true, labels));
    }
    return HR_OK;
}

static hr_status take_unicode_strings(hr_context *ctx, const hr_npy *npy, const hr_bytes *items,
                                      hr_label_file *labels) {
    /* UCS-4 is built into the C library; UTF-32 is a module that small systems leave out. */
    iconv_t converter = iconv_open("UTF-8", npy->big_endian ? "UCS-4BE" : "UCS-4LE");
    if ((intptr_t)converter == -1) return hr_file_fail(ctx, "decode", labels->origin.name);
    hr_status status = HR_OK;
    char *utf8 = NULL;

    HR_TRY(HR_ALLOC(ctx, &utf8, npy->item_size));
    for (int64_t i = 0; i < npy->n_rows * npy->n_cols; i++) {
        char *in = items->data + i * npy->item_size;
        char *out = utf8;
        size_t n_in = npy->item_size;
        size_t n_out = npy->item_size;
        iconv(converter, &in, &n_in, &out, &n_out);
        HR_TRY(add_string(ctx, (hr_token){utf8, out}, n_in == 0, labels));
    }
done:
    hr_free(ctx, utf8);
    iconv_close(converter);
    return status;
}

static hr_status to_row_major(hr_context *ctx, const hr_npy *npy, hr_bytes *items) {
    char *by_rows = NULL;
    HR_CHECK(HR_ALLOC(ctx, &by_rows, npy->size));
    for (int64_t row = 0; row < npy->n_rows; row++)
        for (int64_t col = 0; col < npy->n_cols; col++)
            memcpy(by_rows + (row * npy->n_cols + col) * npy->item_size,
                   items->data + (col * npy->n_rows + row) * npy->item_size, npy->item_size);
    hr_free(ctx, items->data);
    *items = (hr_bytes){by_rows, npy->size, npy->size};
    return HR_OK;
}

static hr_status read_npy(hr_context *ctx, hr_stream *stream, hr_label_file *labels) {
    hr_npy npy;
    HR_CHECK(hr_npy_open(ctx, stream, &npy));
    if (npy.n_dims < 1 || npy.n_dims > 2 || npy.n_cols < 1 ||
        (labels->holds_weights && npy.n_cols > 1))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s is %" PRId64 "-dimensional with %" PRId64 " values a row, but %s "
                       "have the shape (n,) or (n, %s)",
                       labels->origin.name, npy.n_dims, npy.n_cols, hr_label_file_noun(labels),
                       labels->holds_weights ? "1" : "outputs");
    labels->n_rows = npy.n_rows;
    labels->target.n_targets = npy.n_cols;
    hr_status status = HR_OK;
    hr_bytes items = {0};

    HR_TRY(hr_npy_read(ctx, &npy, 0, npy.size, &items));
    if (npy.fortran_order && npy.n_cols > 1) HR_TRY(to_row_major(ctx, &npy, &items));
    if (npy.kind == 'U') status = take_unicode_strings(ctx, &npy, &items, labels);
    else if (npy.kind == 'S') status = take_byte_strings(ctx, &npy, &items, labels);
    else status = take_numbers(ctx, &npy, &items, labels);
done:
    hr_free(ctx, items.data);
    return status;
}

hr_status hr_label_file_read(hr_context *ctx, const char *path, const char *encoding,
                             hr_label_file *labels) {
    hr_status status = HR_OK;
    hr_stream stream = {0};

    HR_TRY(hr_stream_open(ctx, path, &stream));
    HR_TRY(hr_strdup(ctx, stream.file.name, &labels->origin.name));
    if (hr_stream_is_named(&stream, ".npy")) status = read_npy(ctx, &stream, labels);
    else status = read_text(ctx, &stream, encoding, labels);
done:
    hr_stream_close(&stream);
    return status;
}

static void clear_target(hr_target *target) {
    free(target->numbers);
    hr_strings_clear(&target->text);
    *target = (hr_target){0};
}

void hr_label_file_clear(hr_label_file *labels) {
    clear_target(&labels->target);
    free(labels->origin.name);
    free(labels->origin.lines);
    *labels = (hr_label_file){0};
}

hr_status hr_label_file_attach(hr_context *ctx, const hr_label_file *labels, hr_data *chunk) {
    const int64_t width = hr_max(1, labels->target.n_targets); /* An empty text file has 0. */
    const int64_t first = chunk->first_row * width;
    const int64_t n = chunk->matrix.n_rows * width;
    hr_target *target = &chunk->target;
    hr_origin *origin = &chunk->target_origin;
    clear_target(target);
    target->n_targets = width;

    HR_CHECK(hr_strdup(ctx, labels->origin.name, &origin->name));
    if (labels->origin.lines) { /* Text, which has one label a row. */
        HR_CHECK(HR_ALLOC(ctx, &origin->lines, n));
        memcpy(origin->lines, labels->origin.lines + first, n * sizeof *origin->lines);
    }
    if (labels->target.numbers) {
        HR_CHECK(HR_ALLOC(ctx, &target->numbers, n));
        memcpy(target->numbers, labels->target.numbers + first, n * sizeof *target->numbers);
    }
    for (int64_t i = 0; labels->target.text.n > 0 && i < n; i++)
        HR_CHECK(
            hr_strings_add(ctx, &target->text, hr_strings_at(&labels->target.text, first + i)));
    return HR_OK;
}
