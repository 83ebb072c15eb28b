/* Every model that a release saved loads, and gives the answers that it gave then. The program
 * finds them from the root of the checkout. */
#include <glob.h>
#include <json.h>
#include <string.h>

#include "support/harness.h"
#include "support/scratch.h"

static const double COVERAGE = 0.8; /* Of the recorded intervals. */

/* A saved model, its new rows, and what was recorded with it. */
typedef struct specimen {
    const char *path;
    const hr_model *model;
    const hr_data *rows;
    const json_object *record;
} specimen;

static void release_json(void *object) { json_object_put(object); }

static const char *recorded_text(const specimen *s, const char *key) {
    return json_object_get_string(json_object_object_get(s->record, key));
}

static specimen open_specimen(hr_context *ctx, const char *path) {
    const int n_stem = (int)(strrchr(path, '.') - path);
    const int n_folder = (int)(strrchr(path, '/') - path);
    json_object *record = json_object_from_file(scratch_text("%.*s.json", n_stem, path));
    assert_non_null(record);
    specimen s = {.path = path, .record = keep(record, release_json)};

    hr_model *model = NULL;
    hr_options *reader = NULL;
    hr_data *rows = NULL;
    assert_ok(ctx, hr_model_load(ctx, path, &model));
    s.model = keep_model(model);
    assert_ok(ctx, hr_options_new(ctx, "reader", &reader));
    assert_ok(ctx,
              hr_options_set_data(ctx, keep_options(reader), "schema", hr_model_schema(model)));
    const char *file = scratch_text("%.*s/../rows/%s", n_folder, path, recorded_text(&s, "rows"));
    assert_ok(ctx, hr_data_read(ctx, file, reader, &rows));
    s.rows = keep_data(rows);
    return s;
}

/* Trees and linear models add a few doubles of at most some hundreds, and may take an exponential.
 * An SVM's kernel values are near 1, and in float they are off by under 1e-5 on any device. Both
 * bounds are far below 1, so classes and leaves must be the same. */
static double tolerance(const hr_model *model) {
    const hr_array *coef = hr_arrays_find(hr_model_arrays(model), "learner/dual_coef");
    const hr_array *scale = hr_arrays_find(hr_model_arrays(model), "transform/target/scale");
    if (!coef) return 1e-10;
    double sum = 0.0;
    for (int64_t i = 0; i < coef->n_values; i++) sum += fabs(((const double *)coef->values)[i]);
    return 1e-5 * sum * (scale ? *(const double *)scale->values : 1.0);
}

static hr_status predict_interval(hr_context *ctx, const hr_model *model, const hr_data *rows,
                                  double *out) {
    return hr_model_predict_interval(ctx, model, rows, COVERAGE, out);
}

static hr_status apply(hr_context *ctx, const hr_model *model, const hr_data *rows, double *out) {
    const int64_t n_leaves = hr_data_n_rows(rows) * hr_model_n_trees(model);
    int64_t *leaves = SCRATCH(int64_t, n_leaves);
    const hr_status status = hr_model_apply(ctx, model, rows, leaves);
    for (int64_t i = 0; i < n_leaves; i++) out[i] = (double)leaves[i];
    return status;
}

static void check_answers(hr_context *ctx, const specimen *s) {
    const hr_model *m = s->model;
    const struct {
        const char *kind;
        hr_status (*ask)(hr_context *, const hr_model *, const hr_data *, double *);
        int64_t width;
    } questions[] = {
        {"predict", hr_model_predict, hr_model_n_outputs(m)},
        {"decide", hr_model_decide, hr_model_n_decisions(m)},
        {"predict_proba", hr_model_predict_proba, hr_model_n_probabilities(m)},
        {"predict_interval", predict_interval, 2 * hr_model_n_outputs(m)},
        {"apply", apply, hr_model_n_trees(m)},
        {"shap", hr_model_shap, hr_model_n_shap_outputs(m) * (hr_model_n_cols(m) + 1)},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(questions); i++) {
        const json_object *recorded = json_object_object_get(s->record, questions[i].kind);
        if (!recorded) continue;
        const int64_t n_answers = hr_data_n_rows(s->rows) * questions[i].width;
        assert_int_equal(n_answers, json_object_array_length(recorded));
        double *got = SCRATCH(double, n_answers);
        assert_ok(ctx, questions[i].ask(ctx, m, s->rows, got));
        for (int64_t j = 0; j < n_answers; j++) {
            const double want = json_object_get_double(json_object_array_get_idx(recorded, j));
            if (!near(got[j], want, tolerance(m)))
                fail_msg("%s: answer %" PRId64 " of %s is %.17g, and was %.17g", s->path, j,
                         questions[i].kind, got[j], want);
        }
    }
}

static void release_glob(void *found) { globfree(found); }

static void check_models_of(hr_context *ctx, const char *learner) {
    glob_t *found = keep(SCRATCH(glob_t, 1), release_glob);
    const char *pattern = scratch_text("tests/compat/releases/*/models/%s-*.hr", learner);
    if (glob(pattern, 0, NULL, found) != 0) fail_msg("this folder has no %s", pattern);
    for (size_t i = 0; i < found->gl_pathc; i++) {
        const specimen s = open_specimen(ctx, found->gl_pathv[i]);
        assert_string_equal(hr_model_learner(s.model), learner);
        assert_string_equal(scratch_text("%016" PRIx64, hr_model_fingerprint(s.model)),
                            recorded_text(&s, "fingerprint"));
        check_answers(ctx, &s);
    }
}

static void svms_answer_as_they_did(void **state) { check_models_of(*state, "svm"); }
static void linear_models_answer_as_they_did(void **state) { check_models_of(*state, "linear"); }
static void forests_answer_as_they_did(void **state) { check_models_of(*state, "forest"); }
static void boosted_trees_answer_as_they_did(void **state) { check_models_of(*state, "boost"); }

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(svms_answer_as_they_did),
        TEST(linear_models_answer_as_they_did),
        TEST(forests_answer_as_they_did),
        TEST(boosted_trees_answer_as_they_did),
    };
    return RUN_DEVICE_TESTS(tests);
}
