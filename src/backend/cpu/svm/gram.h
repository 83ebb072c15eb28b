/* The kernel matrix of one problem, indexed by variable. It is all that the solver sees of the
 * data: a square tile, or the product of some columns with a vector.
 *
 * Both spread over idle threads, and are left unfinished if the team stops. */
#pragma once

#include "backend/cpu/svm/cache.h"
#include "backend/cpu/svm/panels.h"
#include "backend/cpu/team.h"

typedef struct hr_gram_variables {
    const int32_t *at;
    int64_t n;
} hr_gram_variables;

/* How far some variables have moved. */
typedef struct hr_moves {
    hr_gram_variables variables;
    const double *delta;
} hr_moves;

/* The most that a hr_gram will be asked for. */
typedef struct hr_gram_limits {
    int64_t n_variables;
    int64_t n_cols, n_slots;    /* As hr_panels_carve() takes them. */
    int64_t n_packed, set_size; /* Rows in the panels, and in a tile: multiples of HR_MAX_LANES. */
    int64_t n_cached_values;
} hr_gram_limits;

typedef struct hr_gram {
    const hr_isa *isa;
    hr_gram_limits limits;
    hr_panels room;
    bool panels_are_zero;
    hr_cache cache;

    const hr_rows *rows;
    hr_panel_shape shape;
    hr_kernel kernel;
    const int32_t *row_of; /* For each variable. */
    int64_t n_packed;
} hr_gram;

/* Whether a kernel value costs more to compute again than to fetch from main memory. */
bool hr_gram_wants_cache(const hr_rows *rows);

void hr_gram_carve(hr_gram *gram, hr_arena *arena, const hr_isa *isa, hr_gram_limits limits);

/* Starts on another problem, of which so many rows are packed, and so summed, at a time. */
void hr_gram_bind(hr_gram *gram, const hr_rows *rows, hr_panel_shape shape, hr_kernel kernel,
                  const int32_t *row_of, int64_t n_packed);

/* tile[i * stride + j] = K(set[i], set[j]), which is known already where both are below `n_known`.
 * Rows must have room for whole vectors. */
void hr_gram_tile(hr_gram *gram, hr_member *self, hr_gram_variables set, int64_t n_known,
                  hr_real *tile, int64_t stride);

/* f[t] += the sum over the moves of delta K(variable, t), for every t of `targets`. */
void hr_gram_update(hr_gram *gram, hr_member *self, hr_moves moves, hr_gram_variables targets,
                    double *f);

/* The same for at most n_packed moves, keeping the kernel values if that pays. Every call
 * must have the same targets, until hr_gram_retarget() announces others. The sums do not depend on
 * what the cache holds. */
void hr_gram_update_cached(hr_gram *gram, hr_member *self, hr_moves moves,
                           hr_gram_variables targets, double *f);
void hr_gram_retarget(hr_gram *gram, int64_t n_targets);
