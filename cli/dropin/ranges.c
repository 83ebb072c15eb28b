/* The range file of svm-scale. Its lines are
 *     y / LOWER UPPER / MIN MAX                  if labels are scaled, and then
 *     x / LOWER UPPER / INDEX MIN MAX ...        for each column from 1 that varies. */
#include "ranges.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../output.h"
#include "core/number.h"
#include "tool.h"

static const range nothing = {INFINITY, -INFINITY};

column *ranges_column(ranges *r, int64_t index) {
    if (index >= r->n_columns) {
        const int64_t n = index + 1 + r->n_columns / 2;
        r->columns = need(reallocarray(r->columns, n, sizeof *r->columns));
        while (r->n_columns < n) r->columns[r->n_columns++] = (column){.from = nothing};
    }
    return &r->columns[index];
}

static void write_range(FILE *out, range r) { fprintf(out, "%.17g %.17g\n", r.low, r.high); }

void ranges_save(const ranges *r, const char *path) {
    output out = output_open(path);
    if (r->scales_labels) {
        fputs("y\n", out.stream);
        write_range(out.stream, r->label_to);
        write_range(out.stream, r->label_from);
    }
    fputs("x\n", out.stream);
    write_range(out.stream, r->to);
    for (int64_t index = 1; index < r->n_columns; index++) {
        if (!range_varies(r->columns[index].from)) continue;
        fprintf(out.stream, "%" PRId64 " ", index);
        write_range(out.stream, r->columns[index].from);
    }
    output_commit(&out);
    if (r->columns[0].last_row > 0)
        tell("WARNING: scaling factors with indices smaller than 1 are not stored to the file %s.",
             path);
}

typedef struct word {
    char text[512]; /* Empty at the end of the file. */
} word;

static word read_word(FILE *file) {
    word w = {0};
    if (fscanf(file, "%511s", w.text) != 1) w.text[0] = '\0';
    return w;
}

static noreturn void refuse(void) {
    tell("ERROR: failed to read scaling parameters");
    quit_with_status(EXIT_UNREADABLE);
}

static double real_of(word w) {
    double value = 0.0;
    if (!hr_parse_real(w.text, &value) || !isfinite(value)) refuse();
    return value;
}

static range read_range(FILE *file) {
    const double low = real_of(read_word(file));
    return (range){low, real_of(read_word(file))};
}

/* Leaves out the columns in [first, last), which the file lacks. */
static void drop_columns(ranges *r, int64_t first, int64_t last, const char *path,
                         const char *data_path) {
    for (int64_t index = first; index < last; index++) {
        if (range_varies(r->columns[index].from))
            tell("WARNING: feature index %" PRId64 " appeared in file %s was not seen in the "
                 "scaling factor file %s. The feature is scaled to 0.",
                 index, data_path, path);
        r->columns[index].from = nothing;
    }
}

void ranges_restore(ranges *r, FILE *file, const char *path, const char *data_path) {
    word w = read_word(file);
    if (strcmp(w.text, "y") == 0) {
        r->scales_labels = true;
        r->label_to = read_range(file);
        r->label_from = read_range(file);
        w = read_word(file);
    }
    if (strcmp(w.text, "x") != 0) refuse();
    r->to = read_range(file);
    int64_t next = 1;
    for (w = read_word(file); w.text[0]; w = read_word(file)) {
        const double number = real_of(w);
        if (number < (double)next || number > INT32_MAX || number != trunc(number)) refuse();
        const int64_t index = (int64_t)number;
        ranges_column(r, index)->from = read_range(file);
        drop_columns(r, next, index, path, data_path);
        next = index + 1;
    }
    if (ferror(file)) refuse();
    drop_columns(r, next, r->n_columns, path, data_path);
}
