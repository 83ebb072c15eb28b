#include "fuzz/data_file.h"

#include <lzma.h>

#include "core/random.h"
#include "data/digest.h"
#include "data/entries.h"
#include "io/npy_array.h"
#include "io/text.h"
#include "support/fit.h"

#define SIDE_MARK "\f\f"

enum { FIRST_CHOICE = 'A' };

static int64_t count_settings(const data_format *format) {
    int64_t n = 0;
    while (format->settings[n]) n++;
    return n;
}

/* That is slow to read, so most inputs go without. */
static blob stretched(blob text, uint32_t hash) {
    const blob head = take_until(&text, "\v");
    if (text.size == 0 || hash % 16 != 0) return joined(head, text);
    const blob spaces = {SCRATCH(char, HR_SLICE_BYTES), HR_SLICE_BYTES};
    memset(spaces.bytes, ' ', spaces.size);
    return joined(joined(head, spaces), text);
}

static const char *side_file(blob contents) {
    const hr_bytes bytes = {contents.bytes, contents.size, contents.size};
    return input_file(hr_bytes_start_with(&bytes, HR_NPY_MAGIC) ? "side.npy" : "side", contents);
}

data_file data_file_of(hr_context *ctx, const data_format *format, blob input) {
    const uint32_t hash = lzma_crc32((const uint8_t *)input.bytes, input.size, 0);
    const blob choices = take_until(&input, "\n");
    blob data = take_until(&input, SIDE_MARK);
    if (format->is_text) data = stretched(data, hash >> 16U);
    const data_file file = {.path = input_file(format->name, data),
                            .options = learner_options(ctx, "reader", ""),
                            .size = data.size,
                            .cut = hash % (data.size + 1)};
    const char *side = NULL;
    for (int64_t i = 0; i < choices.size; i++) {
        const uint8_t choice = (uint8_t)(choices.bytes[i] - FIRST_CHOICE);
        if (choice >= count_settings(format)) continue;
        char *value = scratch_text("%s", format->settings[choice]);
        const char *name = strsep(&value, "=");
        if (!value && !side) side = side_file(input);
        assert_ok(ctx, hr_options_set(ctx, file.options, name, value ? value : side));
    }
    return file;
}

void sow_data(hr_context *ctx, const data_format *format, const char *settings, blob data,
              blob side) {
    const char *choices = "";
    for (char *rest = scratch_text("%s", settings); rest && *rest;) {
        const char *setting = strsep(&rest, " ");
        int choice = 0;
        while (format->settings[choice] && strcmp(format->settings[choice], setting) != 0) choice++;
        assert_non_null(format->settings[choice]);
        choices = scratch_text("%s%c", choices, FIRST_CHOICE + choice);
    }
    const blob seed = joined(text_blob(scratch_text("%s\n", choices)), data);
    sow(ctx, side.size > 0 ? joined(joined(seed, BLOB(SIDE_MARK)), side) : seed);
}

static uint64_t bits_of(double value) {
    uint64_t bits = 1;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Each chunk has an index base and categories of its own, so this goes by what the file says. */
static uint64_t digest_entry(const hr_data *data, hr_entry entry) {
    const bool is_named =
        hr_data_column_kind(data, entry.column) == HR_COLUMN_CATEGORY && !isnan(entry.value);
    assert_in_range(entry.column, 0, data->matrix.n_cols - 1);
    if (is_named) assert_true(entry.value < (double)hr_data_n_categories(data, entry.column));
    return hr_random(
        is_named ? hr_text_digest(hr_data_category(data, entry.column, (int64_t)entry.value))
                 : bits_of(entry.value),
        entry.column + data->matrix.index_base);
}

static uint64_t digest_row(const hr_data *data, int64_t row) {
    const hr_target *target = &data->target;
    const hr_span entries = hr_row_entries(&data->matrix, row);
    uint64_t digest = hr_random(data->first_row + row, bits_of(hr_row_weight(data, row)));
    if (data->origin.lines) digest = hr_random(digest, data->origin.lines[row]);
    if (data->groups) digest = hr_random(digest, data->groups[row]);
    for (int64_t at = row * target->n_targets; at < (row + 1) * target->n_targets; at++)
        digest =
            hr_random(digest, target->numbers ? bits_of(target->numbers[at])
                                              : hr_text_digest(hr_strings_at(&target->text, at)));
    for (int64_t k = 0; hr_data_kept_text(data, row, k); k++)
        digest = hr_random(digest, hr_text_digest(hr_data_kept_text(data, row, k)));
    for (int64_t e = entries.first; e < entries.last; e++)
        digest = hr_random(digest, digest_entry(data, hr_entry_at(&data->matrix, row, e)));
    return digest;
}

static uint64_t digest_rows(const hr_data *data) {
    uint64_t sum = 0;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) sum += digest_row(data, row);
    return sum;
}

/* A table's chunk may settle a mixed column otherwise than all rows do, and loses its answers to a
 * fault in any one of them. */
static bool are_read_alike(const hr_data *chunk, const hr_data *whole) {
    if (!hr_data_is_table(whole)) return true;
    bool alike = !chunk->table.answer_fault && !whole->table.answer_fault &&
                 !chunk->target.numbers == !whole->target.numbers;
    for (int64_t c = 0; c < hr_data_n_cols(whole); c++)
        alike &= hr_data_column_kind(chunk, c) == hr_data_column_kind(whole, c);
    return alike;
}

typedef struct parts {
    const hr_data *whole; /* May be NULL. */
    uint64_t digest;
    bool are_comparable;
} parts;

/* Reads in chunks, with one more option, and returns whether that succeeds. */
static bool read_with(hr_context *ctx, const data_file *file, const char *name, int64_t value,
                      parts *p) {
    const char *former = scratch_text("%s", hr_options_get(file->options, name));
    hr_reader *reader = NULL;
    hr_data *chunk = NULL;
    assert_ok(ctx, hr_options_set(ctx, file->options, name, scratch_text("%" PRId64, value)));
    bool is_read = succeeds(ctx, hr_reader_open(ctx, file->path, file->options, &reader));
    while (is_read) {
        is_read = succeeds(ctx, hr_reader_next(ctx, reader, &chunk));
        if (!keep_data(chunk)) break;
        p->digest += digest_rows(chunk);
        p->are_comparable &= p->whole && are_read_alike(chunk, p->whole);
    }
    hr_reader_free(reader);
    assert_ok(ctx, hr_options_set(ctx, file->options, name, former));
    return is_read;
}

const hr_data *read_every_way(hr_context *ctx, const data_file *file) {
    hr_data *whole = NULL;
    const bool is_read = succeeds(ctx, hr_data_read(ctx, file->path, file->options, &whole));
    assert_int_equal(keep_data(whole) != NULL, is_read);

    /* Ranges are of UTF-8 alone. */
    const bool in_ranges =
        file->size % 2 && strcmp(hr_options_get(file->options, "encoding"), "UTF-8") == 0;
    parts p = {.whole = whole, .are_comparable = true};
    const bool is_read_in_parts =
        in_ranges ? read_with(ctx, file, "byte_end", file->cut, &p) &&
                        read_with(ctx, file, "byte_start", file->cut, &p)
                  : read_with(ctx, file, "chunk_size", 1 + file->cut / 4 + file->size / 16, &p);
    if (!whole) return NULL;
    /* A table in parts may need a flag to settle what its later rows would. */
    if (!is_read_in_parts && !hr_data_is_table(whole)) fail_msg("%s", hr_context_message(ctx));
    if (is_read_in_parts && p.are_comparable) assert_int_equal(p.digest, digest_rows(whole));
    return whole;
}
