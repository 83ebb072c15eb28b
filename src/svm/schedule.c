/* Sorting the candidates of a search by what they have in common. */
#include "svm/schedule.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"

/* The narrowest set of candidates within which an option may vary. Unlisted ones part cohorts. */
typedef enum reach { ALL, COHORT, KERNEL, LADDER } reach;

static const reach reaches[HR_SVM_N_OPTIONS] = {
    [HR_SVM_GAMMA] = COHORT, [HR_SVM_DEGREE] = COHORT,  [HR_SVM_COEF0] = COHORT,
    [HR_SVM_NU] = KERNEL,    [HR_SVM_EPSILON] = KERNEL, [HR_SVM_CLASS_WEIGHT] = KERNEL,
    [HR_SVM_C] = LADDER};

/* A solution for a C that is so many times smaller is no better a start than zeros. */
static const double LONGEST_STEP = 1024.0;

static int compare_values(const hr_option_value *a, const hr_option_value *b) {
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    return strcmp(a->text, b->text);
}

/* Orders candidates by their options of a reach up to `deepest`. */
static int compare_options(const hr_options *a, const hr_options *b, reach deepest) {
    for (reach level = ALL; level <= deepest; level++) {
        for (int i = 0; i < HR_SVM_N_OPTIONS; i++) {
            const int order =
                reaches[i] == level ? compare_values(&a->values[i], &b->values[i]) : 0;
            if (order != 0) return order;
        }
    }
    return 0;
}

static int compare_candidates(const void *left, const void *right, void *candidates) {
    const hr_options *const *all = candidates;
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    const int order = compare_options(all[a], all[b], LADDER);
    return order != 0 ? order : (a > b) - (a < b);
}

/* What a fit has reached at max_iter depends on its path. */
static bool suits_a_batch(const hr_options *options) {
    return options->values[HR_SVM_MAX_ITER].number < 0;
}

hr_status hr_schedule_new(hr_context *ctx, const hr_trials *trials, hr_schedule *schedule) {
    *schedule = (hr_schedule){.trials = trials};
    HR_CHECK(HR_ALLOC(ctx, &schedule->candidates, trials->n_candidates));
    for (int64_t c = 0; c < trials->n_candidates; c++)
        if (suits_a_batch(trials->candidates[c]))
            schedule->candidates[schedule->n_candidates++] = c;
    qsort_r(schedule->candidates, schedule->n_candidates, sizeof *schedule->candidates,
            compare_candidates, (void *)trials->candidates);
    return HR_OK;
}

bool hr_schedule_calibrates(const hr_schedule *schedule, int64_t position) {
    const hr_trials *trials = schedule->trials;
    return trials->wants_probabilities && trials->task != HR_TASK_REGRESS &&
           hr_schedule_at(schedule, position)->values[HR_SVM_PROBABILITY].number != 0.0;
}

static bool goes_on(const hr_schedule *schedule, int64_t next, reach deepest) {
    return next < schedule->n_candidates &&
           compare_options(hr_schedule_at(schedule, next - 1), hr_schedule_at(schedule, next),
                           deepest) == 0;
}

int64_t hr_cohort_end(const hr_schedule *schedule, int64_t first) {
    int64_t end = first + 1;
    while (goes_on(schedule, end, ALL)) end++;
    return end;
}

static double cost_at(const hr_schedule *schedule, int64_t position) {
    return hr_schedule_at(schedule, position)->values[HR_SVM_C].number;
}

/* Two forms have no C, and fitting probabilities uses up the gradient. */
int64_t hr_ladder_end(const hr_schedule *schedule, int64_t first) {
    const hr_svm_type type = hr_svm_type_of(hr_schedule_at(schedule, first));
    int64_t end = first + 1;
    if (type == HR_NU_SVC || type == HR_ONE_CLASS || hr_schedule_calibrates(schedule, first))
        return end;
    while (goes_on(schedule, end, KERNEL) &&
           cost_at(schedule, end) <= LONGEST_STEP * cost_at(schedule, end - 1))
        end++;
    return end;
}
