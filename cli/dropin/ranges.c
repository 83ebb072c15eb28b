/* The range file of svm-scale. Its lines are
 *     y / LOWER UPPER / MIN MAX                  if labels are scaled, and then
 *     x / LOWER UPPER / INDEX MIN MAX ...        for each column from 1 that varies. */
#include "ranges.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "../output.h"
#include "core/number.h"
#include "tool.h"

static const range nothing = {INFINITY, -INFINITY};

static int by_index(const void *a, const void *b) {
    const int64_t difference = ((const column *)a)->index - ((const column *)b)->index;
    return (difference > 0) - (difference < 0);
}

column *ranges_column(ranges *r, int64_t index) {
    const column wanted = {.index = index, .from = nothing};
    column *const *found = tfind(&wanted, &r->columns, by_index);
    if (found) return *found;
    column *added = need(malloc(sizeof *added));
    *added = wanted;
    need(tsearch(added, &r->columns, by_index));
    r->n_columns++;
    return added;
}

static void append(const void *node, VISIT visit, void *next) {
    if (visit == postorder || visit == leaf) *(*(column ***)next)++ = *(column *const *)node;
}

column **ranges_list(const ranges *r) {
    column **list = need(calloc(r->n_columns + 1, sizeof(column *)));
    column **next = list;
    twalk_r(r->columns, append, &next);
    return list;
}

void ranges_clear(ranges *r) {
    tdestroy(r->columns, free);
    *r = (ranges){0};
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
    column **list = ranges_list(r);
    const bool has_zero = *list && (*list)->index == 0;
    for (column **c = list + has_zero; *c; c++) {
        if (!range_varies((*c)->from)) continue;
        fprintf(out.stream, "%" PRId64 " ", (*c)->index);
        write_range(out.stream, (*c)->from);
    }
    free(list);
    output_commit(&out);
    if (has_zero)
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

/* Leaves out the columns from 1 on that the file lacks. */
static void drop_columns(ranges *r, const char *path, const char *data_path) {
    column **list = ranges_list(r);
    for (column **c = list; *c; c++) {
        if ((*c)->is_restored || (*c)->index == 0) continue;
        if (range_varies((*c)->from))
            tell("WARNING: feature index %" PRId64 " appeared in file %s was not seen in the "
                 "scaling factor file %s. The feature is scaled to 0.",
                 (*c)->index, data_path, path);
        (*c)->from = nothing;
    }
    free(list);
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
        column *c = ranges_column(r, (int64_t)number);
        c->from = read_range(file);
        c->is_restored = true;
        next = c->index + 1;
    }
    if (ferror(file)) refuse();
    drop_columns(r, path, data_path);
}
