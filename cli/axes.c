/* The learner's flags on a command line of `tune`, as the axes of a grid. */
#include "axes.h"

#include <stdlib.h>
#include <string.h>

#include "model_report.h"
#include "process.h"

typedef struct axis {
    char **values;
    int64_t n_values;
} axis;

/* Files are not searched over, and the seed is also that of the folds. */
static bool can_vary(const hr_option_info *option) {
    return option->type != HR_OPT_MODEL && option->type != HR_OPT_DATA &&
           strcmp(option->name, "seed") != 0;
}

static bool value_holds_commas(const hr_option_info *option) {
    return option->type == HR_OPT_ARRAY || option->type == HR_OPT_MAP ||
           option->type == HR_OPT_TEXT;
}

static void extend(axis *a, const setting *set) {
    const char *separators = value_holds_commas(set->option) ? "" : ",";
    for (const char *item = set->value;; item++) {
        if (item > set->value) item += strspn(item, " ");
        const size_t length = strcspn(item, separators);
        a->values = need(reallocarray(a->values, a->n_values + 1, sizeof *a->values));
        a->values[a->n_values++] = need(strndup(item, length));
        item += length;
        if (*item == '\0') return;
    }
}

/* Each value is tried on `options`, so that a bad one is refused before any data is read. */
static void add_axis(const session *s, hr_search *search, const hr_option_info *option,
                     hr_options *options, json_object *pinned) {
    const arguments *args = s->args;
    axis a = {0};
    for (const setting *set = args->settings; set < args->settings + args->n_settings; set++) {
        if (set->option != option) continue;
        if (can_vary(option)) extend(&a, set);
        else session_set_option(s, options, set);
    }
    if (a.n_values == 0) return;
    for (int64_t i = a.n_values - 1; i >= 0; i--)
        check(s, hr_options_set(s->ctx, options, option->name, a.values[i]));
    const char *const *values = (const char *const *)a.values;
    check(s, hr_search_vary(s->ctx, search, option->name, values, a.n_values));
    if (a.n_values == 1)
        report_set(pinned, option->name,
                   report_option_value(option, hr_options_get(options, option->name)));
    for (int64_t i = 0; i < a.n_values; i++) free(a.values[i]);
    free(a.values);
}

hr_options *axes_add(const session *s, hr_search *search, json_object *pinned) {
    const arguments *args = s->args;
    hr_options *options = NULL;
    check(s, hr_options_new(s->ctx, args->learner, &options));
    for (const setting *set = args->settings; set < args->settings + args->n_settings; set++) {
        const setting *first = args->settings;
        while (first->option != set->option) first++;
        if (set->owner == OWNER_LEARNER && set == first)
            add_axis(s, search, set->option, options, pinned);
    }
    return options;
}
