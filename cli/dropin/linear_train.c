/* liblinear-train. */
#include <inttypes.h>
#include <stdlib.h>

#include "../output.h"
#include "linear_flags.h"
#include "linear_report.h"
#include "linear_search.h"
#include "validation.h"

/* The library refuses to learn from a single class. Any weights predict it, so these are 0. */
static void save_single_class(const linear_flags *f, const training *t) {
    output out = output_open(t->model_path);
    fprintf(out.stream,
            "solver_type %s\nnr_class 1\nlabel %d\nnr_feature %" PRId64 "\nbias %.17g\nw\n",
            f->type->name, t->classes.labels[0], t->rows.max_index, f->bias);
    for (int64_t i = 0; i < t->rows.max_index + (f->bias >= 0.0); i++) fputs("0 \n", out.stream);
    output_commit(&out);
}

static void fit(const linear_flags *f, const training *t) {
    training_check_model_path(t);
    if (t->classes.n == 1) {
        save_single_class(f, t);
        return;
    }
    char *format = formatted("liblinear:%d", f->type->number);
    const hr_model *model = training_fit(t, format);
    free(format);
    if (!is_quiet()) linear_report(f, t, model);
}

static void cross_validate(const linear_flags *f, const training *t) {
    const folds dealt = folds_shuffled(t->rows.n_rows, NULL, t->n_folds);
    print_validation(validate(t, &dealt, false), f->type->task == HR_TASK_REGRESS);
}

static void train(words *w) {
    training t = {0};
    const linear_flags f = linear_flags_read(w, &t);
    training_start(&t, w, "linear", 1);
    linear_flags_check(&f);
    linear_flags_apply(&f, &t);
    if (f.type->task == HR_TASK_CLASSIFY) training_find_classes(&t, true);
    if (f.searches) {
        linear_search(&f, &t);
        return;
    }
    training_make_data(&t);
    if (t.n_folds) cross_validate(&f, &t);
    else fit(&f, &t);
}

const tool liblinear_train_tool = {
    .name = "liblinear-train",
    .usage = "[FLAG...] DATA [MODEL]\n"
             "Trains a linear model, and saves it in LIBLINEAR's format, by default as "
             "DATA.model.\n\n"
             "  -s TYPE     Classes: 0, 7 logistic; 1 (the default), 2 squared hinge; 3 hinge;\n"
             "              4 Crammer-Singer; with an l1 penalty, 5 squared hinge and 6 logistic.\n"
             "              Numbers: 11, 12 squared error; 13 absolute error. One class: 21.\n"
             "  -c C        The cost of an error (1).\n"
             "  -wLABEL F   Multiply C by F for this class.\n"
             "  -p EPSILON  The error that costs nothing, in types 11 to 13 (0.1).\n"
             "  -n NU       The most outliers, as a share of the rows, in type 21 (0.5).\n"
             "  -e TOL      Smaller is more exact (0.1; in types 0, 2, 5, 6 and 21, 0.01; in 11,\n"
             "              0.0001).\n"
             "  -B VALUE    Add a column that holds this value, unless it is negative (-1).\n"
             "  -R          With -B 1, leave that column's weight out of the penalty.\n"
             "  -v FOLDS    Cross-validate, and save nothing.\n"
             "  -C          Search for C, in type 0 or 2, or C and EPSILON in 11. Save nothing.\n"
             "  -q          Print only the result of -v or -C.\n",
    .run = train,
};
