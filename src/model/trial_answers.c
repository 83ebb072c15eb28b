/* What the model of one split says of its test rows, in the terms of the whole data. */
#include "model/trial_answers.h"

#include <float.h>

#include "core/context.h"
#include "core/memory.h"
#include "model/model.h"

typedef hr_status (*question)(hr_context *, const hr_model *, const hr_data *, double *);

/* How the classes of a model lie among those of the whole data. */
typedef struct renumbering {
    int64_t n_rows, n_outputs;
    const int64_t *starts, *whole_starts;
    int64_t *position; /* Of each of the model's classes. */
} renumbering;

static hr_status ask(hr_context *ctx, question about, const hr_model *model, const hr_data *test,
                     int64_t width, const double **answers) {
    double *out = NULL;
    HR_CHECK(HR_ALLOC(ctx, &out, hr_product(test->matrix.n_rows, width)));
    *answers = out;
    return about(ctx, model, test, out);
}

static void find_positions(const hr_classes *own, const hr_classes *whole, renumbering *r) {
    for (int64_t o = 0; o < r->n_outputs; o++) {
        const int64_t first = r->whole_starts[o];
        hr_classes part = *whole; /* Borrows the classes of this output. */
        part.names.starts += first;
        part.names.n = r->whole_starts[o + 1] - first;
        if (part.values) part.values += first;
        for (int64_t c = r->starts[o]; c < r->starts[o + 1]; c++)
            r->position[c] = first + hr_classes_index(&part, hr_strings_at(&own->names, c));
    }
}

static void spread_probabilities(const renumbering *r, const double *own, double *wide) {
    for (int64_t c = 0; c < r->whole_starts[r->n_outputs]; c++) wide[c] = 0.0;
    for (int64_t c = 0; c < r->starts[r->n_outputs]; c++) wide[r->position[c]] = own[c];
}

static double decision_for(const double *own, int64_t n_own, int64_t c) {
    if (n_own != 2) return own[c];
    return c == 0 ? -*own : *own;
}

static void spread_decisions(const renumbering *r, const double *own, double *wide) {
    for (int64_t o = 0; o < r->n_outputs; o++) {
        const int64_t *position = r->position + r->starts[o];
        const int64_t first = r->whole_starts[o];
        const int64_t n_own = r->starts[o + 1] - r->starts[o];
        const int64_t n_whole = r->whole_starts[o + 1] - first;
        if (n_whole == 2) {
            *wide = n_own == 2 ? *own : position[0] == first ? -DBL_MAX : DBL_MAX;
        } else {
            for (int64_t c = 0; c < n_whole; c++) wide[c] = -DBL_MAX;
            for (int64_t c = 0; c < n_own; c++)
                wide[position[c] - first] = decision_for(own, n_own, c);
        }
        own += hr_decision_width(n_own);
        wide += hr_decision_width(n_whole);
    }
}

/* Replaces the answers, if there are any, by rows of `whole_width` values. */
static hr_status widen(hr_context *ctx, const renumbering *r, int64_t width, int64_t whole_width,
                       void (*spread)(const renumbering *, const double *, double *),
                       const double **answers) {
    double *wide = NULL;
    if (!*answers) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &wide, hr_product(r->n_rows, whole_width)));
    for (int64_t row = 0; row < r->n_rows; row++)
        spread(r, *answers + row * width, wide + row * whole_width);
    hr_free(ctx, (void *)*answers);
    *answers = wide;
    return HR_OK;
}

static hr_status renumber(hr_context *ctx, const hr_labels *whole, const hr_model *model,
                          int64_t n_rows, hr_trial *trial) {
    renumbering r = {n_rows, model->n_outputs, model->class_starts, whole->class_starts, NULL};
    double *predictions = (double *)trial->predictions;
    hr_status status = HR_OK;
    HR_TRY(HR_ALLOC(ctx, &r.position, model->classes.names.n));
    find_positions(&model->classes, &whole->classes, &r);
    for (int64_t i = 0; i < n_rows * r.n_outputs; i++)
        predictions[i] = (double)r.position[(int64_t)predictions[i]];
    HR_TRY(widen(ctx, &r, model->classes.names.n, whole->classes.names.n, spread_probabilities,
                 &trial->probabilities));
    HR_TRY(widen(ctx, &r, hr_count_decisions(r.starts, r.n_outputs),
                 hr_count_decisions(r.whole_starts, r.n_outputs), spread_decisions,
                 &trial->decisions));
done:
    hr_free(ctx, r.position);
    return status;
}

hr_status hr_trial_ask(hr_context *ctx, const hr_trials *trials, const hr_labels *whole,
                       hr_model *model, const hr_data *test, hr_trial *trial) {
    static const char shape[] = "decision_function_shape";
    HR_CHECK(ask(ctx, hr_model_predict, model, test, model->n_outputs, &trial->predictions));
    if (trials->task != HR_TASK_CLASSIFY && trials->task != HR_TASK_DETECT) return HR_OK;

    if (hr_options_get(model->options, shape))
        HR_CHECK(hr_model_set_option(ctx, model, shape, "ovr"));
    const int64_t n_decisions = hr_model_n_decisions(model);
    const int64_t n_probabilities = hr_model_n_probabilities(model);
    if (trials->wants_decisions && n_decisions > 0)
        HR_CHECK(ask(ctx, hr_model_decide, model, test, n_decisions, &trial->decisions));
    if (trials->wants_probabilities && n_probabilities > 0)
        HR_CHECK(
            ask(ctx, hr_model_predict_proba, model, test, n_probabilities, &trial->probabilities));
    if (model->classes.names.n == whole->classes.names.n) return HR_OK;
    return renumber(ctx, whole, model, test->matrix.n_rows, trial);
}
