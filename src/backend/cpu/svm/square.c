/* Members that stay close ranks at the start of the square, and newcomers follow them. */
#include "backend/cpu/svm/square.h"

#include <string.h>

enum { ROWS_PER_PIECE = 128, ROWS_AT_ONCE = 16 };

void hr_square_carve(hr_square *square, hr_arena *arena, int64_t n_variables, int64_t size) {
    HR_CARVE(arena, square->is_seated, n_variables);
    HR_CARVE(arena, square->values, size * (size + HR_MAX_LANES));
}

void hr_square_start(hr_square *square, int64_t n_variables, int64_t size) {
    square->n = 0;
    square->stride = hr_odd_stride(size);
    memset(square->is_seated, 0, n_variables * sizeof *square->is_seated);
}

/* Those that stay beyond the first `n_staying` seats take the seats that are left among them. */
typedef struct closing {
    const hr_square *square;
    int64_t n_staying, n_moves;
    int32_t from[HR_MAX_WORKING_SET / 2], to[HR_MAX_WORKING_SET / 2];
} closing;

static void close_piece(hr_member *self, void *untyped, int64_t index) {
    (void)self;
    const closing *job = untyped;
    hr_real *values = job->square->values;
    const int64_t stride = job->square->stride;
    const int64_t first = index * ROWS_PER_PIECE;
    const int64_t last = hr_min(job->n_staying, first + ROWS_PER_PIECE);
    for (int64_t m = 0; m < job->n_moves; m++)
        if (job->to[m] >= first && job->to[m] < last)
            memcpy(values + job->to[m] * stride, values + job->from[m] * stride,
                   job->square->n * sizeof *values);
    for (int64_t row = first; row < last; row += ROWS_AT_ONCE) {
        const int64_t end = hr_min(last, row + ROWS_AT_ONCE) * stride;
        for (int64_t m = 0; m < job->n_moves; m++) {
            const hr_real *from = values + job->from[m];
            hr_real *to = values + job->to[m];
            for (int64_t at = row * stride; at < end; at += stride) to[at] = from[at];
        }
    }
}

static void close_ranks(hr_square *square, const bool *stays, hr_member *self) {
    int32_t *variables = square->variables;
    closing job = {.square = square};
    for (int64_t k = 0; k < square->n; k++) {
        square->is_seated[variables[k]] = stays[variables[k]];
        job.n_staying += stays[variables[k]];
    }
    for (int32_t to = 0, from = (int32_t)job.n_staying; to < job.n_staying; to++) {
        if (stays[variables[to]]) continue;
        while (!stays[variables[from]]) from++;
        job.to[job.n_moves] = to;
        job.from[job.n_moves++] = from;
        variables[to] = variables[from++];
    }
    if (job.n_moves > 0)
        hr_team_share(self, hr_ceil_div(job.n_staying, ROWS_PER_PIECE), close_piece, &job);
    square->n = job.n_staying;
}

void hr_square_renew(hr_square *square, const hr_working_set *set, hr_gram *gram, hr_member *self) {
    close_ranks(square, set->is_member, self);
    const int64_t n_known = square->n;
    for (int64_t k = 0; k < set->n; k++) {
        const int32_t variable = set->variables[k];
        if (!square->is_seated[variable]) square->variables[square->n++] = variable;
        square->is_seated[variable] = true;
    }
    hr_gram_tile(gram, self, (hr_gram_variables){square->variables, square->n}, n_known,
                 square->values, square->stride);
    const int64_t n_padding = hr_round_up(square->n, HR_MAX_LANES) - square->n;
    for (int64_t k = 0; n_padding > 0 && k < square->n; k++)
        memset(square->values + k * square->stride + square->n, 0, n_padding * sizeof(hr_real));
}

void hr_square_update(const hr_square *square, const hr_isa *isa, const double *delta, double *f) {
    const hr_real *lines[HR_MAX_WORKING_SET];
    double weights[HR_MAX_WORKING_SET];
    int64_t n_lines = 0;
    for (int64_t k = 0; k < square->n; k++) {
        lines[n_lines] = square->values + k * square->stride;
        weights[n_lines] = delta[k];
        n_lines += delta[k] != 0.0;
    }
    _Alignas(HR_ARENA_ALIGNMENT) double sums[HR_MAX_WORKING_SET];
    memset(sums, 0, hr_round_up(square->n, HR_MAX_LANES) * sizeof *sums);
    isa->tile->add_lines(lines, weights, n_lines, square->n, sums);
    for (int64_t k = 0; k < square->n; k++) f[square->variables[k]] += sums[k];
}
