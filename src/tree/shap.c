/* The SHAP values of an ensemble: plans of some trees each go to a worker, which adds their terms
 * in fixed point. */
#include "tree/shap.h"

#include <math.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "tree/ask.h"
#include "tree/ensemble.h"

typedef struct tally {
    hr_shap_output output;
    double base; /* The sum of the trees' means, in the output's units. */
} tally;

typedef struct job {
    const hr_ensemble *trees;
    hr_worker worker;
    hr_shap_planner planner;
    hr_shap_query query;
    tally *tallies; /* For each output. */
} job;

static bool has_two_classes(const hr_ensemble *trees, int64_t output) {
    return trees->n_classes > 0 &&
           trees->class_starts[output + 1] - trees->class_starts[output] == 2;
}

int64_t hr_shap_count_outputs(const hr_ensemble *trees) {
    int64_t n = hr_ensemble_width(trees);
    for (int64_t o = 0; o < trees->n_outputs; o++) n -= has_two_classes(trees, o);
    return n;
}

/* The sum over the trees of their largest leaf, times 2^-SHRINK so that it cannot overflow. */
enum { SHRINK = 32 };
static double leaf_bound(const hr_ensemble *trees, int64_t sum) {
    if (trees->n_classes > 0) return ldexp((double)trees->n_trees, -SHRINK);
    const bool turns = trees->take_turns;
    double bound = 0.0;
    for (int64_t t = turns ? sum : 0; t < trees->n_trees; t += turns ? trees->n_outputs : 1) {
        const hr_tree tree = hr_ensemble_tree(trees, t);
        double most = 0.0;
        for (int64_t v = turns ? 0 : sum; v < tree.n_values; v += turns ? 1 : trees->n_outputs)
            most = fmax(most, fabs(tree.values[v]));
        bound += ldexp(most, -SHRINK);
    }
    return bound;
}

/* No term and no SHAP value is above twice that sum, so these units keep them below 2^62. */
static hr_shap_output output_for(const hr_ensemble *trees, int64_t number, int64_t sum) {
    return (hr_shap_output){number, sum,
                            ilogb(fmax(leaf_bound(trees, sum), DBL_MIN)) + SHRINK - 60};
}

static void list_outputs(const hr_ensemble *trees, tally *tallies) {
    const bool classes = trees->n_classes > 0;
    int64_t n = 0;
    for (int64_t o = 0; o < trees->n_outputs; o++) {
        const int64_t first = classes ? trees->class_starts[o] + has_two_classes(trees, o) : o;
        const int64_t last = classes ? trees->class_starts[o + 1] : o + 1;
        for (int64_t sum = first; sum < last; sum++, n++)
            tallies[n] = (tally){.output = output_for(trees, n, sum)};
    }
}

static hr_cost cost_of(const hr_ensemble *trees, hr_players players, int64_t n_rows) {
    /* Seconds for a row at a split and a point, and to copy a byte; a GPU's gain over one thread,
     * and its time for the smallest job and for a split of one tree. */
    const double point = 8e-10, copy = 5e-11, gpu_gain = 100.0, gpu_least = 5e-4, gpu_split = 3e-6;
    const double serial = 1e-3;
    const double n_outputs = (double)hr_shap_count_outputs(trees);
    const double depth = hr_ensemble_depth(trees);
    const double n_repeats =
        trees->take_turns ? 1.0 : (trees->n_classes > 0 ? fmin(n_outputs, 3.0) : n_outputs);
    const double n_steps = (double)trees->starts[trees->n_trees].split * n_repeats;
    const double walking =
        (double)n_rows * n_steps * (2.0 + 0.5 * fmin(depth, (double)players.n)) * point;
    const double n_bytes = (double)n_rows * n_outputs * (double)players.n * 2 * sizeof(double) +
                           n_steps * sizeof(hr_shap_step);
    const double longest = (double)hr_ensemble_most_splits(trees) * gpu_split;
    return (hr_cost){walking, gpu_least + n_bytes * copy + fmax(longest, walking / gpu_gain),
                     serial};
}

/* Runs and empties the plan, which is of the trees from `first` to about `last`. */
static hr_status run_plan(hr_context *ctx, job *j, int64_t first, int64_t last) {
    if (j->planner.plan.n_passes == 0) return HR_OK;
    const double n_trees = (double)j->trees->n_trees;
    hr_set_progress_part(ctx, (double)first / n_trees, (double)last / n_trees);
    const hr_status status = j->worker.backend->tree->shap(&j->worker, &j->query);
    hr_set_progress_part(ctx, 0.0, 1.0);
    hr_shap_plan_empty(&j->planner);
    return status;
}

static hr_status add_trees(hr_context *ctx, job *j) {
    const hr_ensemble *trees = j->trees;
    const int64_t n_outputs = j->planner.plan.n_outputs;
    int64_t first_planned = 0;
    for (int64_t t = 0; t < trees->n_trees; t++) {
        const int64_t first = trees->take_turns ? t % n_outputs : 0;
        for (int64_t o = first; o < (trees->take_turns ? first + 1 : n_outputs); o++) {
            HR_CHECK(hr_poll(ctx));
            if (!hr_shap_plan_has_room(&j->planner, t)) {
                HR_CHECK(run_plan(ctx, j, first_planned, t));
                first_planned = t;
            }
            j->tallies[o].base += hr_shap_plan_add(&j->planner, t, j->tallies[o].output);
        }
    }
    return run_plan(ctx, j, first_planned, trees->n_trees);
}

/* Turns the sums into doubles, where they are. */
static void finish(hr_context *ctx, const job *j, const double *offsets, double *out) {
    const hr_shap_plan *plan = &j->planner.plan;
    const int64_t n_runs = j->query.matrix->n_rows * plan->n_outputs;
#pragma omp parallel for num_threads(hr_threads_for(ctx, n_runs * plan->run))
    for (int64_t r = 0; r < n_runs; r++) {
        const tally *of = &j->tallies[r % plan->n_outputs];
        const double unit = ldexp(1.0, of->output.exponent);
        const int64_t last = (r + 1) * plan->run - 1;
        for (int64_t i = r * plan->run; i < last; i++)
            out[i] = (double)(int64_t)j->query.sums[i] / j->trees->divisor * unit;
        out[last] = of->base / j->trees->divisor * unit + (offsets ? offsets[of->output.sum] : 0.0);
    }
}

hr_status hr_trees_shap(hr_context *ctx, const hr_ensemble *trees, hr_players players,
                        const double *offsets, const hr_data *data, double *out) {
    const hr_matrix *m = &data->matrix;
    const int64_t n_outputs = hr_shap_count_outputs(trees);
    job j = {.trees = trees, .query = {&j.planner.plan, trees, m, (hr_shap_sum *)out}};
    HR_CHECK(hr_worker_choose(ctx, m->gpu, cost_of(trees, players, m->n_rows), &j.worker));
    if (m->n_rows == 0) return HR_OK;
    HR_CHECK(hr_trees_check_rows(ctx, data));

    hr_status status = HR_OK;
    HR_TRY(HR_ALLOC(ctx, &j.tallies, n_outputs));
    HR_TRY(hr_shap_planner_open(ctx, trees, players, n_outputs, &j.planner));
    list_outputs(trees, j.tallies);
    memset(out, 0, m->n_rows * n_outputs * (players.n + 1) * sizeof *out);
    HR_TRY(add_trees(ctx, &j));
    finish(ctx, &j, offsets, out);
done:
    hr_shap_planner_clear(ctx, &j.planner);
    hr_free(ctx, j.tallies);
    return status;
}
