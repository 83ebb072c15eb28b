/* The rows that take part in training. */
#include "svm/members.h"

#include "core/context.h"
#include "core/memory.h"
#include "core/random.h"
#include "svm/svm.h"

static void balance_classes(const hr_training *training, const hr_row_split *split, int64_t k,
                            double *weight) {
    const int64_t n_rows = hr_training_count(training->data, split);
    for (int64_t c = 0; c < k; c++) weight[c] = 0.0;
    for (int64_t i = 0; i < n_rows; i++)
        weight[training->row_class[hr_training_row(split, i)]] += 1.0;
    for (int64_t c = 0; c < k; c++) weight[c] = (double)n_rows / ((double)k * weight[c]);
}

static hr_status weigh_classes(hr_context *ctx, const hr_training *training,
                               const hr_row_split *split, hr_members *members) {
    const hr_option_value *option = &training->options->values[HR_SVM_CLASS_WEIGHT];
    HR_CHECK(HR_ALLOC(ctx, &members->class_weight, members->n_classes));
    double *weight = members->class_weight;
    if (!training->classes) weight[0] = weight[1] = 1.0;
    else if (option->word != HR_WEIGHTS_BALANCED)
        return hr_classes_weigh(ctx, training->classes, option, weight);
    else balance_classes(training, split, members->n_classes, weight);
    return HR_OK;
}

static double row_cost(const hr_training *training, const hr_members *members, int64_t row) {
    const hr_svm_type type = hr_svm_type_of(training->options);
    const double weight = hr_row_weight(training->data, row);
    if (type == HR_NU_SVC || type == HR_ONE_CLASS) return weight;
    return training->options->values[HR_SVM_C].number *
           members->class_weight[hr_class_of_row(training, row)] * weight;
}

static hr_status group_by_class(hr_context *ctx, const hr_training *training,
                                const hr_row_split *split, hr_members *members) {
    const int64_t n_rows = hr_training_count(training->data, split);
    HR_CHECK(HR_ALLOC_ZERO(ctx, &members->class_starts, members->n_classes + 2));
    HR_CHECK(HR_ALLOC(ctx, &members->row, n_rows));
    HR_CHECK(HR_ALLOC(ctx, &members->cost, n_rows));

    /* A counting sort. next[c] ends as the start of class c + 1, which is where it is stored. */
    int64_t *next = members->class_starts + 1;
    for (int64_t i = 0; i < n_rows; i++) {
        const int64_t row = hr_training_row(split, i);
        const double cost = row_cost(training, members, row);
        if (!isfinite(cost))
            return hr_fail(ctx, HR_ERR_OPTION, "%s: C times the weights is not finite",
                           hr_data_place(training->data, row).text);
        next[hr_class_of_row(training, row) + 1] += cost > 0.0;
    }
    for (int64_t c = 1; c <= members->n_classes; c++) next[c] += next[c - 1];
    for (int64_t i = 0; i < n_rows; i++) {
        const int64_t row = hr_training_row(split, i);
        const double cost = row_cost(training, members, row);
        if (cost == 0.0) continue;
        const int64_t member = next[hr_class_of_row(training, row)]++;
        members->row[member] = (int32_t)row;
        members->cost[member] = cost;
    }
    return HR_OK;
}

static hr_status check_classes(hr_context *ctx, const hr_classes *classes,
                               const hr_members *members) {
    int64_t n_weighted = 0;
    for (int64_t c = 0; c < members->n_classes; c++) n_weighted += hr_class_size(members, c) > 0;
    if (n_weighted >= (classes ? 2 : 1)) return HR_OK;
    if (!classes) return hr_fail(ctx, HR_ERR_DATA, "no row has a weight above zero");
    return hr_classes_too_few(ctx, classes, n_weighted);
}

hr_status hr_members_new(hr_context *ctx, const hr_training *training, const hr_row_split *split,
                         hr_members *members) {
    *members = (hr_members){.n_classes = training->classes ? training->classes->names.n : 2};
    HR_CHECK(weigh_classes(ctx, training, split, members));
    HR_CHECK(group_by_class(ctx, training, split, members));
    return check_classes(ctx, training->classes, members);
}

hr_status hr_members_deal(hr_context *ctx, hr_members *members, uint64_t seed) {
    HR_CHECK(HR_ALLOC(ctx, &members->fold, members->class_starts[members->n_classes]));
    for (int64_t c = 0; c < members->n_classes; c++) {
        const int64_t first = members->class_starts[c];
        for (int64_t m = first; m < members->class_starts[c + 1]; m++) {
            const int64_t other =
                first + (int64_t)hr_random_below(hr_random(seed, m), m - first + 1);
            if (other != m) members->fold[m] = members->fold[other];
            members->fold[other] = (int8_t)(m % HR_N_FOLDS);
        }
    }
    return HR_OK;
}

void hr_members_clear(hr_context *ctx, hr_members *members) {
    hr_free(ctx, members->fold);
    hr_free(ctx, members->cost);
    hr_free(ctx, members->row);
    hr_free(ctx, members->class_starts);
    hr_free(ctx, members->class_weight);
    *members = (hr_members){0};
}
