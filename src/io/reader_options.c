/* The options of the group "reader". */
#include "io/reader_options.h"

#define LARGEST_SIZE 0x1p53 /* Up to here a double holds every whole number. */

static const hr_option rows[] = {
    [HR_READER_FORMAT] = {.info = {.name = "format",
                                   .type = HR_OPT_WORD,
                                   .words = "auto|libsvm|npy|csv|tsv",
                                   .default_text = "auto",
                                   .help =
                                       "The format of the data. auto goes by a name that ends in "
                                       ".csv, .tsv or .npy, and takes others as LIBSVM text."}},
    [HR_READER_TARGET] = {.info = {.name = "target",
                                   .type = HR_OPT_TEXT,
                                   .flags = HR_OPTION_LIST,
                                   .default_text = "",
                                   .help =
                                       "The column of a table to learn, or several with commas "
                                       "between. Without a header, columns go by number, from 1."}},
    [HR_READER_WEIGHT] = {.info = {.name = "weight",
                                   .type = HR_OPT_TEXT,
                                   .default_text = "",
                                   .help = "The column of a table that holds row weights."}},
    [HR_READER_GROUP] = {.info = {.name = "group",
                                  .type = HR_OPT_TEXT,
                                  .default_text = "",
                                  .help = "The column of a table that names each row's group, such "
                                          "as a query or a customer."}},
    [HR_READER_IGNORE] = {.info = {.name = "ignore",
                                   .type = HR_OPT_TEXT,
                                   .flags = HR_OPTION_LIST,
                                   .default_text = "",
                                   .help =
                                       "Columns of a table to leave out, with commas between."}},
    [HR_READER_CATEGORICAL] =
        {.info = {.name = "categorical",
                  .type = HR_OPT_TEXT,
                  .flags = HR_OPTION_LIST,
                  .default_text = "",
                  .help = "Columns of a table to read as categories, whatever they look like."}},
    [HR_READER_KEEP] = {.info = {.name = "keep",
                                 .type = HR_OPT_TEXT,
                                 .flags = HR_OPTION_LIST,
                                 .default_text = "",
                                 .help = "Columns of a table to carry along as text, such as "
                                         "identifiers to copy beside predictions."}},
    [HR_READER_HEADER] = {.info = {.name = "header",
                                   .type = HR_OPT_BOOL,
                                   .words = "auto",
                                   .default_text = "auto",
                                   .help = "Whether a table has a row of column names. auto is as "
                                           "in training or, for training, that it has."}},
    [HR_READER_DELIMITER] = {.info = {.name = "delimiter",
                                      .type = HR_OPT_TEXT,
                                      .words = "auto|tab",
                                      .default_text = "auto",
                                      .help = "What parts the fields of a table. auto chooses "
                                              "among comma, semicolon, tab and |."}},
    [HR_READER_QUOTING] = {.info = {.name = "quoting",
                                    .type = HR_OPT_BOOL,
                                    .default_text = "true",
                                    .help =
                                        "Whether a field of a table may stand in double quotes."}},
    [HR_READER_DECIMAL] = {.info = {.name = "decimal",
                                    .type = HR_OPT_WORD,
                                    .words = "auto|.|,",
                                    .default_text = "auto",
                                    .help = "The decimal mark of a table's numbers. auto takes it "
                                            "from those that can be read just one way."}},
    [HR_READER_THOUSANDS] =
        {.info = {.name = "thousands",
                  .type = HR_OPT_WORD,
                  .words = "auto|,|.",
                  .default_text = "auto",
                  .help = "The mark between thousands in a table's numbers, which settles 1,234."}},
    [HR_READER_DATE_ORDER] = {.info = {.name = "date_order",
                                       .type = HR_OPT_WORD,
                                       .words = "auto|day-first|month-first",
                                       .default_text = "auto",
                                       .help = "What 03/04/2020 means in a table. auto takes it "
                                               "from dates that can be read just one way."}},
    [HR_READER_NA_VALUES] =
        {.info = {.name = "na_values",
                  .type = HR_OPT_TEXT,
                  .words = "auto",
                  .flags = HR_OPTION_LIST,
                  .default_text = "auto",
                  .help = "The words that mark a gap in a table, beside an empty cell, with commas "
                          "between. auto is NA, ?, N/A, NaN, NULL and the like."}},
    [HR_READER_TOTALS] = {.info = {.name = "totals",
                                   .type = HR_OPT_WORD,
                                   .words = "auto|skip|keep",
                                   .default_text = "auto",
                                   .help =
                                       "What to do with rows of a table that start with a word "
                                       "such as Total. auto refuses a last row that alone does."}},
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
    [HR_READER_GROUPS] = {.info = {.name = "groups",
                                   .type = HR_OPT_TEXT,
                                   .default_text = "",
                                   .help = "A file with a group for each row: .npy, or text with "
                                           "one number or word a line."}},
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
