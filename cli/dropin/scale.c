/* svm-scale: one pass over the file finds each column's range, and a second writes the rows. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "files.h"
#include "lines.h"
#include "ranges.h"
#include "words.h"

static const char cannot_open[] = "can't open file";

/* What an absent entry of a column becomes. Most of the output is these, so each is spelt once. */
typedef struct filler {
    int64_t index;
    char text[32];
} filler;

#define ENTRY_FORMAT "%" PRId64 ":%g "

typedef struct scaler {
    ranges ranges;
    const char *save, *restore;
    int64_t n_read, n_written; /* Entries. */

    /* Of the columns in which an absent entry becomes a present one, by rising index, and then one
     * of index INT64_MAX. Without any, a row costs its own entries and not the file's width. */
    filler *fillers;
} scaler;

static void read_flags(words *w, scaler *s) {
    ranges *r = &s->ranges;
    for (const char *flag; (flag = words_flag(w));) {
        switch (*flag) {
        case 'l': r->to.low = words_real(w); break;
        case 'u': r->to.high = words_real(w); break;
        case 's': s->save = words_text(w); break;
        case 'r': s->restore = words_text(w); break;
        case 'y':
            r->scales_labels = true;
            r->label_to.low = words_real(w);
            r->label_to.high = words_real(w);
            break;
        default: tell("unknown option"); quit_with_usage();
        }
    }
    if (!range_varies(r->to) || (r->scales_labels && !range_varies(r->label_to)))
        quit("inconsistent lower/upper specification");
    if (s->save && s->restore) quit("cannot use -r and -s simultaneously");
}

static double read_label(lines *in) {
    double label = 0.0;
    if (lines_label(in, &label)) return label;
    tell("ERROR: failed to read labels");
    quit_with_status(EXIT_UNREADABLE);
}

/* Of 0 and -0 the later one stays, as in LIBSVM's range files. */
static void widen(range *r, double value) {
    if (value <= r->low) r->low = value;
    if (value >= r->high) r->high = value;
}

/* An absent entry counts as 0, except at index 0, which LIBSVM does not expect. */
static void find_ranges(lines *in, scaler *s) {
    ranges *r = &s->ranges;
    while (lines_next(in)) {
        widen(&r->label_from, read_label(in));
        int64_t index = 0;
        for (double value = 0.0; lines_entry(in, &index, &value); s->n_read++) {
            column *c = ranges_column(r, index);
            if (index > 0 && c->last_row < in->number - 1) widen(&c->from, 0.0);
            widen(&c->from, value);
            c->last_row = in->number;
        }
    }
    column **list = ranges_list(r);
    for (column **c = list; *c; c++) {
        if ((*c)->index == 0)
            tell("WARNING: minimal feature index is 0, but indices should start from 1");
        else if ((*c)->last_row < in->number) widen(&(*c)->from, 0.0);
    }
    free(list);
}

/* The ends map exactly. The order of the operations is part of the output's last digit. */
static double map(double value, range from, range to) {
    if (value == from.low) return to.low;
    if (value == from.high) return to.high;
    return to.low + (to.high - to.low) * (value - from.low) / (from.high - from.low);
}

static double scaled(ranges *r, int64_t index, double value) {
    const range from = ranges_column(r, index)->from;
    return range_varies(from) ? map(value, from, r->to) : 0.0;
}

static filler *list_fillers(ranges *r) {
    filler *fillers = need(calloc(r->n_columns + 1, sizeof *fillers));
    filler *next = fillers;
    column **list = ranges_list(r);
    for (column **c = list; *c; c++) {
        const double value = scaled(r, (*c)->index, 0.0);
        if ((*c)->index == 0 || value == 0.0) continue;
        next->index = (*c)->index;
        snprintf(next->text, sizeof next->text, ENTRY_FORMAT, next->index, value);
        next++;
    }
    free(list);
    next->index = INT64_MAX;
    return fillers;
}

/* Writes those before `index`, and returns the first that is left. */
static const filler *write_fillers(scaler *s, const filler *next, int64_t index) {
    for (; next->index < index; next++, s->n_written++) fputs(next->text, stdout);
    return next;
}

static void write_entry(scaler *s, int64_t index, double value) {
    const double result = scaled(&s->ranges, index, value);
    if (result == 0.0) return;
    printf(ENTRY_FORMAT, index, result);
    s->n_written++;
}

static void write_row(lines *in, scaler *s) {
    const ranges *r = &s->ranges;
    const double label = read_label(in);
    printf("%.17g ", r->scales_labels ? map(label, r->label_from, r->label_to) : label);
    const filler *next = s->fillers;
    int64_t index = 0;
    for (double value = 0.0; lines_entry(in, &index, &value);) {
        next = write_fillers(s, next, index);
        if (next->index == index) next++;
        write_entry(s, index, value);
    }
    write_fillers(s, next, INT64_MAX);
    putchar('\n');
}

static void go_to_start(lines *in) {
    if (fseek(in->file, 0, SEEK_SET) != 0)
        quit("ERROR: %s is read twice, so it cannot be a pipe", in->path);
    in->number = 0;
}

static void scale(words *w) {
    scaler s = {.ranges = {.label_from = {INFINITY, -INFINITY}, .to = {-1.0, 1.0}}};
    read_flags(w, &s);
    const char *path = words_text(w);
    if (*w->next) quit_with_usage();
    lines in = {.file = file_open(path, cannot_open), .path = path};
    FILE *saved = s.restore ? file_open(s.restore, cannot_open) : NULL;
    if (s.save) file_check_writable(s.save, cannot_open, path, NULL);

    go_to_start(&in);
    find_ranges(&in, &s);
    if (saved) ranges_restore(&s.ranges, saved, s.restore, path);
    if (s.save) ranges_save(&s.ranges, s.save);
    s.fillers = list_fillers(&s.ranges);
    go_to_start(&in);
    while (!ferror(stdout) && lines_next(&in)) write_row(&in, &s);
    free(s.fillers);
    ranges_clear(&s.ranges);
    if (s.n_written <= s.n_read) return;
    tell("WARNING: original #nonzeros %" PRId64, s.n_read);
    tell("       > new      #nonzeros %" PRId64, s.n_written);
    tell("If feature values are non-negative and sparse, use -l 0 rather than the default -l -1");
}

const tool svm_scale_tool = {
    .name = "svm-scale",
    .usage = "[FLAG...] DATA\n"
             "Maps each column of DATA linearly onto a range, and prints the rows.\n\n"
             "  -l LOW       The range's low end (-1). 0 keeps sparse, positive data sparse.\n"
             "  -u HIGH      Its high end (1).\n"
             "  -y LOW HIGH  Map the labels too, onto this range.\n"
             "  -s FILE      Save the mapping.\n"
             "  -r FILE      Use a saved mapping.\n",
    .run = scale,
};
