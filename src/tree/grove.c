/* Trees are cut from slabs, which are large enough for huge pages: a fault for every 4 KB would
 * take longer than a GPU needs to grow them. */
#include "tree/grove.h"

#include <string.h>

#include "core/memory.h"

enum { ALIGNMENT = 64, MOST_SLAB_BYTES = 64 << 20 };

/* The head of an allocation, whose trees start ALIGNMENT bytes in. */
struct hr_slab {
    hr_slab *below;
    int64_t n_bytes, n_used;
};

hr_status hr_grove_new(hr_context *ctx, int64_t n_trees, bool has_classes, hr_grove *grove) {
    *grove = (hr_grove){
        .n_trees = n_trees, .has_classes = has_classes, .lock = PTHREAD_MUTEX_INITIALIZER};
    return HR_ALLOC_ZERO(ctx, &grove->trees, n_trees);
}

void hr_grove_clear(hr_context *ctx, hr_grove *grove) {
    while (grove->slab) {
        hr_slab *slab = grove->slab;
        grove->slab = slab->below;
        hr_free(ctx, slab);
    }
    hr_free(ctx, grove->trees);
    grove->trees = NULL;
}

static hr_status cut(hr_context *ctx, hr_grove *grove, int64_t n_bytes, char **memory) {
    hr_slab *slab = grove->slab;
    if (!slab || slab->n_used + n_bytes > slab->n_bytes) {
        /* The trees to come are likely of this one's size, but a guess must not use up a cap. */
        const int64_t most =
            hr_memory_cap(ctx) ? hr_min(hr_memory_left(ctx) / 8, MOST_SLAB_BYTES) : MOST_SLAB_BYTES;
        const int64_t expected = hr_product(n_bytes, hr_max(1, grove->n_trees - grove->n_placed));
        const int64_t size = ALIGNMENT + hr_max(n_bytes, hr_min(expected, most));
        HR_CHECK(hr_alloc(ctx, size, 1, false, &slab));
        *slab = (hr_slab){grove->slab, size, ALIGNMENT};
        grove->slab = slab;
    }
    *memory = (char *)slab + slab->n_used;
    slab->n_used += n_bytes;
    grove->n_placed++;
    grove->n_placed_bytes += n_bytes;
    return HR_OK;
}

int64_t hr_tree_bytes(const hr_tree *tree, bool has_classes) {
    const int64_t n_nodes = 2 * tree->n_splits + 1;
    const int64_t n_classes = has_classes ? tree->n_values : 0;
    const size_t n_bytes = tree->n_splits * sizeof(hr_split) + tree->n_values * sizeof(double) +
                           (tree->n_splits + n_nodes) * sizeof(float) +
                           (tree->n_set_words + n_classes) * sizeof(int32_t);
    return (int64_t)n_bytes;
}

static int64_t count_bytes(const hr_tree *tree, bool has_classes) {
    return hr_round_up(hr_tree_bytes(tree, has_classes), ALIGNMENT);
}

/* Wider types first, so that each array is aligned. */
static void lay_out(hr_tree *tree, bool has_classes, void *memory) {
    tree->splits = memory;
    tree->values = (double *)(tree->splits + tree->n_splits);
    tree->gains = (float *)(tree->values + tree->n_values);
    tree->covers = tree->gains + tree->n_splits;
    tree->sets = (int32_t *)(tree->covers + 2 * tree->n_splits + 1);
    tree->classes = has_classes ? tree->sets + tree->n_set_words : NULL;
}

hr_status hr_grove_place(hr_context *ctx, hr_grove *grove, hr_tree *tree) {
    char *memory = NULL;
    pthread_mutex_lock(&grove->lock);
    const hr_status status = cut(ctx, grove, count_bytes(tree, grove->has_classes), &memory);
    pthread_mutex_unlock(&grove->lock);
    if (status == HR_OK) lay_out(tree, grove->has_classes, memory);
    return status;
}

hr_status hr_tree_alloc(hr_context *ctx, bool has_classes, hr_tree *tree) {
    char *memory = NULL;
    HR_CHECK(HR_ALLOC(ctx, &memory, count_bytes(tree, has_classes)));
    lay_out(tree, has_classes, memory);
    return HR_OK;
}

void hr_tree_free(hr_context *ctx, hr_tree *tree) {
    hr_free(ctx, tree->splits);
    *tree = (hr_tree){0};
}

void hr_tree_copy(const hr_tree *from, const hr_tree *to) {
    memcpy(to->splits, from->splits, from->n_splits * sizeof *to->splits);
    memcpy(to->gains, from->gains, from->n_splits * sizeof *to->gains);
    memcpy(to->covers, from->covers, (2 * from->n_splits + 1) * sizeof *to->covers);
    memcpy(to->values, from->values, from->n_values * sizeof *to->values);
    memcpy(to->sets, from->sets, from->n_set_words * sizeof *to->sets);
    if (to->classes) memcpy(to->classes, from->classes, from->n_values * sizeof *to->classes);
}
