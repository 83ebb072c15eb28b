/* Every bin is written, and kept by moving on, so that no branch depends on the data. */
#include "backend/cpu/boost/profile.h"

typedef struct writer {
    hr_profile *profile;
    uint8_t *bins;
    hr_pair *lefts;
    int64_t n;
} writer;

static writer begin(hr_profile *profile) {
    profile->n_runs = 0;
    return (writer){profile, profile->bins, (hr_pair *)profile->lefts, 0};
}

static inline void put(writer *w, uint8_t bin, hr_pair left, bool holds_rows) {
    w->bins[w->n] = bin;
    w->lefts[w->n] = left;
    w->n += holds_rows;
}

/* Of a sum that is not negative. Its bits are quicker to test. */
static inline bool is_positive(const double *sum) {
    uint64_t bits = 0;
    memcpy(&bits, sum, sizeof bits);
    return bits != 0;
}

static inline void end_run(writer *w, int32_t feature) {
    if (w->n > 1) {
        w->profile->runs[w->profile->n_runs++] = (hr_run){feature, (int32_t)w->n};
        w->bins += w->n;
        w->lefts += w->n;
    }
    w->n = 0;
}

void hr_profile_of_histogram(const hr_boost_plan *plan, hr_span features, const hr_gh *histogram,
                             hr_gh all, hr_profile *profile) {
    writer w = begin(profile);
    for (int32_t f = (int32_t)features.first; f < features.last; f++) {
        const hr_feature feature = plan->features[f];
        const hr_pair *cells = (const hr_pair *)histogram + feature.first_cell;
        hr_pair unlisted = {all.g, all.h};
        for (int bin = 0; feature.common != HR_NO_BIN && bin < feature.n_bins; bin++)
            unlisted -= cells[bin];
        hr_pair left = {0.0};
        for (int bin = 0; bin < feature.n_bins; bin++) {
            hr_pair sums = cells[bin];
            if (bin == feature.common) sums += unlisted;
            put(&w, (uint8_t)bin, left += sums, sums[1] > 0.0);
        }
        end_run(&w, f);
    }
}

void hr_profile_split(const hr_boost_plan *plan, hr_gh *histogram, hr_gh all, hr_profile *parent,
                      hr_profile *part) {
    const hr_profile whole = *parent;
    const uint8_t *bins = whole.bins;
    const hr_pair *lefts = (const hr_pair *)whole.lefts;
    writer own = begin(part);
    writer other = begin(parent);
    for (int32_t r = 0; r < whole.n_runs; r++) {
        const hr_run run = whole.runs[r];
        const hr_feature feature = plan->features[run.feature];
        hr_pair *cells = (hr_pair *)histogram + feature.first_cell;
        if (feature.common != HR_NO_BIN) {
            hr_pair common = {all.g, all.h};
            cells[feature.common] = (hr_pair){0.0};
            for (int i = 0; i < run.n_bins; i++) common -= cells[bins[i]];
            cells[feature.common] = common;
        }
        hr_pair left = {0.0};
        double other_h = 0.0;
#pragma GCC unroll 2
        for (int i = 0; i < run.n_bins; i++) {
            const uint8_t bin = bins[i];
            const hr_pair sums = cells[bin];
            const bool holds_rows = is_positive((const double *)&cells[bin] + 1);
            cells[bin] = (hr_pair){0.0};
            const hr_pair other_left = lefts[i] - (left += sums);
            put(&own, bin, left, holds_rows);
            put(&other, bin, other_left, other_left[1] > other_h);
            other_h = other_left[1];
        }
        end_run(&own, run.feature);
        end_run(&other, run.feature);
        bins += run.n_bins;
        lefts += run.n_bins;
    }
}
