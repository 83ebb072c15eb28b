/* The task that a target suggests, where the options leave it open. */
#include "model/infer.h"

#include <math.h>

#include "core/memory.h"
#include "core/ranks.h"

bool hr_target_is_continuous(const hr_data *data) {
    const double *numbers = data->target.numbers;
    for (int64_t i = 0; numbers && i < data->matrix.n_rows * data->target.n_targets; i++) {
        if (!isfinite(numbers[i])) return false;
        if (numbers[i] != trunc(numbers[i])) return true;
    }
    return false;
}

enum { MOST_INFERRED_CLASSES = 50 };

/* The distinct numbers of the target, counted no further than one past the most. */
static int64_t count_distinct(const double *numbers, int64_t n) {
    double seen[MOST_INFERRED_CLASSES + 1];
    int64_t n_seen = 0;
    for (int64_t i = 0; i < n && n_seen <= MOST_INFERRED_CLASSES; i++) {
        int64_t at = 0;
        while (at < n_seen && seen[at] != numbers[i]) at++;
        if (at == n_seen) seen[n_seen++] = numbers[i];
    }
    return n_seen;
}

hr_task_kind hr_target_infer_task(const hr_data *data, bool any_classes, const char **reason) {
    *reason = "the target is text";
    if (!data->target.numbers) return HR_TASK_CLASSIFY;
    *reason = "the target has fractions";
    if (hr_target_is_continuous(data)) return HR_TASK_REGRESS;
    *reason = "the target is whole numbers";
    if (any_classes) return HR_TASK_CLASSIFY;
    const int64_t n = data->matrix.n_rows * data->target.n_targets;
    const int64_t n_distinct = count_distinct(data->target.numbers, n);
    *reason = "the target has more than 50 distinct values";
    if (n_distinct > MOST_INFERRED_CLASSES) return HR_TASK_REGRESS;
    *reason = "the target's values seldom recur";
    if (n_distinct > 2 && 2 * n_distinct > n) return HR_TASK_REGRESS;
    *reason = "the target is a few whole numbers";
    return HR_TASK_CLASSIFY;
}

/* Beyond the first few, which are enough for any values to recur, only new ones tell more: until
 * they are too many, and then only a fraction. */
hr_status hr_target_abridge(hr_context *ctx, const hr_data *part, hr_data *abridged) {
    enum { N_FIRST = 2 * MOST_INFERRED_CLASSES, MOST = N_FIRST + MOST_INFERRED_CLASSES + 1 };
    const double *numbers = part->target.numbers;
    *abridged = (hr_data){.target.n_targets = 1, .table.is_date = part->table.is_date};
    bool any_text = !numbers;
    HR_CHECK(hr_ranks_any(ctx, &any_text));
    if (any_text || !numbers) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &abridged->target.numbers, MOST + 1));
    double *kept = abridged->target.numbers;
    int64_t n = 0;
    for (int64_t i = 0; i < part->matrix.n_rows * part->target.n_targets && n <= MOST; i++) {
        int64_t at = 0;
        while (n >= N_FIRST && n < MOST && at < n && kept[at] != numbers[i]) at++;
        if (n < N_FIRST || (n < MOST ? at == n : numbers[i] != trunc(numbers[i])))
            kept[n++] = numbers[i];
    }
    abridged->matrix.n_rows = n;
    return HR_GATHER(ctx, &abridged->target.numbers, &abridged->matrix.n_rows);
}
