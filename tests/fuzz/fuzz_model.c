/* Our own model file. Mutations change its arrays and keep its checksum right, so that most inputs
 * reach the checks of the learners, and many the predictors. */
#include <zlib.h>

#include "fuzz/exercise.h"
#include "fuzz/houses.h"
#include "fuzz/mutate_arrays.h"
#include "model/file.h"
#include "support/row_cases.h"
#include "support/sample.h"

bool fuzz(hr_context *ctx, blob input) { return load_and_exercise(ctx, input); }

static blob sealed(blob file) {
    const int64_t n_covered = file.size - HR_FILE_CHECKSUM_BYTES;
    if (n_covered < 0) return file;
    const uint32_t checksum = (uint32_t)crc32_z(0, (const Bytef *)file.bytes, n_covered);
    memcpy(file.bytes + n_covered, &checksum, sizeof checksum);
    return file;
}

/* Empty if the file states no length that it has. */
static blob header_of(blob file) {
    uint64_t length = 0;
    if (file.size < HR_FILE_LENGTH_BYTES) return BLOB("");
    memcpy(&length, file.bytes, sizeof length);
    if (length > (uint64_t)file.size - HR_FILE_LENGTH_BYTES) return BLOB("");
    return (blob){file.bytes + HR_FILE_LENGTH_BYTES, (int64_t)length};
}

static blob with_header(blob file, blob header) {
    const int64_t end = HR_FILE_LENGTH_BYTES + header_of(file).size;
    const blob start = joined((blob){(char *)&header.size, HR_FILE_LENGTH_BYTES}, header);
    return sealed(joined(start, (blob){file.bytes + end, file.size - end}));
}

blob mutate(hr_context *ctx, blob input, uint64_t *seed) {
    draft *d = random_below(seed, 6) ? draft_read(ctx, input) : NULL;
    if (!d && header_of(input).size > 0 && random_below(seed, 4))
        return with_header(input, mutate_text(header_of(input), seed));
    if (!d) return sealed(mutate_bytes(input, true));
    if (random_below(seed, 8)) mutate_arrays(d, seed);
    else graft(d, draft_read(ctx, any_seed(seed)), seed);
    return draft_write(ctx, d);
}

static blob model_blob(hr_context *ctx, const hr_model *model) {
    blob file = {0};
    assert_ok(ctx, hr_model_save_buffer(ctx, model, NULL, &file.size));
    file.bytes = SCRATCH(char, file.size);
    assert_ok(ctx, hr_model_save_buffer(ctx, model, file.bytes, &file.size));
    return file;
}

/* Options at their defaults are left out, so that mutations go to what matters. */
static void sow_model(hr_context *ctx, const hr_model *model) {
    const hr_options *defaults = learner_options(ctx, hr_model_learner(model), "");
    draft *d = draft_read(ctx, model_blob(ctx, model));
    for (int64_t i = d->n - 1; i >= 0; i--) {
        blob name = text_blob(d->arrays[i].name);
        if (strcmp(blob_text(take_until(&name, "/")), "options") == 0 &&
            strcmp(hr_options_get(defaults, name.bytes), d->arrays[i].values) == 0)
            draft_remove(d, i);
    }
    sow(ctx, draft_write(ctx, d));
}

typedef enum source { DENSE, SPARSE, KERNEL, CODES, TWO_OUTPUTS, GROUPED, TABLE } source;

static hr_data *rows_from(hr_context *ctx, source from, int64_t n_rows, int64_t n_classes) {
    if (from == TABLE) return houses(ctx, "target=y weight=w group=g na_values=-");
    const sample s = SAMPLE(.n_rows = n_rows, .n_cols = from == KERNEL ? n_rows : 5,
                            .n_classes = n_classes, .zeros = 0.3);
    int64_t *pairs = SCRATCH(int64_t, 2 * n_rows);
    sample_fold_signs(&s);
    for (int64_t i = 0; i < n_rows; i++) {
        for (int64_t j = 0; from == KERNEL && j <= i; j++)
            sample_row(&s, i)[j] = j < i ? sample_row(&s, j)[i] : (double)n_rows;
        if (from == CODES) sample_row(&s, i)[1] = s.y[i];
        pairs[2 * i] = (int64_t)s.y[i];
        pairs[2 * i + 1] = i % 2;
    }
    hr_data *data = from == SPARSE ? sample_csr(ctx, &s) : sample_dense(ctx, &s);
    if (from == CODES)
        assert_ok(
            ctx, hr_data_set_categories(ctx, data, 1, (const char *[]){"Oslo", "Lima", "Bern"}, 3));
    if (from == TWO_OUTPUTS)
        assert_ok(ctx, hr_data_set_target(ctx, data, pairs, HR_I64, n_rows, 2));
    if (from == GROUPED) assert_ok(ctx, hr_data_set_groups(ctx, data, pairs, n_rows));
    return data;
}

void set_up(hr_context *ctx) {
    static const struct {
        const char *learner, *settings;
        source from;
        int64_t n_rows, n_classes;
    } cases[] = {
        {"svm", "probability=true", DENSE, 9, 3},
        {"svm", "probability=true kernel=poly type=nu-svc", SPARSE, 7, 2},
        {"svm", "kernel=linear break_ties=true class_order=first-seen", SPARSE, 8, 4},
        {"svm", "kernel=sigmoid decision_function_shape=ovo precision=double", DENSE, 7, 3},
        {"svm", "type=one-class probability=true kernel=exp-chi2 nu=0.4", DENSE, 24, 2},
        {"svm", "type=nu-svr probability=true kernel=chi2", SPARSE, 7, 2},
        {"svm", "kernel=normalized-chi2", SPARSE, 7, 2},
        {"svm", "kernel=precomputed", KERNEL, 7, 3},
        {"svm", "kernel=linear task=classify", TABLE, 0, 0},
        {"svm", "task=regress", TABLE, 0, 0},
        {"linear", "", SPARSE, 7, 2},
        {"linear", "loss=logistic", DENSE, 7, 3},
        {"linear", "loss=logistic multi_class=multinomial scale=minmax", DENSE, 7, 3},
        {"linear", "multi_class=ovo", CODES, 7, 3},
        {"linear", "multi_class=crammer-singer class_order=libsvm", DENSE, 8, 4},
        {"linear", "loss=one-class", DENSE, 7, 2},
        {"linear", "task=regress", TABLE, 0, 0},
        {"forest", "n_estimators=2 max_depth=2 oob_score=true", DENSE, 20, 3},
        {"forest", "n_estimators=2 task=regress", SPARSE, 7, 3},
        {"forest", "n_estimators=1 max_features=all", CODES, 12, 3},
        {"forest", "n_estimators=2 max_depth=2", TWO_OUTPUTS, 12, 3},
        {"forest", "n_estimators=2 max_depth=2 task=regress", TWO_OUTPUTS, 12, 3},
        {"forest", "n_estimators=2 task=classify", TABLE, 0, 0},
        {"boost", "max_iter=1", DENSE, 200, 2},
        {"boost", "max_iter=1 early_stopping=false", CODES, 60, 3},
        {"boost", "max_iter=1 early_stopping=false", TWO_OUTPUTS, 60, 3},
        {"boost", "max_iter=1 task=regress", TWO_OUTPUTS, 100, 3},
        {"boost", "max_iter=2 loss=poisson early_stopping=false", SPARSE, 60, 3},
        {"boost", "max_iter=1 task=rank early_stopping=false", GROUPED, 60, 3},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const hr_data *data = rows_from(ctx, cases[i].from, cases[i].n_rows, cases[i].n_classes);
        const hr_options *options = learner_options(ctx, cases[i].learner, cases[i].settings);
        sow_model(ctx, fit_options(ctx, data, options));
    }
    /* These have pooled categories, which make sparse features, and sets too long for a mask. */
    sow_model(ctx, row_case_of_table(ctx, "linear", "max_iter=1", "cheap").model);
    sow_model(ctx, row_case_of_table(ctx, "forest", "n_estimators=1 max_depth=3", "band").model);
    sow_model(ctx,
              row_case_of_table(ctx, "boost", "max_iter=1 early_stopping=false", "price").model);

    hr_model *imported = NULL;
    const blob open_ended =
        BLOB("svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 2\n"
             "rho 0\nlabel 1 0\nnr_sv 1 1\nSV\n1 1:1\n-1 3:1\n");
    assert_ok(ctx, hr_model_load_buffer(ctx, open_ended.bytes, open_ended.size, &imported));
    sow_model(ctx, keep_model(imported));

    /* Other programs may add metadata, in any JSON. */
    const blob file = model_blob(ctx, imported);
    const blob header = header_of(file);
    const int64_t cut = sizeof HR_FILE_SIGNATURE - 1;
    const blob more =
        BLOB(", \"more\" :\n[{\"a\\u00e9\\\"\":[]},true,false,null,-1.5e+3,\"\u00e9\"]");
    sow(ctx, with_header(file, joined(joined((blob){header.bytes, cut}, more),
                                      (blob){header.bytes + cut, header.size - cut})));
}
