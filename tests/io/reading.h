/* Reading in a line, and data sets as text that is easy to compare. */
#pragma once

#include "data/data.h"
#include "files.h"

/* `settings` is as "format=npy chunk_size=7". */
static inline hr_options *reader_options(hr_context *ctx, const char *settings) {
    hr_options *options = NULL;
    assert_ok(ctx, hr_options_new(ctx, "reader", &options));
    keep_options(options);
    char *rest = scratch_text("%s", settings);
    while (rest && *rest) {
        const char *name = strsep(&rest, "=");
        assert_ok(ctx, hr_options_set(ctx, options, name, strsep(&rest, " ")));
    }
    return options;
}

static inline hr_data *read_data(hr_context *ctx, const char *path, const char *settings) {
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_read(ctx, path, reader_options(ctx, settings), &data));
    return keep_data(data);
}

/* For reading that should fail; checks that no data comes with a failure. */
static inline hr_status try_read(hr_context *ctx, const char *path, const char *settings) {
    hr_data *data = NULL;
    const hr_status status = hr_data_read(ctx, path, reader_options(ctx, settings), &data);
    assert_true((keep_data(data) != NULL) == (status == HR_OK));
    return status;
}

static inline void print_features(FILE *out, const hr_matrix *m, int64_t row) {
    if (m->layout == HR_CSR) {
        for (int64_t e = hr_csr_row(m, row).first; e < hr_csr_row(m, row).last; e++)
            fprintf(out, " %" PRId64 ":%.17g", hr_index_at(m->indices, m->index_dtype, e),
                    hr_real_at(m->values, m->dtype, e));
    } else {
        for (int64_t c = 0; c < m->n_cols; c++) fprintf(out, " %.17g", hr_matrix_at(m, row, c));
    }
}

/* A row is "ROW@LINE SPELLING=NUMBER qGROUP FEATURES;", less the parts that it lacks. */
static inline void print_rows(FILE *out, const hr_data *data) {
    const hr_target *target = &data->target;
    for (int64_t i = 0; i < data->matrix.n_rows; i++) {
        fprintf(out, "%" PRId64, data->first_row + i);
        if (data->origin.lines) fprintf(out, "@%" PRId64, data->origin.lines[i]);
        for (int64_t at = i * target->n_targets; at < (i + 1) * target->n_targets; at++) {
            fprintf(out, " %s", target->text.n ? hr_strings_at(&target->text, at) : "");
            if (target->numbers) fprintf(out, "=%.17g", target->numbers[at]);
        }
        if (data->groups) fprintf(out, " q%" PRId64, data->groups[i]);
        print_features(out, &data->matrix, i);
        fputc(';', out);
    }
}

static inline char *rows_of(const hr_data *data) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    print_rows(out, data);
    fclose(out);
    return keep(text, free);
}

typedef struct chunked {
    hr_status status;
    int64_t n_chunks;
    char *rows; /* Of all the chunks, as rows_of() gives them. */
} chunked;

static inline chunked read_chunks(hr_context *ctx, const char *path, const char *settings) {
    chunked result = {0};
    size_t size = 0;
    FILE *out = open_memstream(&result.rows, &size);
    hr_reader *reader = NULL;
    result.status = hr_reader_open(ctx, path, reader_options(ctx, settings), &reader);
    while (result.status == HR_OK) {
        hr_data *chunk = NULL;
        result.status = hr_reader_next(ctx, reader, &chunk);
        if (!chunk) break;
        print_rows(out, chunk);
        result.n_chunks++;
        hr_data_free(chunk);
    }
    hr_reader_free(reader);
    fclose(out);
    keep(result.rows, free);
    return result;
}

/* Every chunk size, and every cut into two byte ranges, gives the rows `want`. */
static inline void assert_any_split_gives(hr_context *ctx, const char *path, const char *settings,
                                          const char *want) {
    const int64_t size = read_blob(path).size;
    assert_string_equal(rows_of(read_data(ctx, path, settings)), want);
    for (int64_t at = 0; at <= size + 1; at++) {
        const chunked all =
            read_chunks(ctx, path, scratch_text("chunk_size=%" PRId64 " %s", at + 1, settings));
        assert_ok(ctx, all.status);
        assert_string_equal(all.rows, want);

        const char *before = scratch_text("byte_end=%" PRId64 " %s", at, settings);
        const char *after = scratch_text("byte_start=%" PRId64 " chunk_size=9 %s", at, settings);
        const chunked tail = read_chunks(ctx, path, after);
        assert_ok(ctx, tail.status);
        assert_string_equal(scratch_text("%s%s", rows_of(read_data(ctx, path, before)), tail.rows),
                            want);
    }
}

/* A version 1 .npy file. */
static inline blob npy_blob(const char *descr, bool fortran, const char *shape, blob values) {
    const char *header = scratch_text("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n",
                                      descr, fortran ? "True" : "False", shape);
    char start[] = "\x93NUMPY\1\0\0\0";
    start[8] = (char)strlen(header);
    return joined(joined(BLOB(start), text_blob(header)), values);
}
