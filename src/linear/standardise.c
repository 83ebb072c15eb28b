/* The mean and the deviation of every column on each problem's own rows. One pass finds the moments
 * of each class in each fold, and a problem's are a sum of those. Class weights play no part. */
#include "core/context.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "linear/problems.h"

/* A variance below this share of the mean square is rounding. */
static const double LEAST_VARIANCE = 1e-13;

enum { STRIP_COLUMNS = 64 };
enum { WEIGHT, SUM, SQUARES, N_MOMENTS };

/* A part is a group's rows in one fold. For each column it has the weighted moments of x - origin
 * over the stored values, and then the weight of all its rows. */
typedef struct moments {
    const hr_problems *problems;
    int64_t n_cols, n_folds, part_size;
    double *origin, *parts;
} moments;

static void add_strip(const moments *all, int64_t group, hr_span columns) {
    const hr_problems *problems = all->problems;
    const hr_design *design = &problems->setup->design;
    const hr_matrix m = design->matrix;
    for (int64_t row = design->group_starts[group]; row < design->group_starts[group + 1]; row++) {
        const double weight = hr_example_at(problems->setup, row).weight;
        const int64_t fold = problems->n_folds ? problems->folds[row] : 0;
        double *part = all->parts + (group * all->n_folds + fold) * all->part_size;
        const hr_span span = m.layout == HR_CSR ? hr_csr_row(&m, row) : columns;
        if (columns.first == 0) part[N_MOMENTS * all->n_cols] += weight;
        for (int64_t e = span.first; e < span.last; e++) {
            const hr_entry entry = hr_entry_at(&m, row, e);
            const double x = entry.value - all->origin[entry.column];
            double *own = part + N_MOMENTS * entry.column;
            own[WEIGHT] += weight;
            own[SUM] += weight * x;
            own[SQUARES] += weight * x * x;
        }
    }
}

/* The origin is the first row, so that a large mean does not swamp the variance. */
static hr_status find_moments(const moments *all) {
    hr_context *ctx = all->problems->setup->ctx;
    const hr_design *design = &all->problems->setup->design;
    const bool is_dense = design->matrix.layout != HR_CSR;
    for (int64_t c = 0; hr_own_rank(ctx) == 0 && c < all->n_cols; c++)
        all->origin[c] = hr_matrix_value(&design->matrix, 0, c);
    HR_CHECK(hr_ranks_sum(ctx, all->origin, all->n_cols));
    const int64_t n_strips = is_dense ? hr_ceil_div(all->n_cols, STRIP_COLUMNS) : 1;
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(hr_threads_for(ctx, 8 * n_strips * design->matrix.n_rows))
    for (int64_t i = 0; i < design->n_groups * n_strips; i++) {
        const int64_t first = i % n_strips * STRIP_COLUMNS;
        add_strip(all, i / n_strips, (hr_span){first, hr_min(all->n_cols, first + STRIP_COLUMNS)});
    }
    const int64_t n_values = design->n_groups * all->n_folds * all->part_size;
    HR_CHECK(hr_ranks_sum(ctx, all->parts, n_values));
    for (int64_t i = 0; i < n_values; i++)
        if (!isfinite(all->parts[i])) return HR_ERR_NUMERIC;
    return HR_OK;
}

/* One of the values of a part, summed over those that a lane trains on. */
static double sum_for(const moments *all, const hr_linear_plan *plan, int64_t lane, int64_t at) {
    const int64_t copy = lane / (plan->n_lanes / all->problems->n_copies);
    const int64_t held = all->problems->n_folds ? copy % all->n_folds : -1;
    double sum = 0.0;
    for (int side = 0; side < (plan->places ? 2 : 1); side++) {
        const int64_t group = plan->places ? plan->places[2 * lane + side] / plan->width : 0;
        for (int64_t fold = 0; fold < all->n_folds; fold++)
            if (fold != held)
                sum += all->parts[(group * all->n_folds + fold) * all->part_size + at];
    }
    return sum;
}

/* A constant column becomes zeros. */
static void scale_lanes(const moments *all, const hr_linear_plan *plan, double *factors,
                        double *offsets) {
    const hr_linear_setup *setup = all->problems->setup;
#pragma omp parallel for num_threads(hr_threads_for(setup->ctx, 8 * all->n_cols * plan->n_lanes))
    for (int64_t lane = 0; lane < plan->n_lanes; lane++) {
        const double weight = sum_for(all, plan, lane, N_MOMENTS * all->n_cols);
        for (int64_t c = 0; c < all->n_cols; c++) {
            const double origin = all->origin[c];
            const double of_zeros = weight - sum_for(all, plan, lane, N_MOMENTS * c + WEIGHT);
            const double mean =
                hr_over(sum_for(all, plan, lane, N_MOMENTS * c + SUM) - of_zeros * origin, weight);
            const double square = hr_over(sum_for(all, plan, lane, N_MOMENTS * c + SQUARES) +
                                              of_zeros * origin * origin,
                                          weight);
            const double variance = square - mean * mean;
            const double factor = variance > LEAST_VARIANCE * square ? 1.0 / sqrt(variance) : 0.0;
            factors[c * plan->n_lanes + lane] = factor;
            offsets[c * plan->n_lanes + lane] = (origin + mean) * factor;
        }
        factors[all->n_cols * plan->n_lanes + lane] = setup->intercept_scaling;
        offsets[all->n_cols * plan->n_lanes + lane] = 0.0;
    }
}

hr_status hr_problems_standardise(const hr_problems *problems, const hr_linear_plan *plan,
                                  double *factors, double *offsets) {
    hr_context *ctx = problems->setup->ctx;
    const int64_t n_cols = plan->design->matrix.n_cols;
    moments all = {problems, n_cols, hr_max(1, problems->n_folds), N_MOMENTS * n_cols + 1,
                   NULL,     NULL};
    hr_status status = HR_OK;
    HR_TRY(HR_ALLOC_ZERO(ctx, &all.origin, n_cols));
    HR_TRY(HR_ALLOC_ZERO(ctx, &all.parts, plan->design->n_groups * all.n_folds * all.part_size));
    HR_TRY(find_moments(&all));
    scale_lanes(&all, plan, factors, offsets);
done:
    hr_free(ctx, all.parts);
    hr_free(ctx, all.origin);
    return status;
}
