/* The candidates of a search. */
#include "select/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "model/model.h"
#include "select/defaults.h"

enum { MOST_CANDIDATES = 100000 };

/* Whether one of the first `n` axes is of this option. Its name and its alias give one pointer. */
static bool has_axis(const hr_axes *axes, int64_t n, const hr_options *options, const char *name) {
    for (int64_t a = 0; a < n; a++)
        if (hr_options_get(options, axes->items[a].name) == hr_options_get(options, name))
            return true;
    return false;
}

hr_status hr_grid_first(hr_context *ctx, const hr_axes *axes, const hr_options *options,
                        hr_options **first) {
    HR_CHECK(hr_options_copy(ctx, options, first));
    for (int64_t a = 0; a < axes->n; a++) {
        const hr_axis *axis = &axes->items[a];
        HR_CHECK(hr_options_set(ctx, *first, axis->name, hr_strings_at(&axis->values, 0)));
        if (has_axis(axes, a, options, axis->name))
            return hr_fail(ctx, HR_ERR_OPTION, "the search has two axes of %s", axis->name);
    }
    return HR_OK;
}

static int64_t count_points(const hr_axes *axes) {
    int64_t n = 1;
    for (int64_t a = 0; a < axes->n; a++) n = hr_product(n, axes->items[a].values.n);
    return n;
}

static hr_status list_points(hr_context *ctx, const hr_axes *axes, const hr_options *first,
                             hr_candidates *candidates, hr_strings *varied) {
    const int64_t n = count_points(axes);
    if (n > MOST_CANDIDATES)
        return hr_fail(ctx, HR_ERR_OPTION, "the grid has %" PRId64 " points, and can have %d", n,
                       MOST_CANDIDATES);
    for (int64_t point = 0; point < n; point++) {
        HR_CHECK(hr_candidates_add(ctx, candidates, first));
        for (int64_t a = axes->n - 1, rest = point; a >= 0; a--) {
            const hr_strings *values = &axes->items[a].values;
            HR_CHECK(hr_options_set(ctx, candidates->items[point], axes->items[a].name,
                                    hr_strings_at(values, rest % values->n)));
            rest /= values->n;
        }
    }
    for (int64_t a = 0; a < axes->n; a++) {
        int64_t row = 0;
        HR_CHECK(hr_options_find(ctx, first, axes->items[a].name, &row));
        if (axes->items[a].values.n > 1)
            HR_CHECK(hr_strings_add(ctx, varied, first->table->rows[row].info.name));
    }
    return HR_OK;
}

static hr_status find_defaults(hr_context *ctx, const hr_axes *pinned, const hr_problem *problem,
                               const hr_options *first, hr_axes *open) {
    hr_status status = HR_OK;
    hr_axes all = {0};
    HR_TRY(hr_default_axes(ctx, problem, first, &all));
    HR_TRY(HR_ALLOC(ctx, &open->items, all.n));
    for (int64_t a = 0; a < all.n; a++) {
        if (has_axis(pinned, pinned->n, first, all.items[a].name)) continue;
        open->items[open->n++] = all.items[a];
        all.items[a] = (hr_axis){0};
    }
done:
    hr_axes_clear(&all);
    return status;
}

static hr_status list_given(hr_context *ctx, const hr_candidates *given, hr_candidates *candidates,
                            hr_strings *varied) {
    const hr_options *first = given->items[0];
    for (int64_t c = 0; c < given->n; c++)
        HR_CHECK(hr_candidates_add(ctx, candidates, given->items[c]));
    for (int64_t row = 0; row < first->table->n_rows; row++) {
        bool differs = false;
        for (int64_t c = 1; c < given->n; c++)
            differs |= strcmp(given->items[c]->values[row].text, first->values[row].text) != 0;
        if (differs) HR_CHECK(hr_strings_add(ctx, varied, first->table->rows[row].info.name));
    }
    return HR_OK;
}

hr_status hr_grid_list(hr_context *ctx, const hr_search *search, const hr_problem *problem,
                       const hr_options *first, hr_axes *defaults, hr_candidates *candidates,
                       hr_strings *varied) {
    if (search->candidates.n > 0) {
        HR_CHECK(list_given(ctx, &search->candidates, candidates, varied));
    } else if (count_points(&search->axes) > 1) {
        HR_CHECK(list_points(ctx, &search->axes, first, candidates, varied));
    } else {
        HR_CHECK(find_defaults(ctx, &search->axes, problem, first, defaults));
        HR_CHECK(list_points(ctx, defaults, first, candidates, varied));
    }

    for (int64_t c = 1; c < candidates->n; c++) {
        const hr_task_kind task = hr_task_of(problem->learner, candidates->items[c], problem->data);
        if (task != problem->task)
            return hr_fail(ctx, HR_ERR_OPTION,
                           "candidates must share a task, but the first is to %s and another to %s",
                           hr_task_name(problem->task), hr_task_name(task));
    }
    return HR_OK;
}

/* The options that make training slower as they rise, the weightiest first, and what a word in
 * place of a number counts as. */
static const struct {
    const char *name;
    double as_word;
} costs[] = {{"C", 0},           {"gamma", 0},        {"degree", 0},
             {"budget", 0},      {"n_estimators", 0}, {"max_depth", INFINITY},
             {"max_features", 0}};

/* In half steps along the axes. */
static int64_t distance_from_centre(const hr_axes *axes, int64_t point) {
    int64_t distance = 0;
    for (int64_t a = axes->n - 1; a >= 0; a--) {
        const int64_t n = axes->items[a].values.n;
        distance += llabs(2 * (point % n) - (n - 1));
        point /= n;
    }
    return distance;
}

typedef struct priced {
    int64_t distance;
    double costs[HR_COUNT_OF(costs)];
    int64_t candidate;
} priced;

static int by_turn(const void *a, const void *b) {
    const priced *x = a, *y = b;
    if (x->distance != y->distance) return x->distance < y->distance ? -1 : 1;
    for (int64_t i = 0; i < HR_COUNT_OF(costs); i++)
        if (x->costs[i] != y->costs[i]) return x->costs[i] < y->costs[i] ? -1 : 1;
    return (x->candidate > y->candidate) - (x->candidate < y->candidate);
}

hr_status hr_grid_order(hr_context *ctx, const hr_candidates *candidates, const hr_axes *centred,
                        int64_t *order) {
    priced *list = NULL;
    HR_CHECK(HR_ALLOC(ctx, &list, candidates->n));
    for (int64_t c = 0; c < candidates->n; c++) {
        list[c].candidate = c;
        list[c].distance = centred ? distance_from_centre(centred, c) : 0;
        for (int64_t i = 0; i < HR_COUNT_OF(costs); i++) {
            const char *text = hr_options_get(candidates->items[c], costs[i].name);
            if (!text || !hr_parse_real(text, &list[c].costs[i]))
                list[c].costs[i] = costs[i].as_word;
        }
    }
    qsort(list, candidates->n, sizeof *list, by_turn);
    for (int64_t c = 0; c < candidates->n; c++) order[c] = list[c].candidate;
    hr_free(ctx, list);
    return HR_OK;
}
