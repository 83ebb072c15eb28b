#include "support/row_cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/sample.h"
#include "support/scratch.h"

enum { AREA, TOWN, SOLD, STREET };
enum { N_TRAINING = 1000, N_NEW = 60 };

static void write_cells(FILE *file, const double *numbers, const char *const *texts) {
    char date[32] = "";
    if (!isnan(numbers[SOLD]))
        (void)strftime(date, sizeof date, "%F %T", gmtime(&(time_t){(time_t)numbers[SOLD]}));
    (void)fprintf(file, "%.17g,%s,%s,%s", numbers[AREA], texts[TOWN] ? texts[TOWN] : "", date,
                  texts[STREET]);
}

/* Returns the price. */
static double draw_row(uint64_t *seed, bool is_new, double *numbers, const char **texts) {
    static const char *const towns[] = {NULL, "Oslo", "Köln", "Lima", "Unseen"};
    const int64_t town = random_below(seed, 4 + is_new);
    const int64_t street = random_below(seed, random_below(seed, 4) ? 80 : 100000);
    const double area = random_between(seed, 0.0, 4.0);
    const int64_t hour = random_below(seed, 20000);
    numbers[AREA] = area < 0.3 ? NAN : area;
    numbers[SOLD] = hour < 1000 ? NAN : 1.5e9 + 3600.0 * (double)hour;
    texts[TOWN] = towns[town];
    texts[STREET] = street > 0 ? scratch_text("street %" PRId64, street) : "";
    return area + (double)(town % 3 + street % 2 + (hour % 24 < 9)) + (double)hour / 1e4;
}

/* Gives the path of a file with the same rows as `numbers` and `texts`. */
static const char *draw_table(bool is_new, double *numbers, const char **texts) {
    uint64_t seed = is_new;
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    (void)fputs("area,town,sold,street,price,cheap,band\n", file);
    for (int64_t row = 0; row < (is_new ? N_NEW : N_TRAINING); row++) {
        const int64_t at = row * N_TABLE_COLUMNS;
        const double price = draw_row(&seed, is_new, numbers + at, texts + at);
        write_cells(file, numbers + at, texts + at);
        (void)fprintf(file, ",%g,%c,%c\n", price, "ny"[price < 4.0],
                      "lmh"[(price > 3.5) + (price > 5.0)]);
    }
    (void)fclose(file);
    return scratch_file(keep(text, free));
}

static hr_data *read_table(hr_context *ctx, const char *path, const char *target) {
    hr_options *options = learner_options(ctx, "reader", "format=csv");
    static const char *const targets[] = {"price", "cheap", "band"};
    const char *ignored = "";
    for (int64_t i = 0; i < HR_COUNT_OF(targets); i++)
        if (!strstr(target, targets[i]))
            ignored = scratch_text("%s%s%s", ignored, *ignored ? "," : "", targets[i]);
    hr_data *data = NULL;
    assert_ok(ctx, hr_options_set(ctx, options, "target", target));
    assert_ok(ctx, hr_options_set(ctx, options, "ignore", ignored));
    assert_ok(ctx, hr_data_read(ctx, path, options, &data));
    return keep_data(data);
}

static row_case train(hr_context *ctx, const char *learner, const char *settings,
                      const hr_data *data) {
    const hr_model *model = fit_options(ctx, data, learner_options(ctx, learner, settings));
    return (row_case){.name = scratch_text("%s %s", learner, settings),
                      .model = reload(ctx, model)};
}

row_case row_case_of_table(hr_context *ctx, const char *learner, const char *settings,
                           const char *target) {
    double *numbers = SCRATCH(double, (int64_t)N_TRAINING *N_TABLE_COLUMNS);
    const char **texts = SCRATCH(const char *, (int64_t)N_TRAINING *N_TABLE_COLUMNS);
    row_case c =
        train(ctx, learner, settings, read_table(ctx, draw_table(false, numbers, texts), target));
    assert_true(((const int64_t *)model_values(c.model, "transform/n_pooled"))[1] > 0);
    assert_true(((const int64_t *)model_values(c.model, "transform/categorical"))[3] > 64);
    c.data = read_table(ctx, draw_table(true, numbers, texts), target);
    c.numbers = numbers;
    c.texts = texts;
    return c;
}

/* As many rows as columns, so that they may stand for a precomputed kernel. */
static row_case of_matrix(hr_context *ctx, const char *learner, const char *settings,
                          bool is_sparse) {
    enum { SIDE = 45 };
    const sample old = SAMPLE(.n_rows = SIDE, .n_cols = SIDE, .n_classes = 3, .zeros = 0.3);
    const sample new = SAMPLE(.n_rows = N_NEW, .n_cols = SIDE, .n_classes = 3, .seed = 1);
    sample_fold_signs(&old);
    sample_fold_signs(&new);
    for (int64_t i = 0; strstr(settings, "precomputed") && i < SIDE; i++) {
        for (int64_t j = 0; j < i; j++) sample_row(&old, i)[j] = sample_row(&old, j)[i];
        sample_row(&old, i)[i] = SIDE;
    }
    const bool takes_gaps = strcmp(learner, "forest") == 0 && !is_sparse;
    for (int64_t row = 0; takes_gaps && row < N_NEW; row += 2)
        sample_row(&new, row)[row % SIDE] = NAN;
    row_case c =
        train(ctx, learner, settings, is_sparse ? sample_csr(ctx, &old) : sample_dense(ctx, &old));
    c.data = sample_dense(ctx, &new);
    c.numbers = new.x;
    return c;
}

bool row_case_at(hr_context *ctx, int64_t index, row_case *found) {
    static const struct {
        const char *learner, *settings;
        const char *target; /* Of the table; or NULL for a matrix. */
        bool is_sparse;
    } cases[] = {
        {"svm", "probability=true", "band", false},
        {"svm", "probability=true kernel=poly", "cheap", false},
        {"svm", "", "price", false},
        {"svm", "kernel=linear break_ties=true", NULL, false},
        {"svm", "kernel=sigmoid decision_function_shape=ovo", NULL, true},
        {"svm", "type=one-class probability=true", NULL, true},
        {"svm", "kernel=exp-chi2", NULL, false},
        {"svm", "kernel=chi2", NULL, true},
        {"svm", "kernel=normalized-chi2", NULL, false},
        {"svm", "kernel=precomputed", NULL, false},
        {"linear", "loss=logistic", "band", false},
        {"linear", "scale=none max_iter=5", "cheap", false},
        {"linear", "", "price", false},
        {"linear", "multi_class=ovo", NULL, false},
        {"forest", "n_estimators=20", "band,cheap", false},
        {"forest", "n_estimators=5", "price", false},
        {"forest", "n_estimators=300", NULL, false},
        {"forest", "n_estimators=2 min_samples_split=99", NULL, true},
        {"boost", "max_iter=90 early_stopping=false", "band,cheap", false},
        {"boost", "max_iter=10 calibrate=false", "cheap", false},
        {"boost", "max_iter=10 loss=poisson", "price", false},
    };
    if (index >= HR_COUNT_OF(cases)) return false;
    const char *learner = cases[index].learner;
    const char *settings = cases[index].settings;
    *found = cases[index].target ? row_case_of_table(ctx, learner, settings, cases[index].target)
                                 : of_matrix(ctx, learner, settings, cases[index].is_sparse);
    return true;
}

static void release(void *predictor) { hr_row_predictor_free(predictor); }

hr_row_predictor *row_predictor(hr_context *ctx, const hr_model *model, hr_answer answer) {
    hr_row_predictor *predictor = NULL;
    assert_ok(ctx, hr_row_predictor_new(ctx, model, answer, &predictor));
    return keep(predictor, release);
}
