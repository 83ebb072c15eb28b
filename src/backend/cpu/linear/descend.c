/* Rounds of coordinate descent. Lanes do not depend on each other, so threads share those.
 *
 * Each thread works on a copy of its own lanes' weights. Side by side in one sheet, the processor's
 * prefetching would pass the lines of frequent columns back and forth between the cores. */
#include <string.h>

#include "backend/cpu/linear/room.h"
#include "core/random.h"

enum { ROWS_BETWEEN_LOOKS = 4096 };

typedef struct descent {
    const hr_linear_room *room;
    uint64_t key;
    int n_rounds;
    int64_t n_lanes; /* Of a task. */
} descent;

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Steps that share no factor with the number of rows visit each once. */
static void take_round(hr_member *self, const hr_linear_room *room, uint64_t key,
                       int64_t first_lane, hr_visit *visit) {
    const int64_t n_rows = room->rows.n_lines;
    const int64_t *starts = room->plan->design->entry_starts;
    int64_t row = (int64_t)hr_random_below(hr_random(key, 0), n_rows);
    int64_t step = (int64_t)hr_random_below(hr_random(key, 1), n_rows);
    while (common_divisor(step, n_rows) != 1) step++;
    for (int64_t i = 0; i < n_rows; i++) {
        if (i % ROWS_BETWEEN_LOOKS == 0 && hr_team_stopped(self)) return;
        visit->cell.at = row * room->rows.stride + first_lane;
        visit->row = (hr_span){starts[row], starts[row + 1]};
        row = (row + step) % n_rows;
        visit->next_row = (hr_span){starts[row], starts[row + 1]};
        room->isa->linear->descend(visit);
    }
}

/* A task's lanes, less the lines of the cache at either end in which all have ended. */
static hr_span open_lanes(const descent *job, int64_t index) {
    const hr_knobs *knobs = job->room->knobs;
    const int64_t first = index * job->n_lanes;
    hr_span lanes = {first, hr_min(first + job->n_lanes, job->room->rows.width)};
    while (lanes.first < lanes.last && knobs[lanes.last - 1].a == 0.0) lanes.last--;
    while (lanes.first < lanes.last && knobs[lanes.first].a == 0.0) lanes.first++;
    lanes.first -= lanes.first % HR_LINE_REALS;
    return lanes;
}

static void copy_lines(const hr_real *from, int64_t from_stride, int64_t n_lines, hr_real *to,
                       int64_t to_stride) {
    const size_t n_bytes = hr_min(from_stride, to_stride) * sizeof *to;
    for (int64_t line = 0; line < n_lines; line++)
        memcpy(to + line * to_stride, from + line * from_stride, n_bytes);
}

static void descend_lanes(hr_member *self, void *untyped, int64_t index) {
    const descent *job = untyped;
    const hr_linear_room *room = job->room;
    const hr_span lanes = open_lanes(job, index);
    if (lanes.first == lanes.last) return;
    hr_real *shared = room->sheets[HR_WEIGHTS] + lanes.first;
    hr_visit visit = {.entries = &room->by_rows.pieces.entries,
                      .cell = {.loss = room->plan->loss},
                      .knobs = room->knobs + lanes.first,
                      .n_lanes = lanes.last - lanes.first,
                      .weights = shared,
                      .stride = hr_round_up(lanes.last - lanes.first, HR_LINE_REALS)};
    for (hr_sheet s = HR_COSTS; s < HR_OPERAND; s++) visit.cell.sheets[s] = room->sheets[s];
    const bool copies = visit.stride < room->rows.stride;
    if (copies) {
        visit.weights = room->sheets[HR_IMAGE] + lanes.first * room->pitch;
        copy_lines(shared, room->rows.stride, room->pitch, visit.weights, visit.stride);
    }
    for (int round = 0; round < job->n_rounds; round++)
        take_round(self, room, hr_random(job->key, round), lanes.first, &visit);
    if (copies) copy_lines(visit.weights, visit.stride, room->pitch, shared, room->rows.stride);
}

/* A row is cheapest to read for many lanes at once, so there are no more tasks than need be. */
hr_status hr_room_descend(hr_linear_room *room, uint64_t key, int n_rounds, const hr_knobs *knobs) {
    const int64_t width = room->rows.width;
    const int64_t n_tasks = hr_round_up(hr_ceil_div(width, HR_VISITED_LANES), room->n_threads);
    descent job = {room, key, n_rounds, hr_round_up(hr_ceil_div(width, n_tasks), HR_LINE_REALS)};
    room->knobs = knobs;
    return hr_room_tasks(room, hr_ceil_div(width, job.n_lanes), descend_lanes, &job);
}
