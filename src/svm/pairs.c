/* C-SVC, one against one, as a batch of dual problems. */
#include "svm/pairs.h"

#include "core/context.h"
#include "core/memory.h"
#include "svm/svm.h"

/* LIBSVM's limit on steps, where the user sets none. */
enum { MIN_STEP_LIMIT = 10000000, STEP_LIMIT_PER_VARIABLE = 100 };

static void balance_classes(const hr_training *training, int64_t k, double *weight) {
    const int64_t n_rows = training->data->matrix.n_rows;
    for (int64_t c = 0; c < k; c++) weight[c] = 0.0;
    for (int64_t row = 0; row < n_rows; row++) weight[training->row_class[row]] += 1.0;
    for (int64_t c = 0; c < k; c++) weight[c] = (double)n_rows / ((double)k * weight[c]);
}

/* As in scikit-learn, a weight for a label that is absent (from this fold, say) is let pass when
 * every class has a weight of its own; otherwise it is likely a misspelling. */
static hr_status weigh_by_label(hr_context *ctx, const hr_classes *classes,
                                const hr_option_value *map, double *weight) {
    const char *unknown = NULL;
    for (int64_t c = 0; c < classes->names.n; c++) weight[c] = NAN;
    for (int64_t i = 0; i < map->n_numbers; i++) {
        const char *label = hr_strings_at(&map->labels, i);
        const int32_t c = hr_classes_index(classes, label);
        if (c == HR_NO_CLASS) unknown = label;
        else if (isnan(weight[c])) weight[c] = map->numbers[i];
        else return hr_fail(ctx, HR_ERR_OPTION, "class_weight names the label '%s' twice", label);
    }
    for (int64_t c = 0; c < classes->names.n; c++) {
        if (!isnan(weight[c])) continue;
        if (unknown)
            return hr_fail(ctx, HR_ERR_OPTION,
                           "class_weight names the label '%s', which no row has", unknown);
        weight[c] = 1.0;
    }
    return HR_OK;
}

static double row_cost(const hr_training *training, const hr_pairs *pairs, int64_t row) {
    const double *weights = training->data->weights;
    return training->options->values[HR_SVM_C].number *
           pairs->class_weight[training->row_class[row]] * (weights ? weights[row] : 1.0);
}

static hr_status group_members(hr_context *ctx, const hr_training *training, hr_pairs *pairs) {
    const int64_t n_rows = training->data->matrix.n_rows;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &pairs->class_starts, pairs->n_classes + 2));
    HR_CHECK(HR_ALLOC(ctx, &pairs->member_row, n_rows));
    HR_CHECK(HR_ALLOC(ctx, &pairs->member_cost, n_rows));

    /* A counting sort. next[c] ends as the start of class c + 1, which is where it is stored. */
    int64_t *next = pairs->class_starts + 1;
    for (int64_t row = 0; row < n_rows; row++) {
        const double cost = row_cost(training, pairs, row);
        if (!isfinite(cost))
            return hr_fail(ctx, HR_ERR_OPTION, "%s: C times the weights is not finite",
                           hr_data_place(training->data, row).text);
        next[training->row_class[row] + 1] += cost > 0.0;
    }
    for (int64_t c = 1; c <= pairs->n_classes; c++) next[c] += next[c - 1];
    for (int64_t row = 0; row < n_rows; row++) {
        const double cost = row_cost(training, pairs, row);
        if (cost == 0.0) continue;
        const int64_t member = next[training->row_class[row]]++;
        pairs->member_row[member] = (int32_t)row;
        pairs->member_cost[member] = cost;
    }
    return HR_OK;
}

static hr_status check_classes(hr_context *ctx, const hr_classes *classes, const hr_pairs *pairs) {
    if (pairs->n_classes == 1)
        return hr_fail(ctx, HR_ERR_DATA,
                       "classification needs 2 classes, but there is 1 class: only %s was found",
                       hr_strings_at(&classes->names, 0));
    int64_t n_weighted = 0;
    for (int64_t c = 0; c < pairs->n_classes; c++) n_weighted += hr_pairs_class_size(pairs, c) > 0;
    if (n_weighted >= 2) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA,
                   "classification needs 2 classes, but the weights leave %" PRId64
                   " class%s with a weight above zero",
                   n_weighted, n_weighted == 1 ? "" : "es");
}

static hr_status list_problems(hr_context *ctx, const hr_options *options, hr_pairs *pairs) {
    hr_dual_batch *batch = &pairs->batch;
    hr_dual_problem *problems = NULL;
    batch->n_problems = hr_pair_count(pairs->n_classes);
    HR_CHECK(HR_ALLOC(ctx, &batch->states, batch->n_problems));
    HR_CHECK(HR_ALLOC(ctx, &problems, batch->n_problems));
    batch->problems = problems;

    const int64_t max_iter = (int64_t)options->values[HR_SVM_MAX_ITER].number;
    for (int64_t i = 0, pair = 0; i < pairs->n_classes; i++) {
        for (int64_t j = i + 1; j < pairs->n_classes; j++, pair++) {
            const int64_t n = hr_pairs_class_size(pairs, i) + hr_pairs_class_size(pairs, j);
            const int64_t limit = hr_max(MIN_STEP_LIMIT, STEP_LIMIT_PER_VARIABLE * n);
            problems[pair] = (hr_dual_problem){.first = batch->n_variables, .n = n};
            batch->states[pair] = (hr_dual_state){.tol = options->values[HR_SVM_TOL].number,
                                                  .max_steps = max_iter < 0 ? limit : max_iter};
            batch->n_variables += n;
        }
    }
    return HR_OK;
}

static hr_status set_variables(hr_context *ctx, hr_pairs *pairs) {
    hr_dual_batch *batch = &pairs->batch;
    int32_t *row = NULL;
    double *bound = NULL;
    HR_CHECK(HR_ALLOC(ctx, &row, batch->n_variables));
    batch->row = row;
    HR_CHECK(HR_ALLOC(ctx, &bound, batch->n_variables));
    batch->bound = bound;
    HR_CHECK(HR_ALLOC(ctx, &batch->beta, batch->n_variables));
    HR_CHECK(HR_ALLOC(ctx, &batch->f, batch->n_variables));

#pragma omp parallel for num_threads(hr_threads_for(ctx, batch->n_variables))
    for (int64_t c = 0; c < pairs->n_classes; c++) {
        for (int64_t other = 0; other < pairs->n_classes; other++) {
            if (other == c) continue;
            int64_t v = hr_pairs_first_variable(pairs, c, other);
            for (int64_t m = pairs->class_starts[c]; m < pairs->class_starts[c + 1]; m++, v++) {
                row[v] = pairs->member_row[m];
                bound[v] = c < other ? pairs->member_cost[m] : -pairs->member_cost[m];
                batch->beta[v] = 0.0;
                batch->f[v] = hr_pairs_linear(bound[v]);
            }
        }
    }
    return HR_OK;
}

hr_status hr_pairs_new(hr_context *ctx, const hr_training *training, hr_pairs *pairs) {
    const hr_option_value *values = training->options->values;
    const int64_t k = training->classes->names.n;
    *pairs = (hr_pairs){
        .n_classes = k,
        .batch = {.deadline = hr_deadline(ctx),
                  .shrinking = values[HR_SVM_SHRINKING].number != 0.0,
                  .cache_bytes = (int64_t)ldexp(values[HR_SVM_CACHE_SIZE].number, 20)},
    };
    HR_CHECK(HR_ALLOC(ctx, &pairs->class_weight, k));
    const hr_option_value *class_weight = &values[HR_SVM_CLASS_WEIGHT];
    if (class_weight->word == HR_WEIGHTS_BALANCED)
        balance_classes(training, k, pairs->class_weight);
    else HR_CHECK(weigh_by_label(ctx, training->classes, class_weight, pairs->class_weight));
    HR_CHECK(group_members(ctx, training, pairs));
    HR_CHECK(check_classes(ctx, training->classes, pairs));
    HR_CHECK(list_problems(ctx, training->options, pairs));
    return set_variables(ctx, pairs);
}

void hr_pairs_clear(hr_context *ctx, hr_pairs *pairs) {
    hr_free(ctx, pairs->batch.f);
    hr_free(ctx, pairs->batch.beta);
    hr_free(ctx, (void *)pairs->batch.bound);
    hr_free(ctx, (void *)pairs->batch.row);
    hr_free(ctx, (void *)pairs->batch.problems);
    hr_free(ctx, pairs->batch.states);
    hr_free(ctx, pairs->member_cost);
    hr_free(ctx, pairs->member_row);
    hr_free(ctx, pairs->class_starts);
    hr_free(ctx, pairs->class_weight);
    *pairs = (hr_pairs){0};
}
