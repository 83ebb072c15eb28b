/* What forests need from a back end, beside tree/backend.h. Valid as C17 and as CUDA. */
#pragma once

#include "forest/draw.h"
#include "forest/plan.h"
#include "forest/score.h"
#include "tree/tree.h"

/* A worker's end of the queue of trees. Any of its threads may call any of these, and none waits
 * for another worker. Near the end two workers may be growing the same tree. */
typedef struct hr_tree_queue hr_tree_queue;
struct hr_tree_queue {
    int64_t n_trees; /* The most that this worker can be given, for sizing its memory. */

    /* Takes up to `most` trees, and returns how many; 0 means that the worker should return. A CPU
     * thread takes one. A GPU takes as many as it can grow at once, and first asks when its copy
     * of the data is ready, since until then it has the host's cores to itself. */
    int64_t (*take)(hr_tree_queue *queue, int64_t most, int64_t *numbers);

    /* Whether a tree is still worth growing. It costs a few nanoseconds. A worker asks about every
     * millisecond, and drops a tree, or a batch, that nobody wants. */
    bool (*wanted)(const hr_tree_queue *queue, int64_t number);

    /* Given a tree's three counts and its root, points its arrays at host memory for the worker to
     * fill. If another worker came first, `tree->covers` is NULL and the tree is to be dropped.
     * A failure has its message in the worker's context. */
    hr_status (*reserve)(hr_tree_queue *queue, int64_t number, hr_tree *tree);

    /* Says that a reserved tree's arrays are filled. A worker may take more trees before that.
     * It may prune trees, and if that fails the worker is interrupted. */
    void (*finish)(hr_tree_queue *queue, int64_t number);
};

typedef struct hr_forest_backend {
    /* Grows the trees that it takes from the queue, as docs/forest.md defines them, until it gets
     * no more. It polls the worker's context about every millisecond, also while it prepares the
     * data, and leaves progress to the queue. On failure it just returns, and others get its trees.
     * After an interruption it may be called again. A GPU's hr_threads() can change at any time.
     * Returns HR_ERR_NUMERIC, with no message, if any value of the matrix is infinite as a float.
     */
    hr_status (*grow)(const hr_worker *worker, const hr_forest_plan *plan, hr_tree_queue *queue);
} hr_forest_backend;

/* What in a plan only the CPU can grow, or NULL. A GPU never sees such a plan. */
static inline const char *hr_forest_cpu_only(const hr_forest_plan *plan) {
    if (plan->criterion == HR_ABSOLUTE_ERROR) return "the criterion absolute_error";
    if (plan->monotone) return "monotonic_cst";
    if (plan->n_outputs > 1) return "several outputs";
    if (plan->categorical) return "categorical columns";
    return plan->sparse ? "very sparse rows" : NULL;
}
