/* The public readers: what is the same for every format. */
#include "io/reader.h"

#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/format.h"
#include "io/group_file.h"
#include "io/weight_file.h"

/* In the order of the words of the option `format`, after "auto". The first is the default. */
static const hr_format *const formats[] = {&hr_libsvm_format, &hr_npy_format, &hr_csv_format,
                                           &hr_tsv_format, NULL};

struct hr_reader {
    const hr_format *format;
    hr_input input;
    hr_label_file labels, weights, groups;
    int64_t chunk_size;
    bool failed; /* Rows were lost with the failure, so reading on would skip them. */
};

static const hr_format *format_of(const hr_options *options, const hr_stream *stream) {
    const int word = options->values[HR_READER_FORMAT].word;
    if (word > 0) return formats[word - 1];
    for (int64_t i = 0; formats[i]; i++)
        if (hr_stream_is_named(stream, formats[i]->suffix)) return formats[i];
    return formats[0];
}

/* An option for tables would otherwise do nothing to a table that is taken for another format. */
static hr_status check_format(hr_context *ctx, const hr_options *options, const hr_reader *reader) {
    if (reader->format == &hr_csv_format || reader->format == &hr_tsv_format) return HR_OK;
    for (int row = HR_READER_TARGET; row <= HR_READER_TOTALS; row++) {
        const hr_option_info *option = &options->table->rows[row].info;
        if (strcmp(options->values[row].text, option->default_text) != 0)
            return hr_fail(ctx, HR_ERR_OPTION,
                           "%s is an option for tables, but %s is not named .csv or .tsv; give "
                           "--format csv if it is one",
                           option->name, reader->input.stream.file.name);
    }
    return HR_OK;
}

/* Answers come from a file of their own or from a column. */
static hr_status check_sources(hr_context *ctx, const char *path, const hr_options *options) {
    static const int pairs[][2] = {{HR_READER_LABELS, HR_READER_TARGET},
                                   {HR_READER_WEIGHTS, HR_READER_WEIGHT},
                                   {HR_READER_GROUPS, HR_READER_GROUP}};
    int n_piped = !strcmp(path, "-");
    for (int64_t i = 0; i < HR_COUNT_OF(pairs); i++) {
        const char *file = options->values[pairs[i][0]].text;
        n_piped += !strcmp(file, "-");
        if (*file && *options->values[pairs[i][1]].text)
            return hr_fail(ctx, HR_ERR_OPTION, "give either %s, a file, or %s, a column",
                           options->table->rows[pairs[i][0]].info.name,
                           options->table->rows[pairs[i][1]].info.name);
    }
    if (n_piped <= 1) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION,
                   "only one of data, labels, weights and groups can be standard input");
}

hr_status hr_input_open_text(hr_context *ctx, const hr_options *options, hr_input *input,
                             hr_text *text) {
    const char *encoding = options->values[HR_READER_ENCODING].text;
    HR_CHECK(hr_text_open(ctx, &input->stream, encoding, text));
    input->text = text;
    if (!text->encoding || !hr_input_is_ranged(input) || input->is_part) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION, "byte_start and byte_end need the encoding UTF-8, not %s",
                   encoding);
}

static hr_status set_range(hr_context *ctx, const hr_options *options, const hr_span *part,
                           hr_input *input) {
    const hr_option_value *end = &options->values[HR_READER_BYTE_END];
    input->byte_start = (int64_t)options->values[HR_READER_BYTE_START].number;
    input->byte_end = end->word == HR_NO_WORD ? (int64_t)end->number : INT64_MAX;
    if (input->byte_end < input->byte_start)
        return hr_fail(ctx, HR_ERR_OPTION, "byte_end is %" PRId64 ", before byte_start, %" PRId64,
                       input->byte_end, input->byte_start);
    if (hr_input_is_ranged(input) && !hr_stream_is_plain_file(&input->stream))
        return hr_fail(ctx, HR_ERR_OPTION,
                       "byte_start and byte_end need a regular, uncompressed file, and %s is %s",
                       input->stream.file.name,
                       input->stream.codec ? "compressed" : "a pipe or a device");
    if (!part) return HR_OK;
    input->is_part = true;
    input->byte_start = hr_max(input->byte_start, part->first);
    input->byte_end = hr_max(input->byte_start, hr_min(input->byte_end, part->last));
    return HR_OK;
}

static hr_status start(hr_context *ctx, const char *path, const hr_options *options,
                       const hr_span *part, hr_reader *reader) {
    const char *labels = options->values[HR_READER_LABELS].text;
    const char *weights = options->values[HR_READER_WEIGHTS].text;
    const char *groups = options->values[HR_READER_GROUPS].text;
    const char *encoding = options->values[HR_READER_ENCODING].text;
    HR_CHECK(check_sources(ctx, path, options));
    reader->chunk_size = (int64_t)options->values[HR_READER_CHUNK_SIZE].number;
    reader->input.n_rows = HR_UNKNOWN;

    HR_CHECK(hr_stream_open(ctx, path, &reader->input.stream));
    reader->format = format_of(options, &reader->input.stream);
    HR_CHECK(check_format(ctx, options, reader));
    HR_CHECK(set_range(ctx, options, part, &reader->input));
    HR_CHECK(reader->format->open(ctx, options, &reader->input));
    if (*labels) HR_CHECK(hr_label_file_read(ctx, labels, encoding, &reader->labels));
    if (*weights) HR_CHECK(hr_weight_file_read(ctx, weights, encoding, &reader->weights));
    if (*groups) HR_CHECK(hr_group_file_read(ctx, groups, encoding, &reader->groups));
    return HR_OK;
}

hr_status hr_reader_start(hr_context *ctx, const char *path, const hr_options *options,
                          const hr_span *part, bool lists_faults, hr_reader **reader) {
    *reader = NULL;
    if (options && options->table != &hr_reader_options)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "a reader needs options of \"reader\", not of \"%s\"",
                       options->table->group);
    hr_status status = HR_OK;
    hr_options *defaults = NULL;
    hr_reader *made = NULL;
    hr_enter(ctx);

    if (!options) HR_TRY(hr_options_from_table(ctx, &hr_reader_options, &defaults));
    HR_TRY(HR_ALLOC_ZERO(ctx, &made, 1));
    made->input.lists_faults = lists_faults;
    HR_TRY(start(ctx, path, options ? options : defaults, part, made));
    *reader = made;
    made = NULL;
done:
    hr_reader_free(made);
    hr_options_free(defaults);
    return hr_leave(ctx, status);
}

hr_status hr_reader_open(hr_context *ctx, const char *path, const hr_options *options,
                         hr_reader **reader) {
    HR_REQUIRE(ctx, path && reader);
    return hr_reader_start(ctx, path, options, NULL, false, reader);
}

void hr_reader_free(hr_reader *reader) {
    if (!reader) return;
    if (reader->format) reader->format->close(reader->input.state);
    hr_stream_close(&reader->input.stream);
    hr_label_file_clear(&reader->labels);
    hr_label_file_clear(&reader->weights);
    hr_label_file_clear(&reader->groups);
    hr_faults_clear(&reader->input.faults);
    free(reader);
}

/* A file of labels, weights or groups, if there is one, has as many as there are rows. */
static hr_status check_count(hr_context *ctx, const hr_input *input, const hr_label_file *file) {
    const bool known = input->n_rows != HR_UNKNOWN;
    const int64_t n_rows = known ? input->n_rows : input->next_row;
    if (!file->origin.name || (known ? n_rows == file->n_rows : n_rows <= file->n_rows))
        return HR_OK;
    return hr_fail(ctx, HR_ERR_SHAPE, "%s has %s%" PRId64 " rows, but %s has %" PRId64 " %s",
                   input->stream.file.name, known ? "" : "at least ", n_rows, file->origin.name,
                   file->n_rows, hr_label_file_noun(file));
}

static hr_status check_counts(hr_context *ctx, const hr_reader *reader) {
    const hr_input *input = &reader->input;
    if (input->n_rows == 0)
        return hr_fail(ctx, HR_ERR_DATA, "%s has no rows", input->stream.file.name);
    HR_CHECK(check_count(ctx, input, &reader->labels));
    HR_CHECK(check_count(ctx, input, &reader->groups));
    return check_count(ctx, input, &reader->weights);
}

hr_status hr_reader_take(hr_context *ctx, hr_reader *reader, int64_t size, hr_data **chunk) {
    hr_input *input = &reader->input;
    hr_status status = HR_OK;
    hr_data *made = NULL;

    HR_TRY(hr_data_new(ctx, &(hr_matrix){.gpu = HR_ON_HOST}, &made));
    HR_TRY(hr_strdup(ctx, input->stream.file.name, &made->origin.name));
    HR_TRY(reader->format->read(ctx, input, size, made));
    made->first_row = input->next_row;
    input->next_row += made->matrix.n_rows;
    HR_TRY(check_counts(ctx, reader));
    if (reader->labels.origin.name) HR_TRY(hr_label_file_attach(ctx, &reader->labels, made));
    if (reader->weights.origin.name) HR_TRY(hr_weight_file_attach(ctx, &reader->weights, made));
    if (reader->groups.origin.name) HR_TRY(hr_group_file_attach(ctx, &reader->groups, made));
done:
    return hr_data_hand_over(made, status, chunk);
}

int64_t hr_reader_offset(const hr_reader *reader) {
    return reader->input.text ? reader->input.text->offset : reader->input.offset;
}

hr_status hr_reader_find_end(hr_context *ctx, hr_reader *reader, int64_t *end) {
    const hr_input *input = &reader->input;
    hr_text *text = input->text;
    hr_token lines;
    *end = text ? input->stream.file.size : input->n_bytes;
    if (text && (text->encoding || input->stream.codec)) {
        while (!hr_text_is_over(text)) {
            HR_CHECK(hr_text_next(ctx, text, hr_text_block_bytes(ctx), &lines));
            for (const char *p = lines.first; p < lines.last; p = hr_next_line(p)) text->line++;
        }
        *end = text->offset;
    }
    *end = hr_min(*end, input->byte_end);
    return HR_OK;
}

/* Under a cap, a chunk leaves most of it for the work on its rows, even though these take several
 * times the bytes of their text. */
static int64_t chunk_bytes(const hr_context *ctx, const hr_reader *reader) {
    enum { CAP_PER_INPUT_BYTE = 32 };
    const int64_t cap = hr_memory_cap(ctx);
    if (cap == 0) return reader->chunk_size;
    return hr_min(reader->chunk_size, hr_ceil_div(cap, CAP_PER_INPUT_BYTE));
}

hr_status hr_reader_next(hr_context *ctx, hr_reader *reader, hr_data **chunk) {
    HR_REQUIRE(ctx, reader && chunk);
    *chunk = NULL;
    if (reader->failed)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "the reader of %s cannot go on after its failure",
                       reader->input.stream.file.name);
    hr_enter(ctx);
    const hr_status status = hr_reader_take(ctx, reader, chunk_bytes(ctx, reader), chunk);
    reader->failed = status != HR_OK;
    if (*chunk && (*chunk)->matrix.n_rows == 0) {
        hr_data_free(*chunk);
        *chunk = NULL;
    }
    return hr_leave(ctx, status);
}

hr_status hr_read_whole(hr_context *ctx, const char *path, const hr_options *options,
                        hr_faults *faults, hr_data **data) {
    *data = NULL;
    hr_reader *reader = NULL;
    hr_enter(ctx);
    hr_status status = hr_reader_start(ctx, path, options, NULL, faults != NULL, &reader);
    if (reader) status = hr_reader_take(ctx, reader, INT64_MAX, data);
    if (reader && faults) {
        *faults = reader->input.faults;
        reader->input.faults = (hr_faults){0};
    }
    hr_reader_free(reader);
    return hr_leave(ctx, status);
}

hr_status hr_data_read(hr_context *ctx, const char *path, const hr_options *options,
                       hr_data **data) {
    HR_REQUIRE(ctx, path && data);
    return hr_read_whole(ctx, path, options, NULL, data);
}
