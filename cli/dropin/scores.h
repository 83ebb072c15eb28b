/* The figures of the originals' result lines. */
#pragma once

#include <stdint.h>

typedef struct scores {
    int64_t n_correct;
    double accuracy; /* A share. */
    double mean_squared_error, squared_correlation;
} scores;

scores scores_of(const double *predicted, const double *labels, int64_t n);
