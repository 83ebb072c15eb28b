/* Samples and settings in LIBSVM's terms. */
#include "support/libsvm_peer.h"

#include <string.h>

#include "support/harness.h"
#include "support/scratch.h"

/* The position of `word`, which for these lists is LIBSVM's number; past the end if absent. */
static int position(const char *word, const char *const *words, int n_words) {
    int i = 0;
    while (i < n_words && strcmp(word, words[i]) != 0) i++;
    return i;
}

struct svm_parameter libsvm_settings(const hr_model *model, const oracle_svm *svm) {
    const char *const types[] = {"c-svc", "nu-svc", "one-class", "epsilon-svr"};
    const char *const kernels[] = {"linear", "poly", "rbf", "sigmoid"};
    return (struct svm_parameter){.svm_type = position(svm->type, types, NU_SVR),
                                  .kernel_type = position(svm->kernel.name, kernels, PRECOMPUTED),
                                  .degree = (int)svm->kernel.degree,
                                  .gamma = svm->kernel.gamma,
                                  .coef0 = svm->kernel.coef0,
                                  .cache_size = 50,
                                  .eps = 1e-5,
                                  .C = real_option(model, "C"),
                                  .nu = svm->nu,
                                  .p = svm->epsilon,
                                  .shrinking = 1};
}

/* A precomputed row is its own number and then every value, zero or not. */
static struct svm_node *nodes_of(const sample *s, int64_t row, bool precomputed) {
    const double *x = sample_row(s, row);
    int64_t n = 2;
    for (int c = 0; c < s->n_cols; c++) n += precomputed || x[c] != 0.0;
    struct svm_node *nodes = SCRATCH(struct svm_node, n), *next = nodes;
    if (precomputed) *next++ = (struct svm_node){0, (double)row + 1};
    for (int c = 0; c < s->n_cols; c++)
        if (precomputed || x[c] != 0.0) *next++ = (struct svm_node){c + 1, x[c]};
    next->index = -1;
    return nodes;
}

const struct svm_node *libsvm_query(const struct svm_model *model, const sample *s, int64_t row) {
    return nodes_of(s, row, model->param.kernel_type == PRECOMPUTED);
}

static void print_nothing(const char *text) { (void)text; }

static void release_libsvm(void *object) {
    struct svm_model *model = object;
    svm_free_and_destroy_model(&model);
}

static int n_copies(const sample *s, int64_t row) { return s->weights ? (int)s->weights[row] : 1; }

/* LIBSVM orders classes as they first appear, which in a sample is ascending, as ours are. */
const struct svm_model *libsvm_fit(const sample *s, struct svm_parameter settings) {
    int n = 0;
    for (int64_t i = 0; i < s->n_rows; i++) n += n_copies(s, i);
    struct svm_problem problem = {0, SCRATCH(double, n), SCRATCH(struct svm_node *, n)};
    int *origin = SCRATCH(int, n);
    for (int i = 0; i < s->n_rows; i++) {
        struct svm_node *nodes = nodes_of(s, i, settings.kernel_type == PRECOMPUTED);
        for (int copy = 0; copy < n_copies(s, i); copy++, problem.l++) {
            problem.x[problem.l] = nodes;
            problem.y[problem.l] = s->y ? s->y[i] : 1.0;
            origin[problem.l] = i + 1;
        }
    }
    svm_set_print_string_function(print_nothing);
    assert_null(svm_check_parameter(&problem, &settings));
    struct svm_model *model = keep(svm_train(&problem, &settings), release_libsvm);
    for (int v = 0; v < model->l; v++) model->sv_indices[v] = origin[model->sv_indices[v] - 1];
    for (int c = 0; model->label && c < model->nr_class; c++) assert_int_equal(model->label[c], c);
    return model;
}

double libsvm_objective(const struct svm_model *theirs, const oracle_svm *ours) {
    const int64_t k = theirs->nr_class, n = theirs->l;
    int64_t *support = SCRATCH(int64_t, n);
    oracle_svm svm = *ours;
    svm.n_vectors = n;
    svm.support = support;
    svm.coef = scratch((k - 1) * n, sizeof(double));
    for (int64_t v = 0; v < n; v++) {
        support[v] = theirs->sv_indices[v] - 1;
        for (int64_t r = 0; r < k - 1; r++) svm.coef[r * n + v] = theirs->sv_coef[r][v];
    }
    double *any_cost = SCRATCH(double, k);
    for (int64_t c = 0; c < k; c++) any_cost[c] = 1.0;
    double total = 0.0;
    for (int64_t i = 0; i < k; i++) {
        for (int64_t j = i + 1; j < k; j++) {
            const oracle_dual dual = oracle_pair(&svm, i, j, any_cost);
            total += oracle_judge(&dual).objective;
        }
    }
    return total;
}
