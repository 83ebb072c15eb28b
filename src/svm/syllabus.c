/* Sorting the candidates of a search by what they have in common. */
#include "svm/syllabus.h"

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

hr_status hr_syllabus_new(hr_context *ctx, const hr_trials *trials, hr_syllabus *syllabus) {
    *syllabus = (hr_syllabus){.trials = trials};
    HR_CHECK(HR_ALLOC(ctx, &syllabus->candidates, trials->n_candidates));
    for (int64_t c = 0; c < trials->n_candidates; c++)
        if (suits_a_batch(trials->candidates[c]))
            syllabus->candidates[syllabus->n_candidates++] = c;
    qsort_r(syllabus->candidates, syllabus->n_candidates, sizeof *syllabus->candidates,
            compare_candidates, (void *)trials->candidates);
    return HR_OK;
}

bool hr_syllabus_calibrates(const hr_syllabus *syllabus, int64_t position) {
    const hr_trials *trials = syllabus->trials;
    return trials->wants_probabilities && trials->task != HR_TASK_REGRESS &&
           hr_syllabus_at(syllabus, position)->values[HR_SVM_PROBABILITY].number != 0.0;
}

static bool goes_on(const hr_syllabus *syllabus, int64_t next, reach deepest) {
    return next < syllabus->n_candidates &&
           compare_options(hr_syllabus_at(syllabus, next - 1), hr_syllabus_at(syllabus, next),
                           deepest) == 0;
}

int64_t hr_cohort_end(const hr_syllabus *syllabus, int64_t first) {
    int64_t end = first + 1;
    while (goes_on(syllabus, end, ALL)) end++;
    return end;
}

static double cost_at(const hr_syllabus *syllabus, int64_t position) {
    return hr_syllabus_at(syllabus, position)->values[HR_SVM_C].number;
}

/* Two forms have no C, and fitting probabilities uses up the gradient. */
int64_t hr_ladder_end(const hr_syllabus *syllabus, int64_t first) {
    const hr_svm_type type = hr_svm_type_of(hr_syllabus_at(syllabus, first));
    int64_t end = first + 1;
    if (type == HR_NU_SVC || type == HR_ONE_CLASS || hr_syllabus_calibrates(syllabus, first))
        return end;
    while (goes_on(syllabus, end, KERNEL) &&
           cost_at(syllabus, end) <= LONGEST_STEP * cost_at(syllabus, end - 1))
        end++;
    return end;
}
