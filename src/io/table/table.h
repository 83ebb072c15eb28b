/* Reading CSV and TSV: what the steps share.
 *
 * A cell that its column's kind and style are known to read becomes its value at once. Any other
 * text becomes a level of its column, and its cell holds the level's number. When a chunk is in,
 * each column's levels show what is still unknown about it, and each becomes a value or a fault.
 * So nothing is read twice, and no result depends on how threads shared the text. A sample of the
 * first rows goes the same way beforehand, which settles most columns for all chunks and ranges. */
#pragma once

#include "io/format.h"
#include "io/levels.h"
#include "io/table/record.h"
#include "io/text.h"

enum { HR_NOWHERE = -1 };

typedef enum hr_role {
    HR_ROLE_NONE,
    HR_ROLE_FEATURE,
    HR_ROLE_TARGET,
    HR_ROLE_WEIGHT,
    HR_ROLE_GROUP,
} hr_role;

typedef enum hr_cell_kind { HR_UNDECIDED, HR_NUMBERS, HR_DATES, HR_WORDS } hr_cell_kind;

/* One field of every record. */
typedef struct hr_table_column {
    hr_role role;
    bool optional;      /* Its role is the schema's, so a fault matters only to a use of it. */
    int64_t slot;       /* Its place in a row of features or, in other roles, of answers. */
    int64_t label_slot; /* Of a target, among those. */
    int64_t kept_slot;  /* Or HR_NOWHERE. */

    hr_cell_kind kind;
    bool trained;     /* The kind is the schema's. */
    unsigned styles;  /* Of numbers: those that the options and the cells so far allow. */
    unsigned style;   /* The one in use, or HR_ALL_STYLES before the choice. */
    bool grouping;    /* Whether it is certain that marks part the thousands. */
    bool may_be_code; /* Only whole numbers were seen, and nobody said that they are numbers. */
    bool reads_bare;  /* Whether digits with a point can be taken as they come. */
    bool has_long_numbers; /* Too long for hr_scan_decimal() to save time. */
    bool guessed_words;    /* Nobody said that it is words, and its first rows are not codes. */
    bool warned;

    hr_levels levels; /* Of the chunk being read. */
} hr_table_column;

typedef enum hr_totals { HR_TOTALS_AUTO, HR_TOTALS_SKIP, HR_TOTALS_KEEP } hr_totals;

typedef struct hr_table_reader {
    hr_text text;
    const char *name;
    hr_dialect dialect;
    hr_totals totals;

    bool has_header, header_stated, has_schema;
    bool prefers_tabs;
    int64_t header_line;
    hr_strings field_names;
    int64_t n_fields, trained_width; /* The latter is of a schema without a header, or 0. */
    int64_t usual_width;             /* The fields of most records, trailing empty ones included. */
    bool may_end_in_gap; /* The last column has empty cells, so a surplus one may be a shift. */

    hr_table_column *columns; /* For each field. */
    int64_t n_features, n_targets, n_answers, n_kept;
    hr_data *like; /* No rows, but the names and the reading that every chunk has. */

    hr_levels gap_words; /* Those of the option, or else the usual ones. */
    bool own_gap_words;
    unsigned marks_seen; /* HR_POINT and HR_COMMA, where some column shows that mark. */
    unsigned allowed_styles, trained_styles; /* By the options now, and by those in training. */
    hr_date_order date_order, trained_order;

    int64_t n_totals, totals_line; /* Of the rows that look like totals, and of the last such. */
    bool has_warned_of_empty_row;
    int64_t last_line; /* Of the last row so far. */
    hr_faults *faults;
    int64_t n_bad_listed; /* Of records. */
    bool lists_faults;    /* Else the first one ends the reading. */
} hr_table_reader;

/* The cells of the rows being read, row-major. All zeros is empty. */
typedef struct hr_grid {
    int64_t n_rows, capacity;
    int64_t n_bytes; /* Of the text that it will take, or 0 if that is unknown. */
    double *features, *answers;
    int64_t *lines;
    hr_strings labels, kept; /* The targets and the kept cells, as text. */
    hr_faults optional;      /* Those of optional columns. */
} hr_grid;

static inline double *hr_grid_cell(const hr_table_reader *in, const hr_grid *grid, int64_t row,
                                   const hr_table_column *column) {
    if (column->role == HR_ROLE_FEATURE)
        return &grid->features[row * in->n_features + column->slot];
    return &grid->answers[row * in->n_answers + column->slot];
}

/* A cell holds a level as the payload of a NaN that no arithmetic or parsing gives. */
#define HR_LEVEL_TAG UINT64_C(0x7FFC000000000000)

static inline void hr_cell_set_level(double *cell, int64_t level) {
    const uint64_t bits = HR_LEVEL_TAG | (uint64_t)level;
    memcpy(cell, &bits, sizeof bits);
}

static inline int64_t hr_cell_level(const double *cell) {
    uint64_t bits = 0;
    memcpy(&bits, cell, sizeof bits);
    return bits >> 32U == HR_LEVEL_TAG >> 32U ? (int64_t)(uint32_t)bits : HR_NO_LEVEL;
}

static inline hr_faults *hr_faults_of(const hr_table_reader *in, hr_grid *grid,
                                      const hr_table_column *column) {
    return column->optional ? &grid->optional : in->faults;
}

static inline hr_quoted hr_column_quote(const hr_table_reader *in, const hr_table_column *column) {
    return hr_quote(hr_token_of(hr_strings_at(&in->field_names, column - in->columns)));
}

/* settings.c: takes the options that say how cells are written. */
hr_status hr_table_configure(hr_context *ctx, const hr_options *options, hr_table_reader *in);
bool hr_table_is_gap(const hr_table_reader *in, hr_cell_kind kind, hr_token cell);

/* layout.c: finds the delimiter and the header, and goes to the first row. A title has no field
 * named `known`, which may be NULL. */
hr_status hr_table_find_layout(hr_context *ctx, hr_table_reader *in, const char *known);

/* roles.c: gives each field its role, and names the columns of `like`. */
hr_status hr_table_assign_roles(hr_context *ctx, const hr_options *options, hr_table_reader *in);

/* rows.c: read or count the rows that start before byte `end`. */
hr_status hr_table_read_rows(hr_context *ctx, hr_table_reader *in, int64_t end, hr_grid *grid);
hr_status hr_table_skip_rows(hr_context *ctx, hr_table_reader *in, int64_t end, int64_t *n_rows);

hr_status hr_grid_resize(hr_context *ctx, const hr_table_reader *in, hr_grid *grid,
                         int64_t capacity);

/* Reads the first rows, whatever their faults, and goes back to before them. */
hr_status hr_table_read_sample(hr_context *ctx, hr_table_reader *in, hr_grid *grid);

/* kinds.c: learns what the levels show. A sample leaves open what more rows could change. */
hr_status hr_table_settle(hr_context *ctx, hr_table_reader *in, const hr_grid *grid,
                          bool is_sample);

/* values.c: replaces levels by values. The categories and the groups go to `chunk`. */
hr_status hr_table_convert(hr_context *ctx, hr_table_reader *in, hr_grid *grid, hr_data *chunk);

/* explain.c: lists the cells of a column that are left without a value, and makes them gaps. */
hr_status hr_table_list_faults(hr_context *ctx, const hr_table_reader *in, const hr_grid *grid,
                               const hr_table_column *column, hr_faults *faults);
hr_status hr_table_refuse_quotes(hr_context *ctx, const hr_table_reader *in, int64_t line,
                                 hr_quote_fault fault);
hr_status hr_table_refuse_width(hr_context *ctx, const hr_table_reader *in, int64_t line,
                                int64_t n_fields);
