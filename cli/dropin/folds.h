/* The folds that each of the originals would draw. */
#pragma once

#include "classes.h"

/* Fold f is rows[starts[f]] to rows[starts[f + 1] - 1]. Training takes the other folds' rows in
 * this order, as the originals do, since the order in which classes appear settles ties. Folds that
 * small classes would leave empty are left out. */
typedef struct folds {
    int64_t n, n_rows;
    int64_t *starts, *rows;
} folds;

static inline int64_t fold_size(const folds *f, int64_t fold) {
    return f->starts[fold + 1] - f->starts[fold];
}

/* LIBSVM's and LIBLINEAR's: slices of a shuffle, of each class in `strata` unless that is NULL. */
folds folds_shuffled(int64_t n_rows, const classes *strata, int64_t n_folds);

/* ThunderSVM's: equal blocks in the file's order, likewise; the last takes the remainder. */
folds folds_in_blocks(int64_t n_rows, const classes *strata, int64_t n_folds);
