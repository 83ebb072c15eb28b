/* What reports say about a model. */
#include "model_report.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"

static double total(const hr_array *array) {
    double sum = 0.0;
    for (int64_t i = 0; i < array->n_values; i++) sum += array_value(array, i);
    return sum;
}

static json_object *sum_of(const hr_array *array) { return report_real(total(array)); }

static json_object *count_of(const hr_array *array) {
    return report_integer(llround(total(array)));
}

static json_object *largest_of(const hr_array *array) {
    double largest = -INFINITY;
    for (int64_t i = 0; i < array->n_values; i++) largest = fmax(largest, array_value(array, i));
    return report_real(largest);
}

static json_object *word_of(const hr_array *array) {
    json_object *words = report_array(array);
    json_object *word = json_object_get(json_object_array_get_idx(words, 0));
    json_object_put(words);
    return word;
}

/* `learner/starts` has a row for each tree, and one more. */
static json_object *trees_of(const hr_array *starts) {
    return report_integer(starts->shape[0] - 1);
}

static json_object *length_of(const hr_array *array) { return report_integer(array->shape[0]); }

/* Each is reported for the models that have its array, and one about classes only if they have
 * some. */
static const struct fact {
    const char *key, *array;
    json_object *(*summarise)(const hr_array *array);
} facts[] = {
    {"imported_from", "report/imported_from", word_of},
    {"task", "transform/task", word_of},
    {"task_reason", "report/task_reason", word_of},
    {"n_rows", "report/n_rows", count_of},
    {"n_cols", "transform/n_cols", count_of},
    {"n_outputs", "transform/n_outputs", count_of},
    {"classes", "transform/class_names", report_array},
    {"class_starts", "transform/class_starts", report_array},
    {"loss", "learner/loss", word_of},
    {"multi_class", "learner/multi_class", word_of},
    {"alpha", "report/alpha", report_array},
    {"n_members", "learner/n_members", count_of},
    {"n_trees", "learner/starts", trees_of},
    {"n_nodes", "learner/covers", length_of},
    {"max_features", "report/max_features", count_of},
    {"oob_score", "report/oob_score", report_array},
    {"kernel", "learner/kernel", word_of},
    {"gamma", "learner/gamma", report_array},
    {"n_support", "learner/n_support", count_of},
    {"n_support_per_class", "learner/n_support", report_array},
    {"objective", "report/objective", sum_of},
    {"gap", "report/gap", largest_of},
    {"n_iter", "report/n_iter", count_of},
    {"n_passes", "report/n_passes", count_of},
    {"stop_reason", "report/stop_reason", word_of},
    {"learning_rate", "report/learning_rate", report_array},
    {"n_held_out", "report/n_held_out", count_of},
    {"held_out_loss", "report/held_out_loss", report_array},
    {"learning_curve", "report/learning_curve", report_array},
    {"solver", "report/solver", word_of},
    {"precision", "learner/precision", word_of},
    {"precision", "report/precision", word_of},
    {"layout", "report/layout", word_of},
    {"layout_bytes", "report/layout_bytes", count_of},
    {"noise_scale", "calibration/noise_scale", report_array},
    {"workers", "run/workers", report_array},
    {"trees_per_worker", "run/trees_per_worker", report_array},
    {"exchanges", "run/exchanges", report_array},
    {"bytes_exchanged", "run/bytes_exchanged", report_array},
};

void report_model(json_object *report, const hr_model *model) {
    report_set(report, "learner", report_text(hr_model_learner(model)));
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        const hr_array *array = hr_arrays_find(hr_model_arrays(model), facts[i].array);
        const bool applies = hr_model_n_classes(model) > 0 || !strstr(facts[i].key, "_class");
        if (array && applies) report_set(report, facts[i].key, facts[i].summarise(array));
    }
}

/* A share stays text, since a reader of JSON may not tell 1.0 from the count 1. */
json_object *report_option_value(const hr_option_info *option, const char *text) {
    if (option->type == HR_OPT_BOOL && strcmp(text, "auto") != 0)
        return report_boolean(strcmp(text, "true") == 0);
    char *end = NULL;
    if (option->type == HR_OPT_INT || option->type == HR_OPT_AMOUNT) {
        const int64_t integer = strtoll(text, &end, 10);
        if (*end == '\0') return report_integer(integer);
    } else if (option->type == HR_OPT_REAL) {
        const double real = strtod(text, &end);
        if (*end == '\0' && isfinite(real)) return report_real(real);
    }
    return report_text(text);
}

static bool is_kept(const hr_option_info *option) {
    return !(option->flags & HR_OPTION_UNSAVED) && option->type != HR_OPT_CALLBACK &&
           option->type != HR_OPT_MODEL && option->type != HR_OPT_DATA;
}

void report_model_options(json_object *report, const hr_model *model) {
    json_object *options = report_object();
    const hr_option_info *option = NULL;
    for (int64_t i = 0; (option = hr_option_describe(hr_model_learner(model), i)); i++) {
        if (!is_kept(option)) continue;
        const char *text = hr_options_get(hr_model_options(model), option->name);
        report_set(options, option->name, report_option_value(option, text));
    }
    report_set(report, "options", options);
}
