/* svm-train and thundersvm-train. */
#include <math.h>
#include <stdlib.h>

#include "../output.h"
#include "svm_flags.h"
#include "svm_report.h"
#include "validation.h"

static void check_serial_numbers(const rows *r) {
    for (int64_t row = 0; row < r->n_rows; row++) {
        const int64_t first = r->starts[row];
        if (first == r->starts[row + 1] || r->indices[first] != 0)
            quit("Wrong input format: first column must be 0:sample_serial_number");
        if (r->values[first] < 1.0 || trunc(r->values[first]) > (double)r->max_index)
            quit("Wrong input format: sample_serial_number out of range");
    }
}

/* The smallest and the largest class are the pair that bounds nu. */
static void check_nu_is_feasible(const svm_flags *f, const classes *c) {
    double least = INFINITY, most = 0.0;
    for (int64_t i = 0; i < c->n; i++) {
        least = fmin(least, (double)c->sizes[i]);
        most = fmax(most, (double)c->sizes[i]);
    }
    if (f->nu * (least + most) / 2.0 <= least) return;
    if (!f->thunder) quit("ERROR: specified nu is infeasible");
    puts("specified nu is infeasible");
    quit_with_status(EXIT_FAILURE);
}

/* The library refuses to learn from a single class. LIBSVM writes a model that always names it. */
static void save_single_class(const svm_flags *f, const training *t) {
    say("WARNING: training data in only one class. See README for details.\nTotal nSV = 0\n");
    output out = output_open(t->model_path);
    svm_flags_write(f, out.stream);
    fprintf(out.stream, "nr_class 1\ntotal_sv 0\nrho\nlabel %d\n%snr_sv 0\nSV\n",
            t->classes.labels[0], f->probability ? "probA\nprobB\n" : "");
    output_commit(&out);
}

static void cross_validate(const svm_flags *f, const training *t) {
    const bool regresses = f->type >= EPSILON_SVR;
    const classes *strata = t->classes.n ? &t->classes : NULL;
    const bool by_probability = f->probability && strata;
    if (!by_probability) training_set(t, "probability", "false"); /* It would change no answer. */
    const folds dealt =
        (f->thunder ? folds_in_blocks : folds_shuffled)(t->rows.n_rows, strata, t->n_folds);
    const scores s = validate(t, &dealt, by_probability);
    if (!f->thunder) print_validation(s, regresses);
    else if (regresses) printf("Cross Mean Squared Error = %g\n", s.mean_squared_error);
    else if (strata) printf("Cross Accuracy = %g\n", s.accuracy);
}

static void fit(const svm_flags *f, const training *t) {
    training_check_model_path(t);
    if (t->classes.n == 1) {
        save_single_class(f, t);
        return;
    }
    const hr_model *model = training_fit(t, "libsvm");
    if (!is_quiet()) svm_report(f, t, model);
}

static void train(words *w, bool thunder) {
    training t = {0};
    svm_flags f = svm_flags_read(w, &t, thunder);
    training_start(&t, w, "svm", 0);
    if (isnan(f.gamma)) f.gamma = t.rows.max_index > 0 ? 1.0 / (double)t.rows.max_index : 0.0;
    if (f.kernel == PRECOMPUTED) check_serial_numbers(&t.rows);
    svm_flags_check(&f);
    svm_flags_apply(&f, &t);
    if (f.type <= NU_SVC) training_find_classes(&t, !thunder);
    if (f.type == NU_SVC) check_nu_is_feasible(&f, &t.classes);
    training_make_data(&t);
    if (t.n_folds) cross_validate(&f, &t);
    else fit(&f, &t);
}

static void train_as_libsvm(words *w) { train(w, false); }
static void train_as_thundersvm(words *w) { train(w, true); }

#define USAGE                                                                                      \
    "[FLAG...] DATA [MODEL]\n"                                                                     \
    "Trains a kernel SVM, and saves it in LIBSVM's format, by default as DATA.model.\n\n"          \
    "  -s TYPE     0 C-SVC (the default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR.\n"       \
    "  -t KERNEL   0 linear, 1 polynomial, 2 RBF (the default), 3 sigmoid, 4 precomputed.\n"       \
    "  -d DEGREE   Of the polynomial (3).\n"                                                       \
    "  -g GAMMA    The kernel's scale (1 / the highest index).\n"                                  \
    "  -r COEF0    The constant of the polynomial and the sigmoid (0).\n"                          \
    "  -c C        The cost of an error, in types 0, 3 and 4 (1).\n"                               \
    "  -wLABEL F   Multiply C by F for this class, in type 0.\n"                                   \
    "  -n NU       The most errors, as a share of the rows, in types 1, 2 and 4 (0.5).\n"          \
    "  -p EPSILON  The error that costs nothing, in type 3 (0.1).\n"                               \
    "  -e TOL      The optimality gap at which to stop (0.001).\n"                                 \
    "  -h 0|1      Set aside rows that seem settled (1).\n"                                        \
    "  -b 0|1      Also fit probabilities (0).\n"                                                  \
    "  -v FOLDS    Cross-validate, and save nothing.\n"                                            \
    "  -q          Print only the result of -v.\n"

const tool svm_train_tool = {
    .name = "svm-train",
    .usage = USAGE "  -m MB       Kernel values that each CPU thread may keep (100).\n",
    .run = train_as_libsvm,
};

const tool thundersvm_train_tool = {
    .name = "thundersvm-train",
    .usage = USAGE "  -u N        The GPU. With 0, the default, the CPU works where it is faster.\n"
                   "  -o N        CPU threads (all).\n"
                   "  -m MB       The most memory to use (no limit).\n",
    .run = train_as_thundersvm,
};
