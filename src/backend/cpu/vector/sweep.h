/* A loop for each step of linear/steps.h. The compiler makes vectors of those without exp(). */
#pragma once

#include "backend/cpu/linear/routines.h"
#include "backend/cpu/vector/simd.h"

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

INLINE void sweep_cell(hr_step step, hr_family family, hr_cell *cell, const double *knobs,
                       int64_t period, double *sums) {
    cell->knobs = (hr_knobs){knobs[0], knobs[period], knobs[2 * period], knobs[3 * period]};
    const hr_lane_sums more = hr_apply(step, family, cell);
    UNROLL for (int s = 0; s < hr_count_sums(step); s++) sums[s * period] += more.of[s];
}

INLINE void sweep_cells(hr_step step, hr_family family, const hr_sweep *sweep, int64_t first,
                        int64_t last) {
    const hr_sweep s = *sweep;
    hr_cell cell = s.cell;
    cell.dtype = HR_REAL_DTYPE;
    for (int64_t at = first * s.stride; at < last * s.stride; at += s.period) {
        const int64_t n = hr_min(s.period, last * s.stride - at);
        INDEPENDENT for (int64_t i = 0; i < n; i++) {
            cell.at = at + i;
            sweep_cell(step, family, &cell, s.knobs + i, s.period, s.sums + i);
        }
    }
}

/* A slot at a time, which spares the padding. */
INLINE void sweep_slots(hr_step step, hr_family family, const hr_sweep *s, int64_t first,
                        int64_t last) {
    hr_cell cell = s->cell;
    cell.dtype = HR_REAL_DTYPE;
    for (int64_t line = first; line < last; line++) {
        for (int64_t i = 0; i < s->n_slots * cell.loss.span; i += cell.loss.span) {
            cell.at = line * s->stride + i;
            sweep_cell(step, family, &cell, s->knobs + i, s->period, s->sums + i);
        }
    }
}

static void sweep_lines(const hr_sweep *s, int64_t first, int64_t last) {
    if (s->step == HR_NO_STEP) return;
    const hr_family family = s->cell.loss.family;
    const bool has_exp = family == HR_LOGISTIC && (s->step == HR_SLOPES || s->step == HR_PROBE);
    if (has_exp || (hr_family_has_span(family) && hr_step_is_on_rows(s->step))) {
        sweep_slots(s->step, family, s, first, last);
        return;
    }
#define SWEEP(step)                                                                                \
    case step: sweep_cells(step, HR_QUADRATIC, s, first, last); break
    switch (s->step) {
        SWEEP(HR_SIZE);
        SWEEP(HR_SLOPES);
        SWEEP(HR_WEIGH);
        SWEEP(HR_BEND);
        SWEEP(HR_PROBE);
        SWEEP(HR_RELAX);
        SWEEP(HR_WEIGH_DUALS);
        SWEEP(HR_PROPOSE_DUALS);
        SWEEP(HR_SURVEY_DUALS);
        SWEEP(HR_MEASURE);
        SWEEP(HR_PREPARE);
        SWEEP(HR_AIM);
        SWEEP(HR_CURVE);
        SWEEP(HR_ADVANCE);
        SWEEP(HR_PROBE_PENALTY);
        SWEEP(HR_RELAX_PENALTY);
        SWEEP(HR_PROPOSE);
        SWEEP(HR_COAST);
        SWEEP(HR_MOVE);
        SWEEP(HR_TOTAL);
        SWEEP(HR_UNSCALE);
        SWEEP(HR_RESCALE);
        SWEEP(HR_ASSUME);
    case HR_NO_STEP: break;
    }
#undef SWEEP
}
