/* Split-conformal intervals within bands of the prediction. A new row's error is as likely to take
 * any rank among those of a band's n held-out rows, so it exceeds their j-th largest with a chance
 * of j / (n + 1). Each end of an interval takes the largest j that keeps this within half of
 * 1 - coverage. With weights, j and n are sums of them, and the new row has their typical one. */
#include "boost/intervals.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "boost/mass.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/random.h"

#define COVERAGES "calibration/coverages"
#define BAND_STARTS "calibration/band_starts"
#define BAND_TOPS "calibration/band_tops"
#define OFFSETS "calibration/offsets"

enum {
    MOST_BANDS = 8,
    LEAST_BAND_ROWS = 400,
    ENOUGH_ROWS = 1 << 18, /* For the highest level in every band. More are thinned to that. */
    WHOLE = 10000,         /* A coverage of 1, in the unit of level_parts(). */
    N_LEVELS = 126
};

/* Coverages step by 0.01 to 0.9, by 0.005 to 0.99, by 0.001 to 0.999 and by 0.0001 to 0.9999. */
static int64_t level_parts(int64_t level) {
    if (level < 90) return 100 * (level + 1);
    if (level < 108) return 9000 + 50 * (level - 89);
    if (level < 117) return 9900 + 10 * (level - 107);
    return 9990 + (level - 116);
}

/* ---- Fitting ---- */

typedef struct miss {
    double prediction, error, weight;
} miss;

typedef struct band {
    double top;
    int64_t n_levels; /* That its rows are enough for. */
    double offsets[N_LEVELS][2];
} band;

static int order_of(double a, double b) { return (a > b) - (a < b); }

/* Both orders are total, so that no sum depends on how qsort() leaves ties. */
static int by_error(const void *a, const void *b) {
    const miss *x = a, *y = b;
    return x->error != y->error ? order_of(x->error, y->error) : order_of(x->weight, y->weight);
}

static int by_prediction(const void *a, const void *b) {
    const miss *x = a, *y = b;
    return x->prediction != y->prediction ? order_of(x->prediction, y->prediction) : by_error(a, b);
}

static double clamp_finite(double x) { return fmax(-DBL_MAX, fmin(x, DBL_MAX)) + 0.0; }

/* Lists the rows that count, and returns their number. */
static int64_t list_misses(const hr_booster *booster, const hr_held_out *rows, int64_t output,
                           miss *misses) {
    int64_t n_weighed = 0;
    for (int64_t row = 0; row < rows->n_rows; row++) n_weighed += rows->weights[row] > 0.0;
    int64_t n = 0;
    for (int64_t row = 0; row < rows->n_rows; row++) {
        if (rows->weights[row] == 0.0) continue;
        /* Selection sampling: Knuth's Algorithm S. */
        if ((int64_t)hr_random_below(hr_random(0, row), n_weighed--) >= ENOUGH_ROWS - n) continue;
        const int64_t at = row * rows->n_outputs + output;
        const double prediction = clamp_finite(hr_booster_value(booster, rows->scores[at]));
        misses[n++] =
            (miss){prediction, clamp_finite(rows->targets[at] - prediction), rows->weights[row]};
    }
    return n;
}

static hr_mass mass_of(const miss *misses, int64_t n) {
    hr_mass mass = {0};
    for (int64_t i = 0; i < n; i++) hr_mass_add(&mass, misses[i].weight);
    return mass;
}

/* The rows in the first of `n_bands` of like weight; or all, if two cannot each have enough. */
static int64_t count_band(const miss *misses, int64_t n, int64_t n_bands) {
    const double share = mass_of(misses, n).sum / (double)n_bands;
    hr_mass mass = {0};
    for (int64_t i = 1; n_bands > 1 && i < n; i++) {
        hr_mass_add(&mass, misses[i - 1].weight);
        if (mass.sum >= share && hr_mass_rows(mass) >= LEAST_BAND_ROWS &&
            misses[i].prediction > misses[i - 1].prediction)
            return hr_mass_rows(mass_of(misses + i, n - i)) >= LEAST_BAND_ROWS ? i : n;
    }
    return n;
}

/* Reorders the misses, which come in order of prediction. */
static void fit_band(miss *misses, int64_t n, band *b) {
    b->top = misses[n - 1].prediction;
    qsort(misses, n, sizeof *misses, by_error);
    const hr_mass mass = mass_of(misses, n);
    const double newcomer = hr_mass_typical(mass);
    b->n_levels = 0;
    for (int side = 0; side < 2; side++) {
        const miss *end = side ? misses + n - 1 : misses;
        double outside = newcomer;
        for (int64_t level = N_LEVELS - 1; level >= 0; level--) {
            const double allowed =
                (double)(WHOLE - level_parts(level)) * (mass.sum + newcomer) / (2 * WHOLE);
            if (!(newcomer > 0.0 && newcomer <= allowed)) continue;
            b->n_levels = hr_max(b->n_levels, level + 1);
            /* Less than half of the weight is allowed, so this stays among the rows. */
            for (; outside + end->weight <= allowed; end += side ? -1 : 1) outside += end->weight;
            b->offsets[level][side] = end->error;
        }
    }
}

/* Returns the number of bands. */
static int64_t fit_output(miss *misses, int64_t n, band *bands) {
    qsort(misses, n, sizeof *misses, by_prediction);
    const int64_t n_filled = (int64_t)(hr_mass_rows(mass_of(misses, n)) / LEAST_BAND_ROWS);
    const int64_t most = hr_max(1, hr_min(n_filled, MOST_BANDS));
    int64_t n_bands = 0;
    for (int64_t first = 0; first < n; n_bands++) {
        const int64_t n_in_band = count_band(misses + first, n - first, most - n_bands);
        fit_band(misses + first, n_in_band, &bands[n_bands]);
        first += n_in_band;
    }
    return n_bands;
}

/* Keeps the levels that every band has. */
static hr_status store_bands(hr_context *ctx, const band *bands, int64_t n_bands,
                             hr_arrays *arrays) {
    int64_t n_levels = N_LEVELS;
    for (int64_t b = 0; b < n_bands; b++) n_levels = hr_min(n_levels, bands[b].n_levels);
    double *coverages = NULL;
    double *tops = NULL;
    double *offsets = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, COVERAGES, HR_F64, HR_VECTOR(n_levels), &coverages));
    HR_CHECK(hr_arrays_add(ctx, arrays, BAND_TOPS, HR_F64, HR_VECTOR(n_bands), &tops));
    HR_CHECK(hr_arrays_add(ctx, arrays, OFFSETS, HR_F64, (hr_shape){3, {n_bands, n_levels, 2}},
                           &offsets));
    for (int64_t level = 0; level < n_levels; level++)
        coverages[level] = (double)level_parts(level) / WHOLE;
    for (int64_t b = 0; b < n_bands; b++) {
        tops[b] = bands[b].top;
        offsets = mempcpy(offsets, bands[b].offsets, n_levels * sizeof *bands[b].offsets);
    }
    return HR_OK;
}

hr_status hr_intervals_fit(hr_context *ctx, const hr_booster *booster, const hr_held_out *rows,
                           hr_arrays *arrays) {
    const int64_t n_outputs = rows->n_outputs;
    hr_status status = HR_OK;
    int64_t *starts = NULL;
    miss *misses = NULL;
    band *bands = NULL;
    HR_TRY(hr_arrays_add(ctx, arrays, BAND_STARTS, HR_I64, HR_VECTOR(n_outputs + 1), &starts));
    HR_TRY(HR_ALLOC(ctx, &misses, hr_min(rows->n_rows, ENOUGH_ROWS)));
    HR_TRY(
        HR_ALLOC(ctx, &bands, n_outputs * hr_min(MOST_BANDS, 1 + rows->n_rows / LEAST_BAND_ROWS)));
    starts[0] = 0;
    for (int64_t o = 0; o < n_outputs; o++) {
        HR_TRY(hr_poll(ctx));
        const int64_t n = list_misses(booster, rows, o, misses);
        starts[o + 1] = starts[o] + fit_output(misses, n, bands + starts[o]);
    }
    status = store_bands(ctx, bands, starts[n_outputs], arrays);
done:
    hr_free(ctx, bands);
    hr_free(ctx, misses);
    return status;
}

/* ---- Using ---- */

static hr_status open_levels(hr_context *ctx, const hr_arrays *arrays, hr_intervals *intervals) {
    HR_CHECK(hr_arrays_need(ctx, arrays, COVERAGES, HR_F64, HR_VECTOR(HR_ANY_SIZE),
                            &intervals->coverages));
    intervals->n_levels = hr_arrays_find(arrays, COVERAGES)->n_values;
    const double *coverages = intervals->coverages;
    for (int64_t level = 0; level < intervals->n_levels; level++)
        if (!(coverages[level] > (level > 0 ? coverages[level - 1] : 0.0) &&
              coverages[level] < 1.0))
            return hr_arrays_refuse(ctx, COVERAGES, "does not rise from 0 to 1");
    return HR_OK;
}

static hr_status open_bands(hr_context *ctx, const hr_arrays *arrays, int64_t n_outputs,
                            hr_intervals *intervals) {
    HR_CHECK(hr_arrays_need(ctx, arrays, BAND_STARTS, HR_I64, HR_VECTOR(n_outputs + 1),
                            &intervals->band_starts));
    const int64_t *starts = intervals->band_starts;
    for (int64_t o = 0; o < n_outputs; o++)
        if (starts[0] != 0 || starts[o + 1] <= starts[o])
            return hr_arrays_refuse(ctx, BAND_STARTS, "does not rise from 0");
    HR_CHECK(hr_arrays_need(ctx, arrays, BAND_TOPS, HR_F64, HR_VECTOR(starts[n_outputs]),
                            &intervals->band_tops));
    const double *tops = intervals->band_tops;
    for (int64_t o = 0; o < n_outputs; o++)
        for (int64_t b = starts[o]; b < starts[o + 1]; b++)
            if (!isfinite(tops[b]) || (b > starts[o] && tops[b] <= tops[b - 1]))
                return hr_arrays_refuse(ctx, BAND_TOPS, "does not rise");
    return HR_OK;
}

hr_status hr_intervals_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_outputs,
                            hr_intervals *intervals) {
    *intervals = (hr_intervals){0};
    if (!hr_arrays_find(arrays, COVERAGES)) return HR_OK;
    HR_CHECK(open_levels(ctx, arrays, intervals));
    HR_CHECK(open_bands(ctx, arrays, n_outputs, intervals));
    const hr_shape shape = {3, {intervals->band_starts[n_outputs], intervals->n_levels, 2}};
    HR_CHECK(hr_arrays_need(ctx, arrays, OFFSETS, HR_F64, shape, &intervals->offsets));
    for (int64_t i = 0; i < shape.sizes[0] * shape.sizes[1]; i++) {
        const double *ends = intervals->offsets + 2 * i;
        if (!isfinite(ends[0]) || !isfinite(ends[1]) || ends[0] > ends[1])
            return hr_arrays_refuse(ctx, OFFSETS, "is out of range");
    }
    return HR_OK;
}

hr_status hr_intervals_level(hr_context *ctx, const hr_intervals *intervals, double coverage,
                             int64_t *level) {
    if (!intervals->coverages)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "the model has no intervals, since no rows were held out: train it on more "
                       "rows with early_stopping, or with an eval_set");
    /* A coverage that was once a float still finds its own level. */
    for (*level = 0; *level < intervals->n_levels; ++*level)
        if (intervals->coverages[*level] >= coverage - FLT_EPSILON) return HR_OK;
    const double highest = *level > 0 ? intervals->coverages[*level - 1] : 0.0;
    return hr_fail(ctx, HR_ERR_UNSUPPORTED, "%s for a coverage of %s; the highest is %s",
                   *level < N_LEVELS ? "too few rows were held out" : "a model keeps no intervals",
                   hr_format_real(coverage).text, hr_format_real(highest).text);
}
