/* Between trees and a model's arrays. */
#include "tree/ensemble.h"

#include <math.h>
#include <string.h>

#include "core/context.h"
#include "tree/grove.h"

enum { START_WORDS = sizeof(hr_tree_start) / sizeof(int64_t) };
enum { SPLIT_WORDS = sizeof(hr_split) / sizeof(int32_t) };

/* Adds or finds each array whose size follows from where the last tree ends. */
static hr_status bind(hr_context *ctx, const hr_arrays *arrays, hr_arrays *to_add_to,
                      hr_ensemble *trees) {
    const hr_tree_start end = trees->starts[trees->n_trees];
    const struct {
        const char *name;
        hr_dtype dtype;
        hr_shape shape;
        void *pointer;
    } parts[] = {
        {"learner/roots", HR_I32, {1, {trees->n_trees}}, &trees->roots},
        {"learner/splits", HR_I32, {2, {end.split, SPLIT_WORDS}}, &trees->splits},
        {"learner/gains", HR_F32, {1, {end.split}}, &trees->gains},
        {"learner/covers", HR_F32, {1, {2 * end.split + trees->n_trees}}, &trees->covers},
        {"learner/values", HR_F64, {1, {end.value}}, &trees->values},
        {"learner/classes", HR_I32, {1, {trees->n_classes ? end.value : 0}}, &trees->classes},
        {"learner/sets", HR_I32, {1, {end.set_word}}, &trees->sets},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(parts); i++)
        HR_CHECK(to_add_to ? hr_arrays_add(ctx, to_add_to, parts[i].name, parts[i].dtype,
                                           parts[i].shape, parts[i].pointer)
                           : hr_arrays_need(ctx, arrays, parts[i].name, parts[i].dtype,
                                            parts[i].shape, parts[i].pointer));
    return HR_OK;
}

hr_tree hr_ensemble_tree(const hr_ensemble *trees, int64_t number) {
    const hr_tree_start first = trees->starts[number];
    const hr_tree_start last = trees->starts[number + 1];
    return (hr_tree){.n_splits = last.split - first.split,
                     .n_values = last.value - first.value,
                     .n_set_words = last.set_word - first.set_word,
                     .root = trees->roots[number],
                     .splits = (hr_split *)trees->splits + first.split,
                     .gains = (float *)trees->gains + first.split,
                     .covers = (float *)trees->covers + 2 * first.split + number,
                     .values = (double *)trees->values + first.value,
                     .classes = trees->n_classes ? (int32_t *)trees->classes + first.value : NULL,
                     .sets = (int32_t *)trees->sets + first.set_word};
}

int64_t hr_ensemble_most_splits(const hr_ensemble *trees) {
    int64_t most = 0;
    for (int64_t t = 0; t < trees->n_trees; t++)
        most = hr_max(most, trees->starts[t + 1].split - trees->starts[t].split);
    return most;
}

double hr_ensemble_depth(const hr_ensemble *trees) {
    const double n_splits = (double)trees->starts[trees->n_trees].split / (double)trees->n_trees;
    return 1.0 + 1.3 * log2(1.0 + n_splits);
}

static hr_tree tree_to_store(const hr_ensemble *earlier, const hr_tree *added, int64_t number) {
    return number < earlier->n_trees ? hr_ensemble_tree(earlier, number)
                                     : added[number - earlier->n_trees];
}

hr_status hr_ensemble_store(hr_context *ctx, const hr_tree *added, int64_t n_added,
                            hr_arrays *arrays, hr_ensemble *trees) {
    const hr_ensemble earlier = *trees;
    const int64_t n = trees->n_trees += n_added;
    hr_tree_start *starts = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/starts", HR_I64, HR_MATRIX(n + 1, START_WORDS),
                           &starts));
    starts[0] = (hr_tree_start){0};
    for (int64_t t = 0; t < n; t++) {
        const hr_tree tree = tree_to_store(&earlier, added, t);
        starts[t + 1] =
            (hr_tree_start){starts[t].split + tree.n_splits, starts[t].value + tree.n_values,
                            starts[t].set_word + tree.n_set_words};
    }
    trees->starts = starts;
    HR_CHECK(bind(ctx, arrays, arrays, trees));
#pragma omp parallel for num_threads(hr_threads_for(ctx, starts[n].split))
    for (int64_t t = 0; t < n; t++) {
        const hr_tree from = tree_to_store(&earlier, added, t);
        ((hr_link *)trees->roots)[t] = from.root;
        const hr_tree to = hr_ensemble_tree(trees, t);
        hr_tree_copy(&from, &to);
    }
    return HR_OK;
}

/* Whether a tree that spans [first, last) of an array can address all of that. */
static bool spans(int64_t first, int64_t last) {
    return last >= first && last - first <= INT32_MAX;
}

hr_status hr_ensemble_open(hr_context *ctx, const hr_arrays *arrays, hr_ensemble *trees) {
    static const char name[] = "learner/starts";
    if (trees->n_cols > INT32_MAX) return hr_arrays_refuse(ctx, "transform/n_cols", "is too large");
    HR_CHECK(hr_arrays_need(ctx, arrays, name, HR_I64, HR_MATRIX(HR_ANY_SIZE, START_WORDS),
                            &trees->starts));
    trees->n_trees = hr_arrays_find(arrays, name)->shape[0] - 1;
    const hr_tree_start *at = trees->starts;
    bool rising = trees->n_trees > 0 && trees->n_trees <= INT32_MAX && at->split == 0 &&
                  at->value == 0 && at->set_word == 0;
    for (; rising && at < trees->starts + trees->n_trees; at++)
        rising = spans(at[0].split, at[1].split) && spans(at[0].value, at[1].value) &&
                 spans(at[0].set_word, at[1].set_word);
    if (!rising) return hr_arrays_refuse(ctx, name, "does not rise from 0");
    return bind(ctx, arrays, NULL, trees);
}

void hr_ensemble_importances(const hr_ensemble *trees, double *shares) {
    memset(shares, 0, trees->n_cols * sizeof *shares);
    int64_t n_counted = 0;
    for (int64_t t = 0; t < trees->n_trees; t++) {
        const hr_tree tree = hr_ensemble_tree(trees, t);
        double total = 0.0;
        for (int64_t s = 0; s < tree.n_splits; s++) total += tree.gains[s];
        if (total == 0.0) continue;
        for (int64_t s = 0; s < tree.n_splits; s++)
            shares[hr_split_column(tree.splits[s])] += tree.gains[s] / total;
        n_counted++;
    }
    for (int64_t c = 0; n_counted > 0 && c < trees->n_cols; c++) shares[c] /= (double)n_counted;
}
