/* The options of the group "reader". */
#include "io/reader_options.h"

#define LARGEST_SIZE 0x1p53 /* Up to here a double holds every whole number. */

static const hr_option rows[] = {
    [HR_READER_FORMAT] = {.info = {.name = "format",
                                   .type = HR_OPT_WORD,
                                   .words = "auto|libsvm|npy",
                                   .default_text = "auto",
                                   .help = "The format of the data. auto takes a name ending in "
                                           ".npy as NumPy's, and others as LIBSVM text."}},
    [HR_READER_LABELS] = {.info = {.name = "labels",
                                   .type = HR_OPT_TEXT,
                                   .default_text = "",
                                   .help = "A file with a label for each row: .npy, or text with "
                                           "one label a line. It replaces the data's own."}},
    [HR_READER_WEIGHTS] = {.info = {.name = "weights",
                                    .type = HR_OPT_TEXT,
                                    .default_text = "",
                                    .help = "A file with a weight for each row: .npy, or text with "
                                            "one number a line. A row of weight 0 is left out."}},
    [HR_READER_INDEX_BASE] = {.info = {.name = "index_base",
                                       .type = HR_OPT_WORD,
                                       .words = "auto|0|1",
                                       .default_text = "auto",
                                       .help = "The index of the first column in LIBSVM text. auto "
                                               "is the model's or, in training, 0 if index 0 "
                                               "occurs and else 1."}},
    [HR_READER_ENCODING] = {.info = {.name = "encoding",
                                     .type = HR_OPT_TEXT,
                                     .default_text = "UTF-8",
                                     .help = "The encoding of text files, as iconv names it: "
                                             "UTF-16, CP1252 and so on."}},
    [HR_READER_CHUNK_SIZE] = {.info = {.name = "chunk_size",
                                       .type = HR_OPT_BYTES,
                                       .default_text = "64M",
                                       .help = "How much input is taken at a time, where a file "
                                               "is read in chunks."},
                              .min = 1,
                              .max = LARGEST_SIZE},
    [HR_READER_BYTE_START] = {.info = {.name = "byte_start",
                                       .type = HR_OPT_BYTES,
                                       .default_text = "0",
                                       .help = "Read only rows that start at or after this byte "
                                               "of the file."},
                              .max = LARGEST_SIZE},
    [HR_READER_BYTE_END] = {.info = {.name = "byte_end",
                                     .type = HR_OPT_BYTES,
                                     .words = "none",
                                     .default_text = "none",
                                     .help = "Read only rows that start before this byte of the "
                                             "file."},
                            .max = LARGEST_SIZE},
    [HR_READER_SCHEMA] = {.info = {.name = "schema",
                                   .type = HR_OPT_DATA,
                                   .words = "none",
                                   .default_text = "none",
                                   .help = "A table, such as a model's schema, whose columns are "
                                           "to be found by name and read as the same kinds."}},
};

const hr_option_table hr_reader_options = {"reader", rows, HR_COUNT_OF(rows)};
