/* Probabilities follow from a model's calibration by their definitions, and that is LIBSVM's. */
#include <stdlib.h>
#include <string.h>

#include "support/fit.h"
#include "support/libsvm_peer.h"
#include "support/scratch.h"
#include "support/svm_case.h"

enum { MAX_CLASSES = 12, N_MARKS = 10 };

typedef double square[MAX_CLASSES][MAX_CLASSES];

static const hr_model *fit_calibrated(const svm_trial *t) {
    return trial_fit(t, "probability=true");
}

/* The matrix M of p'Mp, which coupling minimises, from one row's pair values. */
static void coupling_matrix(const hr_model *model, const double *values, square m) {
    const int64_t k = hr_model_n_classes(model);
    const double *a = model_values(model, "calibration/a");
    const double *b = model_values(model, "calibration/b");
    memset(m, 0, sizeof(square));
    for (int64_t i = 0, pair = 0; i < k; i++) {
        for (int64_t j = i + 1; j < k; j++, pair++) {
            const double platt = 1 / (1 + exp(a[pair] * values[pair] + b[pair]));
            const double r = fmin(fmax(platt, 1e-7), 1 - 1e-7);
            m[i][i] += (1 - r) * (1 - r);
            m[j][j] += r * r;
            m[i][j] = m[j][i] = -r * (1 - r);
        }
    }
}

/* At the optimum Mp is the same in every class and p sums to 1, so p is a multiple of the solution
 * of (M + 11')p = 1. That matrix is positive definite, and elimination needs no pivots. */
static void solve_coupling(square m, int64_t k, double *p) {
    for (int64_t i = 0; i < k; i++) {
        p[i] = 1;
        for (int64_t j = 0; j < k; j++) m[i][j] += 1;
    }
    for (int64_t pivot = 0; pivot < k; pivot++) {
        for (int64_t i = 0; i < k; i++) {
            const double factor = i == pivot ? 0.0 : m[i][pivot] / m[pivot][pivot];
            for (int64_t j = 0; j < k; j++) m[i][j] -= factor * m[pivot][j];
            p[i] -= factor * p[pivot];
        }
    }
    double sum = 0.0;
    for (int64_t i = 0; i < k; i++) sum += p[i] /= m[i][i];
    for (int64_t i = 0; i < k; i++) p[i] /= sum;
}

static void assert_distribution(const double *p, int64_t k) {
    double sum = 0.0;
    for (int64_t c = 0; c < k; c++) {
        assert_near(p[c], 0.5, 0.5);
        sum += p[c];
    }
    assert_near(sum, 1, 1e-12);
}

static void couples(void **state) {
    const svm_trial *t = *state;
    const hr_model *model = fit_calibrated(t);
    const int64_t k = t->spec.n_classes;
    assert_int_equal(hr_model_n_probabilities(model), k);
    const double *values = trial_pair_values(t, model);
    const double *got = predict_proba(t->ctx, model, t->query_data);
    for (int64_t i = 0; i < t->query.n_rows; i++) {
        square m;
        double want[MAX_CLASSES];
        coupling_matrix(model, values + i * hr_model_n_decisions(model), m);
        solve_coupling(m, k, want);
        assert_distribution(got + i * k, k);
        /* The sweeps stop once Mp is level to 0.005 / k; two classes need none. */
        assert_all_near(got + i * k, want, k, k == 2 ? 1e-9 : 0.01);
    }
}

/* The folds share a batch with the pairs, and must not disturb them. */
static void still_solves(void **state) {
    const svm_trial *t = *state;
    const hr_model *model = fit_calibrated(t);
    const oracle_svm svm = trial_oracle(t, model);
    assert_solution(model, &svm, NULL);
}

static const struct svm_model *libsvm_calibrated(const svm_trial *t, const hr_model *model) {
    const oracle_svm svm = trial_oracle(t, model);
    struct svm_parameter settings = libsvm_settings(model, &svm);
    settings.probability = 1;
    settings.eps = 1e-3;
    srand(1); /* NOLINT(cert-msc32-c,cert-msc51-cpp): LIBSVM draws its folds from rand(). */
    return libsvm_fit(settings.kernel_type == PRECOMPUTED ? &t->gram : &t->rows, settings);
}

/* The folds differ from LIBSVM's, which moves A by up to a tenth from one seed to the next. With
 * these kernels, values that were not held out would make it half as steep again. */
static void platt_is_like_libsvm(void **state) {
    const svm_trial *t = *state;
    const hr_model *model = fit_calibrated(t);
    const struct svm_model *theirs = libsvm_calibrated(t, model);
    const double *a = model_values(model, "calibration/a");
    const double *b = model_values(model, "calibration/b");
    for (int64_t p = 0; p < hr_model_n_decisions(model); p++) {
        assert_near(a[p], theirs->probA[p], 0.2 * -theirs->probA[p]);
        assert_near(b[p], theirs->probB[p], 0.15);
    }
}

static void noise_is_like_libsvm(void **state) {
    const svm_trial *t = *state;
    const hr_model *model = fit_calibrated(t);
    const double want = libsvm_calibrated(t, model)->probA[0];
    assert_near(*(const double *)model_values(model, "calibration/noise_scale"), want, 0.07 * want);
    assert_int_equal(hr_model_n_probabilities(model), 0);
}

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static bool marks_fit(const double *marks, const double *sorted, int64_t n, int64_t n_negative) {
    double points[N_MARKS + 1] = {0};
    for (int64_t i = 0; i < 5; i++) {
        points[i] = sorted[i * n_negative / 5];
        points[6 + i] = sorted[n_negative - 1 + (i + 1) * (n - n_negative) / 5];
    }
    for (int64_t i = 0; i < N_MARKS; i++)
        if (!near(marks[i], (points[i] + points[i + 1]) / 2, 1e-4)) return false;
    return true;
}

static double normal_chance(const double *marks, double value) {
    if (value < marks[0]) return 0.001;
    for (int i = 1; i < N_MARKS; i++)
        if (value < marks[i]) return i / 10.0;
    return 0.999;
}

static void marks_are_quantiles(void **state) {
    const svm_trial *t = *state;
    const hr_model *model = fit_calibrated(t);
    const double *marks = model_values(model, "calibration/marks");
    const int64_t n = t->rows.n_rows;
    double *sorted = decide(t->ctx, model, t->data);
    qsort(sorted, n, sizeof *sorted, compare_doubles);
    /* Free vectors have a value of 0 but for rounding, so any number of them may be negative. */
    bool found = false;
    for (int64_t n_negative = 5; n_negative <= n - 5; n_negative++)
        if (sorted[n_negative - 1] < 1e-4 && sorted[n_negative] > -1e-4)
            found |= marks_fit(marks, sorted, n, n_negative);
    assert_true(found);

    assert_int_equal(hr_model_n_probabilities(model), 2);
    const double *values = decide(t->ctx, model, t->query_data);
    const double *got = predict_proba(t->ctx, model, t->query_data);
    for (int64_t i = 0; i < t->query.n_rows; i++) {
        assert_distribution(got + 2 * i, 2);
        assert_near(got[2 * i + 1], normal_chance(marks, values[i]), 1e-15);
    }
}

static void only_the_seed_decides(void **state) {
    const svm_trial *t = *state;
    const char *name = strstr(t->spec.type, "svr") ? "calibration/noise_scale" : "calibration/a";
    assert_ok(t->ctx, hr_context_set(t->ctx, "threads", "1"));
    const hr_model *first = trial_fit(t, "probability=true seed=5");
    const hr_model *other = trial_fit(t, "probability=true seed=6");
    assert_false(near(*(const double *)model_values(first, name),
                      *(const double *)model_values(other, name), 0));
    for (int64_t threads = 2; threads <= 7; threads += 5) {
        assert_ok(t->ctx, hr_context_set(t->ctx, "threads", scratch_text("%" PRId64, threads)));
        assert_same_file(t->ctx, trial_fit(t, "probability=true seed=5"), first);
    }
}

static void refused_unless_trained_for(void **state) {
    const svm_trial *t = *state;
    const hr_model *model = trial_fit(t, "");
    assert_int_equal(hr_model_n_probabilities(model), 0);
    double *out = SCRATCH(double, MAX_CLASSES * t->query.n_rows);
    assert_fails(t->ctx, hr_model_predict_proba(t->ctx, model, t->query_data, out),
                 HR_ERR_UNSUPPORTED, "probabilit");
}

int main(void) {
    ADD_CASE(couples, "c-svc", "rbf", .n_classes = 2);
    ADD_CASE(couples, "c-svc", "linear", .n_classes = 3, .weighted = true);
    ADD_CASE(couples, "c-svc", "rbf", .n_rows = 300, .n_classes = MAX_CLASSES);
    ADD_CASE(couples, "c-svc", "precomputed", .n_classes = 4);
    ADD_CASE(couples, "c-svc", "chi2", "auto", .n_rows = 300, .n_classes = 9);
    ADD_CASE(couples, "nu-svc", "poly", "auto", .n_classes = 2);
    ADD_CASE(couples, "nu-svc", "exp-chi2", .n_classes = 4, .settings = "precision=double");
    for (int64_t i = 0; i < HR_COUNT_OF(SVM_TYPES); i++) {
        ADD_CASE(still_solves, SVM_TYPES[i], "rbf", .weighted = true);
        ADD_CASE(refused_unless_trained_for, SVM_TYPES[i], "rbf", .n_rows = 60, .n_classes = 2);
        if (i != 2) ADD_CASE(only_the_seed_decides, SVM_TYPES[i], "rbf", .n_rows = 300);
    }
    ADD_CASE(platt_is_like_libsvm, "c-svc", "rbf", .n_rows = 1300, .n_classes = 2);
    ADD_CASE(platt_is_like_libsvm, "c-svc", "precomputed", .n_rows = 900);
    ADD_CASE(platt_is_like_libsvm, "nu-svc", "rbf", "auto", .n_rows = 900);
    ADD_CASE(noise_is_like_libsvm, "epsilon-svr", "rbf", .n_rows = 700);
    ADD_CASE(noise_is_like_libsvm, "nu-svr", "exp-chi2", "auto", .n_rows = 500);
    ADD_CASE(marks_are_quantiles, "one-class", "rbf", .n_rows = 203);
    ADD_CASE(marks_are_quantiles, "one-class", "exp-chi2", "auto", .n_rows = 150);
    return RUN_DEVICE_TESTS_OF_CASES();
}
