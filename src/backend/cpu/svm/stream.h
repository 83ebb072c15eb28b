/* Prediction that takes the support vectors one by one past panels of queries. It suits sparse rows
 * and precomputed kernels, which stay where they lie, and many classes, whose zero coefficients it
 * skips. */
#pragma once

#include "backend/cpu/svm/layout.h"
#include "backend/cpu/svm/panels.h"
#include "backend/cpu/team.h"

/* What the threads of a prediction share. */
typedef struct hr_vector_stream {
    const hr_svm_machine *machine;
    const hr_machine_layout *layout;
    const hr_svm_query *query;
    hr_real *norms; /* Room for one for each sparse query. */
    hr_panel_shape shape;
    int64_t most_rows; /* In a block. */
} hr_vector_stream;

/* A thread's memory. */
typedef struct hr_stream_desk {
    hr_panels room;
    hr_row_window window; /* A block of dense or compact rows. */
    hr_real *lines;       /* A block of a precomputed kernel. */
    double *sums;         /* For each set of coefficients, one for each lane. */
} hr_stream_desk;

/* Sets the shape and most_rows, for blocks of up to `block` rows. */
void hr_stream_shape(hr_vector_stream *stream, int64_t block);

void hr_stream_carve(const hr_vector_stream *stream, hr_stream_desk *desk, hr_arena *arena,
                     int64_t block);

/* Writes the sums of svm/vote.h for rows [first, first + n) of the query, one row's after
 * another's. False if a row is not finite. */
bool hr_stream_sum(hr_member *self, const hr_vector_stream *stream, hr_stream_desk *desk,
                   int64_t first, int64_t n, double *ballots);
