/* What the three trainers share. */
#include "training.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "files.h"

static const char cannot_save[] = "can't save model to file";

static void add_weight(training *t, words *w, const char *spelt) {
    char *end = NULL;
    const double label = *spelt ? strtod(spelt, &end) : 0.0;
    if ((end && *end) || !(label >= INT_MIN && label <= INT_MAX)) {
        tell("expected a label after -w, not '%s'", spelt);
        quit_with_usage();
    }
    const double factor = words_real(w);
    if (factor < 0.0) quit("ERROR: the weight after -w%s is negative", spelt);
    t->weights = need(reallocarray(t->weights, t->n_weights + 1, sizeof *t->weights));
    t->weights[t->n_weights++] = (class_weight){(int)label, factor};
}

bool training_flag(training *t, words *w, const char *flag) {
    if (*flag == 'q') be_quiet();
    else if (*flag == 'v') t->n_folds = words_n_folds(w);
    else if (*flag == 'w') add_weight(t, w, flag + 1);
    else return false;
    return true;
}

void training_start(training *t, words *w, const char *learner, int64_t min_index) {
    t->data_path = words_text(w);
    t->model_path = *w->next ? words_text(w) : formatted("%s.model", basename(t->data_path));
    FILE *file = file_open(t->data_path, "can't open input file");
    t->rows = rows_read(file, t->data_path, min_index);
    must(hr_options_new(tool_context(), learner, &t->options));
}

void training_set(const training *t, const char *name, const char *value) {
    must(hr_options_set(tool_context(), t->options, name, value));
}

void training_set_real(const training *t, const char *name, double value) {
    training_set(t, name, hr_format_real(value).text);
}

/* Every class is named, since only then may a fold lack one. */
static void set_weights(const training *t) {
    const classes *c = &t->classes;
    double *factors = need(calloc(c->n, sizeof *factors));
    char **names = need(calloc(c->n, sizeof *names));
    for (int64_t i = 0; i < c->n; i++) {
        factors[i] = 1.0;
        names[i] = formatted("%d", c->labels[i]);
    }
    for (const class_weight *given = t->weights; given < t->weights + t->n_weights; given++) {
        const int64_t i = classes_index(c, given->label);
        if (i >= 0) factors[i] *= given->factor;
        else tell("WARNING: class label %d specified in weight is not found", given->label);
    }
    must(hr_options_set_map(tool_context(), t->options, "class_weight", (const char *const *)names,
                            factors, c->n));
    for (int64_t i = 0; i < c->n; i++) free(names[i]);
    free(names);
    free(factors);
}

void training_find_classes(training *t, bool plus_first) {
    t->classes = classes_find(&t->rows, plus_first);
    training_set(t, "class_order", plus_first ? "libsvm" : "first-seen");
    if (t->n_weights > 0) set_weights(t);
}

/* Only the library's reader can tell a model that indices start at 0, or which entry is a
 * precomputed kernel's serial number. */
static hr_data *read_again(const training *t) {
    if (!file_is_regular(t->data_path))
        quit("ERROR: data with index 0 is read twice, so %s must be a regular file", t->data_path);
    hr_context *ctx = tool_context();
    hr_options *reader = NULL;
    hr_data *data = NULL;
    must(hr_options_new(ctx, "reader", &reader));
    must(hr_options_set(ctx, reader, "format", "libsvm"));
    must(hr_data_read(ctx, t->data_path, reader, &data));
    hr_options_free(reader);
    return data;
}

void training_make_data(training *t) {
    rows *r = &t->rows;
    if (r->has_index_zero) {
        rows_forget_entries(r);
        t->data = read_again(t);
    } else {
        t->data = rows_to_data(r, 1, r->max_index > 0 ? r->max_index : 1);
    }
    double *targets = need(calloc(r->n_rows, sizeof *targets));
    for (int64_t row = 0; row < r->n_rows; row++)
        targets[row] = t->classes.n ? t->classes.labels[t->classes.of_row[row]] : r->labels[row];
    must(hr_data_set_target(tool_context(), t->data, targets, HR_F64, r->n_rows, 1));
    free(targets);
}

void training_check_model_path(const training *t) {
    file_check_writable(t->model_path, cannot_save, t->data_path, NULL);
}

const hr_model *training_fit(const training *t, const char *format) {
    hr_context *ctx = tool_context();
    hr_model *model = NULL;
    must(hr_train(ctx, t->options, t->data, &model));
    if (hr_model_export(ctx, model, format, t->model_path) == HR_OK) return model;
    tell("ERROR: %s", hr_context_message(ctx));
    quit("%s %s", cannot_save, t->model_path);
}
