/* A batch of linear problems on the CPU. Work is cut into tasks by its shape alone, and their sums
 * are added in order, so no result depends on the threads. */
#pragma once

#include "backend/cpu/isa.h"
#include "backend/cpu/linear/routines.h"
#include "backend/cpu/team.h"
#include "linear/backend.h"

/* Lines of one group that are a task. */
typedef struct hr_stint {
    int64_t group, first, last;
} hr_stint;

/* The sheets of rows, or of features. */
typedef struct hr_space {
    int64_t n_lines, width, stride;
    int64_t n_stints;
    hr_stint *stints;
    hr_lane_sums *sums; /* stints x width. */
} hr_space;

/* X or its transpose. Task t has the pieces from tasks[t] to tasks[t + 1]. */
typedef struct hr_lines {
    hr_pieces pieces;
    int64_t n_tasks;
    int64_t *tasks;
    hr_real *partials;
} hr_lines;

/* See hessian.c. Its arrays are NULL if the room keeps none. */
typedef struct hr_hessian {
    hr_real *curvatures;   /* Those that it was made of. */
    double *parts, *whole; /* Each stint's part, and their sum. */
    bool is_current;
    int64_t n_passes; /* The curved ones since the last HR_WEIGH. */
} hr_hessian;

struct hr_linear_room {
    hr_context *ctx;
    const hr_linear_plan *plan;
    const hr_isa *isa;
    int n_threads;

    hr_space rows, features;
    int64_t pitch; /* The lines that a sheet of features has room for, and a dense row's length. */
    hr_real *sheets[HR_N_SHEETS];
    hr_sheet first_uncleared;
    hr_real *spread; /* groups x pitch lines of a row's stride, where there are several groups. */
    double *desks;   /* Each thread's knobs and sums. */

    hr_real *x;        /* Dense rows, */
    hr_real *partials; /* each stint's part of their product, */
    hr_real *by_lane;  /* and the other factor, transposed. */
    hr_hessian hessian;
    hr_lines by_rows, by_columns;

    /* The pass that is running. */
    hr_pass pass;
    const hr_knobs *knobs;
};

hr_status hr_room_tasks(const hr_linear_room *room, int64_t n_tasks, hr_task *task, void *job);

/* Coordinate descent often ends a fit before the later sheets are needed. So each gets its zeros,
 * and with them its pages, only before it may be used. */
void hr_room_clear_through(hr_linear_room *room, hr_sheet last);

/* For one stint of the running step. A sweep lives in the thread's desk until it is ended. */
hr_sweep hr_sweep_begin(const hr_linear_room *room, const hr_member *self, const hr_stint *stint);
void hr_sweep_end(const hr_linear_room *room, const hr_sweep *sweep, int64_t stint);

/* The running step, on its own. */
hr_status hr_room_step(hr_linear_room *room);

hr_status hr_room_run(hr_linear_room *room, const hr_pass *pass, const hr_knobs *knobs,
                      hr_lane_sums *sums);

hr_status hr_room_descend(hr_linear_room *room, uint64_t key, int n_rounds, const hr_knobs *knobs);

/* The running pass. `from` and `to` are groups x pitch lines, or NULL. */
hr_status hr_dense_pass(hr_linear_room *room, const hr_real *from, hr_real *to);
hr_status hr_sparse_pass(hr_linear_room *room, const hr_real *from, hr_real *to);

/* Every pass is shown to the Hessian first. While that is current, it serves the curved ones. */
hr_status hr_hessian_follow(hr_linear_room *room);
hr_status hr_hessian_pass(hr_linear_room *room, const hr_real *from, hr_real *to);

hr_status hr_hessian_load(hr_linear_room *room);
hr_status hr_dense_load(hr_linear_room *room);
hr_status hr_sparse_load(hr_linear_room *room);

enum { HR_LEAST_PERIOD = 64 };

static inline int64_t hr_period_of(int64_t stride) { return hr_round_up(HR_LEAST_PERIOD, stride); }

/* The doubles of a desk. */
static inline int64_t hr_desk_size(const hr_linear_room *room) {
    return (HR_N_KNOBS + HR_N_SUMS) *
           hr_max(hr_period_of(room->rows.stride), hr_period_of(room->features.stride));
}
