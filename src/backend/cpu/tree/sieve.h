/* Taking a block of dense rows through every split of a tree at once, with a bit for each row. */
#pragma once

#include "backend/cpu/arena.h"
#include "backend/cpu/tree/sieve_plan.h"

enum { HR_SIEVE_ROWS = 512 };

/* One thread's memory for a block. */
typedef struct hr_sieve {
    const hr_sieve_plan *plan;
    float *columns;
    struct hr_row_set *answers, *reached;
    double *sums; /* HR_SIEVE_ROWS for each output. */
} hr_sieve;

/* The most questions with which sieving so many rows beats walking them; negative if none do. */
int64_t hr_sieve_most_questions(const hr_ensemble *trees, int64_t n_rows, int n_threads);

void hr_sieve_carve(hr_arena *arena, const hr_sieve_plan *plan, hr_sieve *sieve);

/* Starts on up to HR_SIEVE_ROWS rows, given one after another. */
void hr_sieve_load(const hr_sieve *sieve, const float *rows, int64_t n_rows);

/* Adds the rows' leaves in a tree to their sums. */
void hr_sieve_add(const hr_sieve *sieve, int64_t tree);

/* Writes the sums, row-major. */
void hr_sieve_read(const hr_sieve *sieve, int64_t n_rows, double *sums);
