/* The folds that each of the originals would draw. */
#include "folds.h"

#include <stdlib.h>

#include "tool.h"

/* The rows to be dealt: a pile for each class, or one of all. */
typedef struct piles {
    int64_t n;
    int64_t *starts, *rows;
} piles;

static piles piles_new(int64_t n_rows, const classes *strata) {
    const int64_t n = strata ? strata->n : 1;
    const piles p = {n, need(calloc(n + 1, sizeof *p.starts)),
                     need(calloc(n_rows, sizeof *p.rows))};
    /* Each pile's end starts out at its beginning, and moves up as the pile fills. */
    int64_t *ends = p.starts + 1;
    for (int64_t c = 1; c < n; c++) ends[c] = ends[c - 1] + strata->sizes[c - 1];
    for (int64_t row = 0; row < n_rows; row++)
        p.rows[ends[strata ? strata->of_row[row] : 0]++] = row;
    return p;
}

static void shuffle(const piles *p) {
    /* The sequence of an unseeded rand(), which a loaded driver cannot disturb. */
    int32_t state[32];
    struct random_data generator = {0};
    initstate_r(1, (char *)state, sizeof state, &generator);
    for (int64_t c = 0; c < p->n; c++) {
        for (int64_t i = p->starts[c]; i < p->starts[c + 1]; i++) {
            int32_t draw = 0;
            random_r(&generator, &draw);
            const int64_t j = i + draw % (p->starts[c + 1] - i);
            const int64_t chosen = p->rows[j];
            p->rows[j] = p->rows[i];
            p->rows[i] = chosen;
        }
    }
}

/* Where a fold's part of a pile begins. */
typedef int64_t cut_rule(int64_t size, int64_t fold, int64_t n_folds);

static int64_t cut_evenly(int64_t size, int64_t fold, int64_t n_folds) {
    return fold * size / n_folds;
}

static int64_t cut_blocks(int64_t size, int64_t fold, int64_t n_folds) {
    return fold < n_folds ? fold * (size / n_folds) : size;
}

/* Frees the piles. */
static folds deal(piles p, int64_t n_folds, cut_rule *cut) {
    folds f = {.starts = need(calloc(n_folds + 1, sizeof *f.starts)),
               .rows = need(calloc(p.starts[p.n], sizeof *f.rows))};
    for (int64_t fold = 0; fold < n_folds; fold++) {
        for (int64_t c = 0; c < p.n; c++) {
            const int64_t size = p.starts[c + 1] - p.starts[c];
            for (int64_t i = cut(size, fold, n_folds); i < cut(size, fold + 1, n_folds); i++)
                f.rows[f.n_rows++] = p.rows[p.starts[c] + i];
        }
        if (f.n_rows > f.starts[f.n]) f.starts[++f.n] = f.n_rows;
    }
    if (f.n < 2) quit("ERROR: there are too few rows for these folds");
    free(p.starts);
    free(p.rows);
    return f;
}

static int64_t at_most_rows(int64_t n_folds, int64_t n_rows) {
    if (n_folds <= n_rows) return n_folds;
    tell("WARNING: # folds > # data. Will use # folds = # data instead (i.e., leave-one-out "
         "cross validation)");
    return n_rows;
}

folds folds_shuffled(int64_t n_rows, const classes *strata, int64_t n_folds) {
    const piles p = piles_new(n_rows, n_folds < n_rows ? strata : NULL);
    shuffle(&p);
    return deal(p, at_most_rows(n_folds, n_rows), cut_evenly);
}

folds folds_in_blocks(int64_t n_rows, const classes *strata, int64_t n_folds) {
    return deal(piles_new(n_rows, strata), at_most_rows(n_folds, n_rows), cut_blocks);
}
