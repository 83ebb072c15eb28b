/* The public readers: what is the same for every format. */
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/format.h"
#include "io/label_file.h"

/* In the order of the words of the option `format`, after "auto". The first is the default. */
static const hr_format *const formats[] = {&hr_libsvm_format, &hr_npy_format, NULL};

struct hr_reader {
    const hr_format *format;
    hr_input input;
    hr_label_file labels;
    int64_t chunk_size;
    bool failed; /* Rows were lost with the failure, so reading on would skip them. */
};

static hr_status choose_format(hr_context *ctx, const hr_options *options, hr_reader *reader) {
    const hr_stream *stream = &reader->input.stream;
    const int word = options->values[HR_READER_FORMAT].word;
    reader->format = formats[hr_max(word - 1, 0)];
    if (word > 0) return HR_OK;
    for (int64_t i = 0; formats[i]; i++)
        if (hr_stream_is_named(stream, formats[i]->suffix)) reader->format = formats[i];
    /* These names are kept free, so that what they mean never has to change. */
    if (hr_stream_is_named(stream, ".csv") || hr_stream_is_named(stream, ".tsv"))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s is named as CSV, which hedgerow does not read: give LIBSVM text or "
                       ".npy, or set the option format to libsvm if that is what it holds",
                       stream->file.name);
    return HR_OK;
}

static hr_status set_range(hr_context *ctx, const hr_options *options, hr_input *input) {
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
    return HR_OK;
}

static hr_status start(hr_context *ctx, const char *path, const hr_options *options,
                       hr_reader *reader) {
    const char *labels = options->values[HR_READER_LABELS].text;
    if (strcmp(path, "-") == 0 && strcmp(labels, "-") == 0)
        return hr_fail(ctx, HR_ERR_OPTION, "data and labels cannot both be standard input");
    reader->chunk_size = (int64_t)options->values[HR_READER_CHUNK_SIZE].number;
    reader->input.n_rows = HR_UNKNOWN;

    HR_CHECK(hr_stream_open(ctx, path, &reader->input.stream));
    HR_CHECK(choose_format(ctx, options, reader));
    HR_CHECK(set_range(ctx, options, &reader->input));
    HR_CHECK(reader->format->open(ctx, options, &reader->input));
    if (!*labels) return HR_OK;
    return hr_label_file_read(ctx, labels, options->values[HR_READER_ENCODING].text,
                              &reader->labels);
}

hr_status hr_reader_open(hr_context *ctx, const char *path, const hr_options *options,
                         hr_reader **reader) {
    HR_REQUIRE(ctx, path && reader);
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
    HR_TRY(start(ctx, path, options ? options : defaults, made));
    *reader = made;
    made = NULL;
done:
    hr_reader_free(made);
    hr_options_free(defaults);
    return hr_leave(ctx, status);
}

void hr_reader_free(hr_reader *reader) {
    if (!reader) return;
    if (reader->format) reader->format->close(reader->input.state);
    hr_stream_close(&reader->input.stream);
    hr_label_file_clear(&reader->labels);
    free(reader);
}

static hr_status check_counts(hr_context *ctx, const hr_reader *reader) {
    const hr_input *input = &reader->input;
    const hr_label_file *labels = &reader->labels;
    if (input->n_rows == 0)
        return hr_fail(ctx, HR_ERR_DATA, "%s has no rows", input->stream.file.name);
    const bool known = input->n_rows != HR_UNKNOWN;
    const int64_t n_rows = known ? input->n_rows : input->next_row;
    if (labels->origin.name && (known ? n_rows != labels->n_rows : n_rows > labels->n_rows))
        return hr_fail(ctx, HR_ERR_SHAPE,
                       "%s has %s%" PRId64 " rows, but %s has %" PRId64 " labels",
                       input->stream.file.name, known ? "" : "at least ", n_rows,
                       labels->origin.name, labels->n_rows);
    return HR_OK;
}

/* Reads the rows of about `size` bytes. At the end it gives a data set without rows. */
static hr_status read_chunk(hr_context *ctx, hr_reader *reader, int64_t size, hr_data **chunk) {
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
done:
    return hr_data_hand_over(made, status, chunk);
}

hr_status hr_reader_next(hr_context *ctx, hr_reader *reader, hr_data **chunk) {
    HR_REQUIRE(ctx, reader && chunk);
    *chunk = NULL;
    if (reader->failed)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "the reader of %s cannot go on after its failure",
                       reader->input.stream.file.name);
    hr_enter(ctx);
    const hr_status status = read_chunk(ctx, reader, reader->chunk_size, chunk);
    reader->failed = status != HR_OK;
    if (*chunk && (*chunk)->matrix.n_rows == 0) {
        hr_data_free(*chunk);
        *chunk = NULL;
    }
    return hr_leave(ctx, status);
}

hr_status hr_data_read(hr_context *ctx, const char *path, const hr_options *options,
                       hr_data **data) {
    HR_REQUIRE(ctx, path && data);
    *data = NULL;
    hr_reader *reader = NULL;
    hr_enter(ctx);
    hr_status status = hr_reader_open(ctx, path, options, &reader);
    if (reader) status = read_chunk(ctx, reader, INT64_MAX, data);
    hr_reader_free(reader);
    return hr_leave(ctx, status);
}
