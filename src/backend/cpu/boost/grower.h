/* The state of a fit on the CPU.
 *
 * Waves take large nodes down together, with threads sharing a node's rows. A smaller node is set
 * aside, and one thread grows its subtree while the rows are in its cache. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "backend/cpu/arena.h"
#include "backend/cpu/boost/bins.h"
#include "backend/cpu/team.h"
#include "boost/backend.h"

enum { HR_CHUNK_ROWS = 4096 }; /* That a thread takes at once, of a node or for their slopes. */

/* An hr_gh as one vector. */
typedef double hr_pair __attribute__((vector_size(sizeof(hr_gh)), may_alias));

/* A feature with rows in two bins or more. */
typedef struct hr_run {
    int32_t feature, n_bins;
} hr_run;

/* See profile.h. The bins of the runs follow each other, with the sums up to and with each. */
typedef struct hr_profile {
    int32_t n_runs;
    hr_run *runs;
    uint8_t *bins;
    hr_gh *lefts;
} hr_profile;

/* What a row takes from its leaf: see hr_twig. */
typedef struct hr_crop {
    float value, marginal;
} hr_crop;

/* A thread's memory. */
typedef struct hr_desk {
    _Alignas(HR_ARENA_ALIGNMENT) _Atomic int64_t next_task; /* Of its share. */
    hr_gh *histogram;
    hr_profile profiles[HR_MAX_DEPTH + 1]; /* A stack. */
    hr_drawn *rows;                        /* A chunk. */
    int32_t *integers;                     /* Two chunks. */
    float *floats;                         /* Two chunks. */
    hr_crop *crops;                        /* A block of walk_rows. */
    uint16_t *walkers;                     /* Two such blocks. */
} hr_desk;

struct hr_boost_grower {
    hr_context *ctx;
    const hr_boost_plan *plan;
    int32_t n_lanes;
    hr_binned bins;
    char *memory; /* Of all arrays below. */

    float *scores, *g, *h; /* lanes x rows. */
    hr_drawn *rows[2];     /* lanes x training rows. */

    /* What the running operation was given. */
    hr_boost_lane *lanes;
    hr_nodes nodes;
    const hr_wave *wave;
    int32_t first_weighed;
    int64_t *weights;

    int n_threads;
    int64_t build_rows; /* That a thread adds to a histogram at once. */
    int64_t walk_rows;  /* That a thread sends down a tree at once. */
    hr_desk *desks;
    pthread_mutex_t lock; /* For adding to the lanes, and for the list of subtrees. */
};

/* Runs tasks, whose job is the grower, on all its threads. */
hr_status hr_grower_run(hr_boost_grower *grower, int64_t n_tasks, hr_task *task);

/* The same for tasks that share no work, in order of lane and row. Each thread starts on a range of
 * its own, so it meets the rows that the last pass left in its cache. */
hr_status hr_grower_pass(hr_boost_grower *grower, int64_t n_tasks, hr_task *task);

static inline void hr_grower_attend(hr_boost_grower *grower, const hr_thicket *thicket) {
    grower->lanes = thicket->lanes;
    grower->nodes = thicket->nodes;
}

static inline hr_desk *hr_desk_of(const hr_boost_grower *grower, const hr_member *self) {
    return &grower->desks[hr_member_index(self)];
}

/* A node's rows or, so many levels down, the place of its descendants'. */
static inline hr_drawn *hr_rows_of(const hr_boost_grower *grower, const hr_bud *bud, int n_down) {
    return grower->rows[(bud->depth + n_down) % 2] + bud->lane * grower->plan->n_training_rows +
           bud->first;
}

/* The operations of hr_boost_backend. */
hr_status hr_cpu_boost_measure(hr_boost_grower *grower, const float *given, hr_boost_lane *lanes);
hr_status hr_cpu_boost_draw(hr_boost_grower *grower, hr_boost_lane *lanes);
hr_status hr_cpu_boost_build(hr_boost_grower *grower, const hr_thicket *thicket,
                             const hr_wave *wave);
hr_status hr_cpu_boost_search(hr_boost_grower *grower, const hr_thicket *thicket,
                              const hr_wave *wave);
hr_status hr_cpu_boost_part(hr_boost_grower *grower, const hr_thicket *thicket,
                            const hr_wave *wave);
hr_status hr_cpu_boost_weigh_residuals(hr_boost_grower *grower, const hr_thicket *thicket,
                                       int32_t first, int32_t n, int64_t *weights);
hr_status hr_cpu_boost_harvest(hr_boost_grower *grower, const hr_thicket *thicket);
hr_status hr_cpu_boost_grow_subtrees(hr_boost_grower *grower, hr_thicket *thicket, int32_t *tops,
                                     int32_t n_tops);
