/* From decision values to probabilities. Valid as C17 and as CUDA. */
#pragma once

#include <math.h>

#include "core/base.h"

enum { HR_N_MARKS = 10, HR_MIN_COUPLING_SWEEPS = 100 };
#define HR_LEAST_PROBABILITY 1e-7

/* The chance that the earlier class of a pair is the right one of the two. */
HR_HD double hr_pair_probability(double a, double b, double value) {
    const double chance = 1.0 / (1.0 + exp(a * value + b));
    return fmin(fmax(chance, HR_LEAST_PROBABILITY), 1.0 - HR_LEAST_PROBABILITY);
}

/* The chance that a row is normal, from how many marks its one-class decision value reaches. */
HR_HD double hr_normal_probability(const double *marks, double value) {
    int n_reached = 0;
    while (n_reached < HR_N_MARKS && value >= marks[n_reached]) n_reached++;
    return fmin(fmax((double)n_reached / HR_N_MARKS, 0.001), 0.999);
}

/* The chances r(i, j) of class i against each other class j. */
typedef struct hr_duels {
    int64_t n_classes;
    double *chances;
    int64_t stride;
} hr_duels;

HR_HD double *hr_duel(hr_duels duels, int64_t i, int64_t j) {
    return duels.chances + (i * (duels.n_classes - 1) + j - (j > i)) * duels.stride;
}

/* Element t of M p, and in `diagonal` M(t, t), for the M of hr_couple(). */
HR_HD double hr_coupling_slope(hr_duels duels, const double *p, int64_t t, double *diagonal) {
    double squares = 0.0;
    double others = 0.0;
    for (int64_t j = 0; j < duels.n_classes; j++) {
        if (j == t) continue;
        const double won = *hr_duel(duels, t, j);
        squares += (1.0 - won) * (1.0 - won);
        others += (1.0 - won) * won * p[j];
    }
    *diagonal = squares;
    return squares * p[t] - others;
}

/* Finds the class probabilities p that best agree with the pairs': with sum(p) = 1, they minimise
 * p' M p, the sum over pairs of (r(j, i) p_i - r(i, j) p_j)^2. This is the second method of Wu, Lin
 * and Weng (2004), with M left unformed so that it needs no memory. It stops early, so the result
 * depends a little on `order`, in which a sweep takes the classes; NULL is ascending. */
HR_HD void hr_couple(hr_duels duels, const int64_t *order, double *p) {
    const int64_t k = duels.n_classes;
    for (int64_t t = 0; t < k; t++) p[t] = 1.0 / (double)k;
    for (int64_t sweep = 0; sweep < hr_max(HR_MIN_COUPLING_SWEEPS, k); sweep++) {
        double diagonal = 0.0;
        double loss = 0.0;
        double lowest = INFINITY;
        double highest = -INFINITY;
        for (int64_t t = 0; t < k; t++) {
            const double slope = hr_coupling_slope(duels, p, t, &diagonal);
            loss += p[t] * slope;
            lowest = fmin(lowest, slope);
            highest = fmax(highest, slope);
        }
        /* At the optimum every slope equals the loss. */
        if (fmax(highest - loss, loss - lowest) < 0.005 / (double)k) return;
        for (int64_t place = 0; place < k; place++) {
            const int64_t t = order ? order[place] : place;
            const double slope = hr_coupling_slope(duels, p, t, &diagonal);
            const double step = (loss - slope) / diagonal;
            const double shrink = 1.0 / (1.0 + step);
            loss = (loss + step * (step * diagonal + 2.0 * slope)) * shrink * shrink;
            p[t] += step;
            for (int64_t j = 0; j < k; j++) p[j] *= shrink;
        }
    }
}
