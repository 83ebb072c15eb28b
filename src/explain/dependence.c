/* Partial dependence: the mean response once a column has one value in every row. */
#include "core/memory.h"
#include "explain/grid.h"
#include "explain/names.h"
#include "explain/variants.h"

/* There is a variant for each point. */
typedef struct job {
    const hr_explainer *e;
    hr_wanted wanted;
    hr_dependence_grid grid;
    int64_t n_outputs;
    int64_t *answers; /* Where each output is among a row's answers. */
    double *values;
} job;

static hr_wanted choose_response(const hr_explainer *e) {
    const hr_task_kind task = hr_model_task(e->model);
    if (task == HR_TASK_REGRESS || task == HR_TASK_RANK) return HR_WANT_PREDICTIONS;
    if (task == HR_TASK_CLASSIFY && hr_model_n_probabilities(e->model) > 0)
        return HR_WANT_PROBABILITIES;
    return hr_variants_width(e, HR_WANT_DECISIONS) > 0 ? HR_WANT_DECISIONS : HR_WANT_PREDICTIONS;
}

/* Every answer is an output, but for the probability of the first of two classes. */
static hr_status list_outputs(job *j) {
    const hr_model *model = j->e->model;
    const int64_t width = hr_variants_width(j->e, j->wanted);
    HR_CHECK(HR_ALLOC(j->e->ctx, &j->answers, width));
    for (int64_t i = 0, o = 0; i < width; i++) {
        if (j->wanted == HR_WANT_PROBABILITIES && i == model->class_starts[o]) {
            o++;
            if (model->class_starts[o] == i + 2) continue;
        }
        j->answers[j->n_outputs++] = i;
    }
    return HR_OK;
}

static int64_t describe(void *user, int64_t variant, int64_t *donors) {
    const job *j = user;
    for (int64_t row = 0; row < j->e->n_rows; row++) donors[row] = j->grid.points[variant].row;
    return j->grid.points[variant].column;
}

static hr_status receive(void *user, int64_t variant, const double *answers) {
    const job *j = user;
    const int64_t width = hr_variants_width(j->e, j->wanted);
    for (int64_t o = 0; o < j->n_outputs; o++) {
        double mean = 0.0;
        for (int64_t row = 0; row < j->e->n_rows; row++)
            mean += j->e->shares[row] * answers[row * width + j->answers[o]];
        j->values[variant * j->n_outputs + o] = mean;
    }
    return HR_OK;
}

hr_status hr_explain_dependence(const hr_explainer *e, const int64_t *columns, int64_t n_columns) {
    static const char *const responses[] = {[HR_WANT_PREDICTIONS] = "prediction",
                                            [HR_WANT_DECISIONS] = "decision",
                                            [HR_WANT_PROBABILITIES] = "probability"};
    hr_status status = HR_OK;
    job j = {.e = e, .wanted = choose_response(e)};
    HR_TRY(list_outputs(&j));
    HR_TRY(hr_arrays_put_text(e->ctx, e->results, "dependence/response", responses[j.wanted]));
    HR_TRY(hr_put_names(e->ctx, e->model, hr_name_outputs, e->results, "dependence/outputs"));
    HR_TRY(hr_grid_lay(e, columns, n_columns, &j.grid));
    HR_TRY(hr_arrays_add(e->ctx, e->results, "dependence/values", HR_F64,
                         HR_MATRIX(j.grid.n, j.n_outputs), &j.values));
    status = hr_variants_run(e, &(hr_variants){j.grid.n, j.wanted, &j, describe, receive});
done:
    hr_free(e->ctx, j.grid.points);
    hr_free(e->ctx, j.answers);
    return status;
}
