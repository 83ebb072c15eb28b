/* What boosting needs from a back end, beside tree/backend.h. Valid as C17 and as CUDA.
 *
 * A round is measure, draw, and the growth of a tree for each lane, which boost/waves.h drives. A
 * back end sees the rows of one rank, and the learner sums what it finds in them over all ranks. */
#pragma once

#include "boost/split.h"

/* A back end's state for one fit. */
typedef struct hr_boost_grower hr_boost_grower;

/* A round's trees, in host memory, with room for all that they may become. Node l is lane l's root.
 */
typedef struct hr_thicket {
    hr_boost_lane *lanes;
    hr_nodes nodes;
    int32_t n_nodes;
} hr_thicket;

/* How an offer parts a node's rows. All are whole numbers. */
typedef struct hr_parted {
    hr_gh folds[2 * HR_BOOST_FOLDS]; /* As hr_split_generalises() takes them, if it is needed. */
    double n_left, n_right;
} hr_parted;

/* A node of a wave. Its histogram is built if `parent` is NULL, and is otherwise that less the one
 * before its own, which is its sibling's. */
typedef struct hr_wave_node {
    int32_t node;
    const hr_gh *parent;
    hr_offer offer; /* The best. When rows are parted, it is of merit 0 unless it pays. */
    int32_t n_own_left;
} hr_wave_node;

/* Nodes that go one level down together, in host memory. */
typedef struct hr_wave {
    int32_t n_nodes;
    hr_wave_node *nodes;
    hr_gh *histograms; /* nodes x cells. The cells of common bins stay 0. */
    hr_parted *partings;
    hr_span features, cells; /* That are to be searched. Other cells may hold anything by then. */
} hr_wave;

typedef struct hr_boost_backend {
    /* Bins the rows. The plan outlives the grower, which the caller closes if it is set, also on
     * failure. The worker gets no other job meanwhile. Returns HR_ERR_NUMERIC, with no message, if
     * a value is infinite as a float. A GPU never gets very sparse rows. */
    hr_status (*open)(const hr_worker *worker, const hr_boost_plan *plan, hr_boost_grower **grower);
    void (*close)(hr_boost_grower *grower);

    /* Copies out the lanes x rows scores. */
    hr_status (*read_scores)(hr_boost_grower *grower, float *scores);

    /* Finds every row's slopes, and adds their tally and the held-out loss to the lanes. If the
     * loss is given, `given` has the weighted slopes, all g and then all h, each lanes x rows. */
    hr_status (*measure)(hr_boost_grower *grower, const float *given, hr_boost_lane *lanes);
    hr_status (*draw)(hr_boost_grower *grower, hr_boost_lane *lanes);

    /* The steps of a wave: they write its histograms (zeros where there is a parent), its offers
     * and, for those that pay, its partings. The thicket does not change between them. */
    hr_status (*build)(hr_boost_grower *grower, const hr_thicket *thicket, const hr_wave *wave);
    hr_status (*search)(hr_boost_grower *grower, const hr_thicket *thicket, const hr_wave *wave);
    hr_status (*part)(hr_boost_grower *grower, const hr_thicket *thicket, const hr_wave *wave);

    /* Writes the weights that hr_quantile_value() takes, for each of the nodes [first, first + n).
     * Those of a split are zeros. A round's calls start from node 0. */
    hr_status (*weigh_residuals)(hr_boost_grower *grower, const hr_thicket *thicket, int32_t first,
                                 int32_t n, int64_t *weights);

    /* Adds the leaves to the scores of all rows, and the held-out gain to the lanes. Buds are only
     * a hint of how many rows come to a node, and none for a back end that has grow_trees. */
    hr_status (*harvest)(hr_boost_grower *grower, const hr_thicket *thicket);

    /* Where one process has all rows, nothing need be summed, and a back end has one of two quicker
     * ways. Either it does all from the roots to the harvest by itself, and writes the twigs. */
    hr_status (*grow_trees)(hr_boost_grower *grower, hr_thicket *thicket);

    /* Or it wants waves only of so many large nodes, perhaps none, and grows the subtrees of the
     * others whole. It may reorder their list. */
    int32_t (*wave_size)(const hr_boost_grower *grower);
    hr_status (*grow_subtrees)(hr_boost_grower *grower, hr_thicket *thicket, int32_t *tops,
                               int32_t n_tops);
} hr_boost_backend;
