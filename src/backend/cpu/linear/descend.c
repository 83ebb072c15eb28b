/* A round of coordinate descent. Lanes do not depend on each other, so threads share those. */
#include "backend/cpu/linear/room.h"
#include "core/random.h"

enum { ROWS_BETWEEN_LOOKS = 4096 };

typedef struct tour {
    const hr_linear_room *room;
    int64_t first, step; /* Of the rows, modulo their number. */
} tour;

static void descend_lanes(hr_member *self, void *job, int64_t index) {
    const tour *t = job;
    const hr_linear_room *room = t->room;
    const int64_t n_rows = room->rows.n_lines;
    const int64_t *starts = room->plan->design->entry_starts;
    const hr_sparse *entries = &room->by_rows.pieces.entries;
    const int64_t lane = index * HR_LINE_REALS;
    hr_visit d = {.cell = {.loss = room->plan->loss},
                  .knobs = room->knobs + lane,
                  .n_lanes = hr_min(HR_LINE_REALS, room->rows.width - lane),
                  .weights = room->sheets[HR_WEIGHTS] + lane,
                  .stride = room->rows.stride};
    bool any_open = false;
    for (int64_t l = 0; l < d.n_lanes; l++) any_open |= d.knobs[l].a != 0.0;
    for (hr_sheet s = HR_COSTS; s < HR_OPERAND; s++) d.cell.sheets[s] = room->sheets[s];
    for (int64_t i = 0, row = t->first; any_open && i < n_rows;
         i++, row = (row + t->step) % n_rows) {
        if (i % ROWS_BETWEEN_LOOKS == 0 && hr_team_stopped(self)) return;
        d.cell.at = row * d.stride + lane;
        room->isa->linear->descend(&d, entries->columns + starts[row],
                                   (const hr_real *)entries->values + starts[row],
                                   starts[row + 1] - starts[row]);
    }
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Steps that share no factor with the number of rows visit each once. */
hr_status hr_room_descend(hr_linear_room *room, uint64_t key, const hr_knobs *knobs) {
    const int64_t n_rows = room->rows.n_lines;
    tour t = {room, (int64_t)hr_random_below(hr_random(key, 0), n_rows),
              (int64_t)hr_random_below(hr_random(key, 1), n_rows)};
    while (common_divisor(t.step, n_rows) != 1) t.step++;
    room->knobs = knobs;
    return hr_room_tasks(room, hr_ceil_div(room->rows.width, HR_LINE_REALS), descend_lanes, &t);
}
