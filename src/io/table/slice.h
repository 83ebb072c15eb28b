/* A slice: the records of a table that one thread takes at a time. */
#pragma once

#include "io/table/table.h"

/* A cell whose text has not been found among the levels of its column. */
typedef struct hr_new_level {
    hr_token text;
    uint32_t hash;
    hr_levels *levels;
    double *cell;
} hr_new_level;

typedef struct hr_bad_record {
    int64_t line, n_fields;
    hr_quote_fault quotes;
} hr_bad_record;

enum { HR_MOST_BAD_RECORDS = 50 };

typedef struct hr_table_slice {
    /* Its records are those that start in [first, limit). They may reach as far as `last`. */
    const char *first, *limit, *last;
    bool is_final; /* No text follows `last`, so a quote that is open there stays so. */

    /* Found by measuring. `end` falls short of `limit` if a record does not end before `last`. */
    const char *end;
    int64_t n_rows, n_lines;
    int64_t empty_line; /* From 0, of a record that has cells but only empty ones; or HR_NOWHERE. */

    /* Given for parsing. */
    int64_t first_row, first_line;
    char *spare;     /* As many bytes as it has. */
    hr_token *texts; /* For each row, its targets and then its kept cells. */

    /* Found by parsing. */
    hr_status status;
    hr_new_level *new_levels; /* Its room lasts from block to block. */
    int64_t n_new_levels, capacity;
    hr_bad_record bad[HR_MOST_BAD_RECORDS];
    int64_t n_bad; /* Counts on past those that are held. */
    int64_t n_totals, totals_line;
} hr_table_slice;

/* Any thread may call these. Measuring stops after `most_rows`. */
void hr_table_slice_measure(const hr_table_reader *in, hr_table_slice *slice, int64_t most_rows);
void hr_table_slice_parse(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                          hr_table_slice *slice);
