/* The Hessian X' diag(curvatures) X of one lane on narrow rows, as a matrix. Conjugate gradients
 * then read no rows. The curvature of a quadratic loss changes in few rows from one iteration to
 * the next, and only those are read to renew it.
 *
 * Its sums are doubles, so it is more exact than passes in float, and less than those in double. */
#include <string.h>

#include "backend/cpu/linear/room.h"
#include "core/context.h"
#include "core/memory.h"

/* A row costs as much to add to the matrix as to pass over, for every so many of its columns. The
 * work on a quadratic loss's matrix lasts for so many iterations. */
enum { COLUMNS_PER_PASS = 5, QUADRATIC_ITERATIONS = 3, LEAST_PASSES = 3 };

/* A matrix is followed by a line with X' curvatures. */
static int64_t matrix_size(const hr_linear_room *room) { return (room->pitch + 1) * room->pitch; }

/* The parts may take half of the memory that the rows do. */
static bool suits(const hr_linear_room *room) {
    return room->plan->n_lanes == 1 && room->pitch <= HR_BY_PRECISION(HR_MOST_OUTER_PITCH, 0) &&
           room->rows.n_stints * room->pitch <= room->rows.n_lines / 4;
}

hr_status hr_hessian_load(hr_linear_room *room) {
    if (!suits(room)) return HR_OK;
    hr_hessian *h = &room->hessian;
    const hr_space *rows = &room->rows;
    HR_CHECK(HR_ALLOC_ZERO(room->ctx, &h->curvatures, rows->n_lines));
    HR_CHECK(HR_ALLOC(room->ctx, &h->parts, rows->n_stints * matrix_size(room)));
    return HR_ALLOC(room->ctx, &h->whole, matrix_size(room));
}

typedef struct tally {
    int64_t n_curved, n_changed;
} tally;

static tally count_rows(const hr_linear_room *room, int64_t first, int64_t last) {
    const hr_real *now = room->sheets[HR_CURVATURES];
    const hr_real *before = room->hessian.curvatures;
    int32_t n_curved = 0;
    int32_t n_changed = 0;
    for (int64_t row = first; row < last; row++) {
        n_curved += now[row] != 0;
        n_changed += now[row] != before[row];
    }
    return (tally){n_curved, n_changed};
}

/* This iteration is taken to have as many passes as the last. */
static bool pays_to_renew(const hr_linear_room *room) {
    const tally rows = count_rows(room, 0, room->rows.n_lines);
    const int64_t n_passes = hr_max(LEAST_PASSES, room->hessian.n_passes) *
                             (room->plan->loss.family == HR_QUADRATIC ? QUADRATIC_ITERATIONS : 1);
    return hr_min(rows.n_changed, rows.n_curved) * room->pitch <=
           COLUMNS_PER_PASS * n_passes * rows.n_curved;
}

static void renew_part(hr_member *self, void *job, int64_t index) {
    const hr_linear_room *room = job;
    const hr_stint stint = room->rows.stints[index];
    const hr_real *now = room->sheets[HR_CURVATURES];
    hr_real *before = room->hessian.curvatures;
    double *part = room->hessian.parts + index * matrix_size(room);
    const tally rows = count_rows(room, stint.first, stint.last);
    if (rows.n_changed >= rows.n_curved) {
        memset(part, 0, matrix_size(room) * sizeof *part);
        memset(before + stint.first, 0, (stint.last - stint.first) * sizeof *before);
    }
    (void)self;
    for (int64_t row = stint.first; row < stint.last;) {
        hr_outer outer = {.pitch = room->pitch};
        for (; row < stint.last && outer.n_rows < HR_OUTER_ROWS; row++) {
            outer.x[outer.n_rows] = room->x + row * room->pitch;
            outer.factors[outer.n_rows] = (double)now[row] - before[row];
            outer.n_rows += now[row] != before[row];
            before[row] = now[row];
        }
        room->isa->linear->add_outer(&outer, part);
    }
}

static hr_status renew(hr_linear_room *room) {
    const hr_hessian *h = &room->hessian;
    const int64_t size = matrix_size(room);
    HR_CHECK(hr_room_tasks(room, room->rows.n_stints, renew_part, room));
    memset(h->whole, 0, size * sizeof *h->whole);
    for (int64_t s = 0; s < room->rows.n_stints; s++)
        for (int64_t i = 0; i < size; i++) h->whole[i] += h->parts[s * size + i];
    for (int64_t i = 0; i < room->pitch; i++)
        for (int64_t j = 0; j < i; j++)
            h->whole[j * room->pitch + i] = h->whole[i * room->pitch + j];
    return HR_OK;
}

hr_status hr_hessian_follow(hr_linear_room *room) {
    hr_hessian *h = &room->hessian;
    const hr_pass *pass = &room->pass;
    if (!h->whole) return HR_OK;
    if (pass->is_curved && pass->step == HR_WEIGH) {
        h->is_current = pays_to_renew(room);
        h->n_passes = 0;
        if (h->is_current) HR_CHECK(renew(room));
    }
    h->n_passes += pass->is_curved;
    if (!pass->is_curved && hr_step_is_on_rows(pass->step)) h->is_current = false;
    return HR_OK;
}

hr_status hr_hessian_pass(hr_linear_room *room, const hr_real *from, hr_real *to) {
    const int64_t n = room->pitch;
    const double *whole = room->hessian.whole;
    for (int64_t i = 0; i < n; i++) {
        double sum = 0.0;
        for (int64_t j = 0; from && j < n; j++) sum += whole[i * n + j] * from[j];
        to[i] = (hr_real)(from ? sum : whole[(room->pass.squares ? i : n) * n + i]);
    }
    return from ? HR_OK : hr_room_step(room);
}
