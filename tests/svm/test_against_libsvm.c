/* Training finds the solution that LIBSVM finds. */
#include <libsvm/svm.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

enum { MAX_CLASSES = 4 };

static void print_nothing(const char *text) { (void)text; }

static void release_libsvm(void *object) {
    struct svm_model *model = object;
    svm_free_and_destroy_model(&model);
}

static struct svm_node *libsvm_row(const sample *s, int64_t row) {
    struct svm_node *nodes = SCRATCH(struct svm_node, s->n_cols + 1);
    for (int c = 0; c < s->n_cols; c++) nodes[c] = (struct svm_node){c + 1, sample_row(s, row)[c]};
    nodes[s->n_cols].index = -1;
    return nodes;
}

/* LIBSVM orders classes as they first appear, which in a sample is ascending, as ours are. */
static const struct svm_model *libsvm_fit(const sample *s, struct svm_parameter settings) {
    const struct svm_problem problem = {(int)s->n_rows, s->y,
                                        SCRATCH(struct svm_node *, s->n_rows)};
    for (int64_t i = 0; i < s->n_rows; i++) problem.x[i] = libsvm_row(s, i);
    settings.svm_type = C_SVC;
    settings.eps = 1e-5;
    settings.cache_size = 50;
    svm_set_print_string_function(print_nothing);
    assert_null(svm_check_parameter(&problem, &settings));
    return keep(svm_train(&problem, &settings), release_libsvm);
}

/* LIBSVM only prints its objective, so it is worked out from its coefficients. */
static double libsvm_objective(const struct svm_model *theirs, const sample *s,
                               oracle_kernel kernel) {
    const int64_t k = theirs->nr_class, n = theirs->l;
    int64_t *support = SCRATCH(int64_t, n);
    double *coef = scratch((k - 1) * n, sizeof(double));
    for (int64_t v = 0; v < n; v++) {
        support[v] = theirs->sv_indices[v] - 1;
        for (int64_t r = 0; r < k - 1; r++) coef[r * n + v] = theirs->sv_coef[r][v];
    }
    const oracle_svm svm = {kernel, s, k, n, support, coef, NULL};
    const double any_cost[MAX_CLASSES] = {1, 1, 1, 1};
    double total = 0.0;
    for (int64_t i = 0; i < k; i++) {
        for (int64_t j = i + 1; j < k; j++) {
            const oracle_dual dual = oracle_pair(&svm, i, j, any_cost);
            total += oracle_judge(&dual).objective;
        }
    }
    return total;
}

static void assert_same_predictions(hr_context *ctx, const hr_model *ours,
                                    const struct svm_model *theirs, const sample *query) {
    const int64_t n_pairs = hr_model_n_decisions(ours);
    const hr_data *data = sample_dense(ctx, query);
    const double *values = decide(ctx, ours, data);
    const double *classes = predict(ctx, ours, data);
    for (int64_t i = 0; i < query->n_rows; i++) {
        double want[MAX_CLASSES * MAX_CLASSES];
        const double label = svm_predict_values(theirs, libsvm_row(query, i), want);
        bool borderline = false;
        for (int64_t p = 0; p < n_pairs; p++) {
            assert_near(values[i * n_pairs + p], n_pairs == 1 ? -want[p] : want[p],
                        TIGHT_AGREEMENT);
            borderline |= fabs(want[p]) < TIGHT_AGREEMENT;
        }
        if (!borderline) assert_near(classes[i], label, 0);
    }
}

/* LIBSVM is given `rows` and `their_settings`. */
static void assert_agrees(hr_context *ctx, const hr_model *ours, const sample *rows,
                          struct svm_parameter their_settings) {
    const struct svm_model *theirs = libsvm_fit(rows, their_settings);
    const oracle_svm svm = oracle_from_model(ours, rows);
    const double objective = libsvm_objective(theirs, rows, svm.kernel);
    assert_near(total_objective(ours), objective, 1e-5 * fabs(objective));
    for (int64_t p = 0; p < hr_model_n_decisions(ours); p++)
        assert_near(svm.intercept[p], -theirs->rho[p], TIGHT_AGREEMENT);

    const sample query =
        SAMPLE(.n_rows = 100, .n_cols = rows->n_cols, .n_classes = svm.n_classes, .seed = 99);
    assert_same_predictions(ctx, ours, theirs, &query);
}

static void agrees(hr_context *ctx, const char *settings, struct svm_parameter their_settings) {
    for (int64_t k = 2; k <= MAX_CLASSES; k += 2) {
        const sample s = SAMPLE(.n_rows = 500, .n_cols = 12, .n_classes = k);
        const hr_model *ours = fit(ctx, sample_dense(ctx, &s), scratch_text(TIGHT " %s", settings));
        assert_agrees(ctx, ours, &s, their_settings);
    }
}

static void rbf(void **state) {
    agrees(*state, "C=8 gamma=0.3",
           (struct svm_parameter){.kernel_type = RBF, .C = 8, .gamma = 0.3});
}

static void linear(void **state) {
    agrees(*state, "kernel=linear C=0.5", (struct svm_parameter){.kernel_type = LINEAR, .C = 0.5});
}

static void polynomial(void **state) {
    agrees(
        *state, "kernel=polynomial degree=4 gamma=0.1 coef0=1 C=2",
        (struct svm_parameter){.kernel_type = POLY, .degree = 4, .gamma = 0.1, .coef0 = 1, .C = 2});
}

/* With a small gamma and a negative coef0 the problem is convex, so there is one answer. */
static void sigmoid(void **state) {
    agrees(*state, "kernel=sigmoid gamma=0.05 coef0=-1 C=4",
           (struct svm_parameter){.kernel_type = SIGMOID, .gamma = 0.05, .coef0 = -1, .C = 4});
}

static void class_weights(void **state) {
    agrees(*state, "gamma=0.3 class_weight=1:5,0:0.5",
           (struct svm_parameter){.kernel_type = RBF,
                                  .C = 1,
                                  .gamma = 0.3,
                                  .nr_weight = 2,
                                  .weight_label = (int[]){0, 1},
                                  .weight = (double[]){0.5, 5}});
}

static void a_whole_row_weight_is_that_many_copies(void **state) {
    enum { N_ROWS = 200, MAX_COPIES = 3 };
    sample s = SAMPLE(.n_rows = N_ROWS, .n_cols = 6, .n_classes = 3);
    double weights[N_ROWS];
    int64_t rows[N_ROWS * MAX_COPIES], n_rows = 0;
    for (int64_t i = 0; i < N_ROWS; i++) {
        const int64_t n_copies = (i + 1) % (MAX_COPIES + 1);
        weights[i] = (double)n_copies;
        for (int64_t copy = 0; copy < n_copies; copy++) rows[n_rows++] = i;
    }
    const sample repeated = sample_take(&s, rows, n_rows);
    s.weights = weights;
    assert_agrees(*state, fit(*state, sample_dense(*state, &s), TIGHT " gamma=0.5"), &repeated,
                  (struct svm_parameter){.kernel_type = RBF, .C = 1, .gamma = 0.5});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(rbf),     TEST(linear),        TEST(polynomial),
        TEST(sigmoid), TEST(class_weights), TEST(a_whole_row_weight_is_that_many_copies),
    };
    return RUN_DEVICE_TESTS(tests);
}
