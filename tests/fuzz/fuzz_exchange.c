/* The model files of LIBSVM, ThunderSVM and LIBLINEAR. */
#include "fuzz/exercise.h"
#include "support/fit.h"
#include "support/sample.h"

bool fuzz(hr_context *ctx, blob input) { return load_and_exercise(ctx, input); }

static void sow_exported(hr_context *ctx, const char *learner, const char *settings,
                         int64_t n_classes) {
    const sample s = SAMPLE(.n_rows = 6, .n_cols = 3, .n_classes = n_classes, .zeros = 0.3,
                            .values = VALUES_BYTES);
    const hr_model *model =
        fit_options(ctx, sample_csr(ctx, &s), learner_options(ctx, learner, settings));
    const char *path = input_file("exported", BLOB(""));
    assert_ok(ctx,
              hr_model_export(ctx, model, strcmp(learner, "svm") ? "liblinear" : "libsvm", path));
    sow(ctx, read_blob(path));
}

blob mutate(hr_context *ctx, blob input, uint64_t *seed) {
    (void)ctx;
    return mutate_text(input, seed);
}

void set_up(hr_context *ctx) {
    static const char *const written[] = {
        "svm_type c_svc\r\nkernel_type precomputed\r\nnr_class 2\r\ntotal_sv 2\r\nrho 0.5\r\n"
        "label 1 -1\r\nnr_sv 1 1\r\nSV\r\n1 0:1 \r\n-1 0:3 \r\n",
        "svm_type c_svc\nkernel_type linear\nnr_class 1\ntotal_sv 0\nrho\nlabel 7\nnr_sv 0\nSV\n",
        "svm_type one_class\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 1\nrho 0.5\n"
        "prob_density_marks -5 -4 -3 -2 -1 1 2 3 4 5\nSV\n1 0:1 2:3\n",
        /* ThunderSVM's. */
        "svm_type epsilon_svr\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 1\nrho 1 \nSV\n"
        "0.5 1:2 \n",
        "solver_type L1R_LR\nnr_class 2\nlabel 2 1\nnr_feature 2\nbias -1\nw\n1 \n0 \n",
        "solver_type ONECLASS_SVM\nnr_class 2\nnr_feature 1\nbias -1\nrho 0.25\nw\n1 \n",
    };
    for (int64_t i = 0; i < HR_COUNT_OF(written); i++) sow(ctx, text_blob(written[i]));
    sow_exported(ctx, "svm", "probability=true", 3);
    sow_exported(ctx, "svm", "type=nu-svc kernel=poly probability=true", 2);
    sow_exported(ctx, "svm", "type=nu-svr kernel=sigmoid probability=true", 2);
    sow_exported(ctx, "svm", "kernel=linear", 4);
    sow_exported(ctx, "linear", "", 2);
    sow_exported(ctx, "linear", "loss=logistic", 3);
    sow_exported(ctx, "linear", "multi_class=crammer-singer", 3);
    sow_exported(ctx, "linear", "loss=epsilon-insensitive", 2);
}
