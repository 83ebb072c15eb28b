#include "faults/job.h"

#include <fcntl.h>
#include <lzma.h>
#include <unistd.h>

#include "data/digest.h"
#include "io/files.h"
#include "support/fit.h"

enum { N_ROWS = 60, N_COLS = 4, MOST_ANSWERS = 3 * (N_COLS + 1) /* SHAP values of 3 classes. */ };

static const job_spec specs[] = {
    {"svm", "probability=true", JOB_DENSE, 3, NULL},
    {"svm", "type=nu-svr", JOB_SPARSE, 0, "libsvm"},
    {"svm", "kernel=linear class_weight=balanced", JOB_TABLE, 2, NULL},
    {"svm", "type=one-class kernel=poly", JOB_DENSE, 2, "libsvm"},
    {"linear", "loss=logistic multi_class=multinomial tol=0.01", JOB_DENSE, 3, NULL},
    {"linear", "loss=hinge tol=0.1", JOB_SPARSE, 3, "liblinear"},
    {"linear", "task=regress", JOB_TABLE, 0, NULL},
    {"linear", "alphas=0.1,0.01 n_folds=2 standardize=true", JOB_DENSE, 2, NULL},
    {"forest", "n_estimators=3 oob_score=true", JOB_DENSE, 3, "xgboost"},
    {"forest", "n_estimators=2 task=regress ccp_alpha=0.001", JOB_SPARSE, 0, NULL},
    {"forest", "n_estimators=2", JOB_TABLE, 2, "xgboost"},
    {"boost", "max_iter=2 early_stopping=true", JOB_DENSE, 3, "xgboost"},
    {"boost", "max_iter=2 task=regress loss=quantile", JOB_SPARSE, 0, NULL},
    {"boost", "max_iter=2", JOB_TABLE, 2, NULL},
};

static const char *const towns[] = {"Oslo", "Köln", "", "Lima"};

static void write_sparse_row(FILE *file, const sample *s, int64_t row) {
    fprintf(file, "%g", s->y[row]);
    for (int c = 0; c < N_COLS; c++)
        if (sample_row(s, row)[c] != 0.0) fprintf(file, " %d:%g", c + 1, sample_row(s, row)[c]);
    fputc('\n', file);
}

static void write_table_row(FILE *file, const sample *s, int64_t row) {
    const double *x = sample_row(s, row);
    if (row == 0) fputs("area,age,town,sold,résultat\n", file);
    fprintf(file, "%g,%g,%s,2020-03-%02d,%g\n", x[0], row % 7 == 0 ? NAN : x[1],
            towns[row % HR_COUNT_OF(towns)], (int)(15 + 10 * x[3]), s->y[row]);
}

static const char *write_rows(const sample *s, job_input input) {
    const char *path = named_file(input == JOB_TABLE ? "rows.csv" : "rows.svm", BLOB(""));
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int64_t row = 0; row < s->n_rows; row++)
        (input == JOB_TABLE ? write_table_row : write_sparse_row)(file, s, row);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* learner_options(), for a step. The caller frees `*options`, even on failure. */
static hr_status make_options(hr_context *ctx, const char *group, const char *settings,
                              hr_options **options) {
    char words[128];
    snprintf(words, sizeof words, "%s", settings);
    HR_CHECK(hr_options_new(ctx, group, options));
    for (char *rest = words; rest && *rest;) {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        HR_CHECK(hr_options_set(ctx, *options, name, value));
    }
    return HR_OK;
}

/* The caller frees `*data`, even on failure. */
static hr_status make_data(hr_context *ctx, const job *j, hr_data **data) {
    const sample *s = &j->rows;
    if (j->spec.input == JOB_DENSE) {
        HR_CHECK(hr_data_from_dense(ctx, s->x, HR_F64, N_ROWS, N_COLS, N_COLS, 1, data));
        HR_CHECK(hr_data_set_target(ctx, *data, s->y, HR_F64, N_ROWS, 1));
        return hr_data_set_weights(ctx, *data, s->weights, N_ROWS);
    }
    hr_status status = HR_OK;
    hr_options *options = NULL;
    /* Only a locale knows the lower case of that letter. */
    HR_TRY(
        make_options(ctx, "reader", j->spec.input == JOB_TABLE ? "target=RÉSULTAT" : "", &options));
    HR_TRY(hr_data_read(ctx, j->data_path, options, data));
done:
    hr_options_free(options);
    return status;
}

static job job_make(hr_context *ctx, job_spec spec) {
    job j = {.spec = spec,
             .name = scratch_text("%s %s", spec.learner, spec.settings),
             .rows = SAMPLE(.n_rows = N_ROWS, .n_cols = N_COLS, .zeros = 0.3, .weighted = true,
                            .n_classes = hr_max(2, spec.n_classes)),
             .model_path = named_file("model.hr", BLOB("")),
             .output_path = named_file("output", BLOB(""))};
    if (spec.n_classes == 0) sample_make_targets(&j.rows);
    if (spec.input != JOB_DENSE) j.data_path = write_rows(&j.rows, spec.input);
    hr_data *data = NULL;
    assert_ok(ctx, make_data(ctx, &j, &data));
    j.data = keep_data(data);
    j.model = fit_options(ctx, data, learner_options(ctx, spec.learner, spec.settings));
    assert_ok(ctx, hr_model_save(ctx, j.model, j.model_path));
    return j;
}

bool job_at(hr_context *ctx, const char *learner, int64_t index, job *made) {
    for (const job_spec *spec = specs; spec < specs + HR_COUNT_OF(specs); spec++) {
        if (strcmp(spec->learner, learner) != 0 || index-- > 0) continue;
        *made = job_make(ctx, *spec);
        return true;
    }
    return false;
}

static void fold(const void *bytes, int64_t n_bytes, uint64_t *digest) {
    *digest = lzma_crc64(bytes, n_bytes, *digest);
}

/* Less those that differ from run to run. */
static void fold_arrays(const hr_arrays *arrays, uint64_t *digest) {
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(arrays, i)); i++)
        if (strncmp(array->name, "run/", 4) != 0 && !strstr(array->name, "seconds"))
            fold(array->values, array->n_values * hr_dtype_size(array->dtype), digest);
}

static void fold_model(const hr_model *model, uint64_t *digest) {
    *digest ^= hr_model_fingerprint(model);
    fold_arrays(hr_model_arrays(model), digest);
}

/* Without stdio, which would allocate. */
static void fold_file(const char *path, uint64_t *digest) {
    char bytes[4096];
    const int file = open(path, O_RDONLY);
    for (int64_t n = 0; (n = read(file, bytes, sizeof bytes)) > 0;) fold(bytes, n, digest);
    close(file);
}

hr_status job_read(hr_context *ctx, const job *j, uint64_t *digest) {
    hr_status status = HR_OK;
    hr_data *data = NULL;
    uint64_t of_rows = 0;
    HR_TRY(make_data(ctx, j, &data));
    HR_TRY(hr_data_digest(ctx, data, 0, &of_rows));
    fold(&of_rows, sizeof of_rows, digest);
done:
    hr_data_free(data);
    return status;
}

hr_status job_fit(hr_context *ctx, const job *j, uint64_t *digest) {
    hr_status status = HR_OK;
    hr_options *options = NULL;
    hr_model *model = NULL;
    HR_TRY(make_options(ctx, j->spec.learner, j->spec.settings, &options));
    HR_TRY(hr_train(ctx, options, j->data, &model));
    fold_model(model, digest);
    hr_model_free(model); /* Not after a failure, which must give none. */
done:
    hr_options_free(options);
    return status;
}

hr_status job_fit_spoilt(hr_context *ctx, const job *j, int64_t row) {
    hr_status status = HR_OK;
    hr_data *data = NULL;
    uint64_t digest = 0;
    double x[N_ROWS * N_COLS];
    job spoilt = *j;
    spoilt.spec.input = JOB_DENSE;
    spoilt.rows.x = memcpy(x, j->rows.x, sizeof x);
    sample_row(&spoilt.rows, row)[0] = INFINITY;
    HR_TRY(make_data(ctx, &spoilt, &data));
    spoilt.data = data;
    HR_TRY(job_fit(ctx, &spoilt, &digest));
done:
    hr_data_free(data);
    return status;
}

hr_status job_save(hr_context *ctx, const job *j, uint64_t *digest) {
    HR_CHECK(hr_model_save(ctx, j->model, j->output_path));
    fold_file(j->output_path, digest);
    return HR_OK;
}

hr_status job_export(hr_context *ctx, const job *j, uint64_t *digest) {
    hr_model *model = NULL;
    HR_CHECK(hr_model_export(ctx, j->model, j->spec.format, j->output_path));
    fold_file(j->output_path, digest);
    if (strcmp(j->spec.format, "xgboost") == 0) return HR_OK;
    HR_CHECK(hr_model_load(ctx, j->output_path, &model));
    fold_model(model, digest);
    hr_model_free(model);
    return HR_OK;
}

hr_status job_serve(hr_context *ctx, const job *j, uint64_t *digest) {
    hr_model *model = NULL;
    HR_CHECK(hr_model_load(ctx, j->model_path, &model));
    fold_model(model, digest);
    const hr_status status = job_answer(ctx, j, model, digest);
    hr_model_free(model);
    return status;
}

hr_status job_examine(hr_context *ctx, const job *j, uint64_t *digest) {
    hr_status status = HR_OK;
    hr_options *options = NULL;
    enum { N_RESULTS = 3 };
    hr_arrays *results[N_RESULTS] = {0};
    HR_TRY(hr_model_evaluate(ctx, j->model, j->data, &results[0]));
    HR_TRY(hr_model_diagnose(ctx, j->model, j->data, &results[1]));
    HR_TRY(make_options(ctx, "explain", "", &options));
    HR_TRY(hr_model_explain(ctx, j->model, options, j->data, &results[2]));
    for (int i = 0; i < N_RESULTS; i++) fold_arrays(results[i], digest);
done:
    for (int i = 0; i < N_RESULTS; i++) hr_arrays_free(results[i]);
    hr_options_free(options);
    return status;
}

hr_status job_tune(hr_context *ctx, const job *j, uint64_t *digest) {
    hr_status status = HR_OK;
    hr_options *settings = NULL;
    hr_search *search = NULL;
    hr_arrays *results = NULL;
    hr_model *best = NULL;
    HR_TRY(make_options(ctx, "search", "folds=2", &settings));
    HR_TRY(hr_search_new(ctx, settings, &search));
    HR_TRY(hr_search_vary(ctx, search, "class_weight", (const char *[]){"0:1", "0:2"}, 2));
    HR_TRY(hr_tune(ctx, search, hr_model_options(j->model), j->data, &results, &best));
    fold_arrays(results, digest);
    fold_model(best, digest);
    hr_model_free(best);
    hr_arrays_free(results);
done:
    hr_search_free(search);
    hr_options_free(settings);
    return status;
}

static hr_status answer_row(hr_context *ctx, const job *j, const hr_model *model,
                            uint64_t *digest) {
    const char *const texts[N_COLS] = {[2] = towns[1]};
    const hr_answer kind =
        hr_model_n_probabilities(model) > 0 ? HR_ANSWER_PROBABILITIES : HR_ANSWER_PREDICTION;
    double out[MOST_ANSWERS] = {0};
    hr_row_predictor *predictor = NULL;
    HR_CHECK(hr_row_predictor_new(ctx, model, kind, &predictor));
    const hr_status status =
        hr_row_predict(predictor, j->rows.x, j->spec.input == JOB_TABLE ? texts : NULL, out);
    fold(out, sizeof out, digest);
    hr_row_predictor_free(predictor);
    return status;
}

hr_status job_answer(hr_context *ctx, const job *j, const hr_model *model, uint64_t *digest) {
    const struct {
        hr_status (*ask)(hr_context *, const hr_model *, const hr_data *, double *);
        int64_t width;
    } questions[] = {{hr_model_predict, hr_model_n_outputs(model)},
                     {hr_model_decide, hr_model_n_decisions(model)},
                     {hr_model_predict_proba, hr_model_n_probabilities(model)},
                     {hr_model_shap, hr_model_n_shap_outputs(model) * (N_COLS + 1)}};
    double out[N_ROWS * MOST_ANSWERS];
    for (int64_t i = 0; i < HR_COUNT_OF(questions); i++) {
        if (questions[i].width == 0) continue;
        HR_CHECK(questions[i].ask(ctx, model, j->data, out));
        fold(out, N_ROWS * questions[i].width * (int64_t)sizeof *out, digest);
    }
    return answer_row(ctx, j, model, digest);
}

uint64_t job_digest(hr_context *ctx, const job *j, job_step *step) {
    uint64_t digest = 0;
    if (step(ctx, j, &digest) != HR_OK) fail_msg("%s: %s", j->name, hr_context_message(ctx));
    return digest;
}

hr_context *device_context(void) {
    void *ctx = NULL;
    context_setup(&ctx);
    return ctx;
}
