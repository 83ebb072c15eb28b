/* Out-of-bag answers and scores, against plain draws and a plain walk. */
#include <stdlib.h>

#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/plain_forest.h"
#include "support/random.h"
#include "support/scratch.h"

/* Each row's mean answer from the trees, `first` and later, that did not draw it. */
static double *plain_out_of_bag(const hr_model *model, const sample *s, uint64_t seed,
                                int64_t first) {
    const hr_matrix m = {.n_rows = s->n_rows,
                         .n_cols = s->n_cols,
                         .dtype = HR_F64,
                         .values = s->x,
                         .row_stride = s->n_cols,
                         .col_stride = 1};
    const hr_forest_plan plan = {.matrix = &m, .seed = seed, .n_draws = s->n_rows};
    const hr_ensemble trees = model_trees(model);
    const int64_t width = answer_width(model);
    double *sums = SCRATCH(double, s->n_rows *width);
    double *n_votes = SCRATCH(double, s->n_rows);
    for (int64_t t = first; t < trees.n_trees; t++) {
        const int64_t *drawn = keep(plain_weights(&plan, t), free);
        for (int64_t row = 0; row < s->n_rows; row++) {
            hr_link leaf = 0;
            if (drawn[row]) continue;
            plain_walk(&trees, t, &m, row, &leaf);
            hr_leaf_add(&trees, t, leaf, sums + row * width, 1);
            n_votes[row]++;
        }
    }
    for (int64_t i = 0; i < s->n_rows * width; i++) sums[i] /= n_votes[i / width];
    return sums;
}

static double plain_score(const sample *s, const double *answers, int64_t width) {
    double n = 0, n_right = 0, sum = 0, squares = 0, errors = 0;
    for (int64_t row = 0; row < s->n_rows; row++, answers += width) {
        if (isnan(*answers)) continue;
        int64_t best = 0;
        for (int64_t c = 1; c < width; c++) best = answers[c] > answers[best] ? c : best;
        n++;
        n_right += (double)best == s->y[row];
        sum += s->y[row];
        squares += pow(s->y[row], 2);
        errors += pow(s->y[row] - *answers, 2);
    }
    return width > 1 ? n_right / n : 1 - errors / (squares - sum * sum / n);
}

static void assert_out_of_bag(const hr_model *model, const sample *s, uint64_t seed,
                              int64_t first) {
    const double *want = plain_out_of_bag(model, s, seed, first);
    const double *got = model_values(model, "report/oob_prediction");
    for (int64_t i = 0; i < s->n_rows * answer_width(model); i++)
        assert_true(got[i] == want[i] || (isnan(got[i]) && isnan(want[i])));
    assert_near(*(const double *)model_values(model, "report/oob_score"),
                plain_score(s, want, answer_width(model)), 1e-12);
}

static void a_row_is_scored_by_the_trees_that_did_not_draw_it(void **state) {
    hr_context *ctx = *state;
    static const hr_criterion criteria[] = {HR_GINI, HR_SQUARED_ERROR};
    for (int64_t i = 0; i < HR_COUNT_OF(criteria); i++) {
        const sample s = criterion_sample(criteria[i], (sample_spec){.n_rows = 700, .n_cols = 5});
        const hr_data *data = sample_dense(ctx, &s);
        const warning_log *log = log_warnings(ctx);
        assert_out_of_bag(
            fit_forest(ctx, data, "oob_score=true n_estimators=37 seed=4 max_depth=6"), &s, 4, 0);
        assert_int_equal(log->count[HR_WARN_DATA], 0);
        assert_out_of_bag(fit_forest(ctx, data, "oob_score=true n_estimators=3"), &s, 0, 0);
        assert_contains(log->last[HR_WARN_DATA], "drawn by every tree");
    }
}

/* Fully grown trees know the label of every row that they drew. */
static void the_score_of_noise_is_chance(void **state) {
    const sample s = SAMPLE(.n_rows = 1000, .n_cols = 4, .n_classes = 1, .weighted = true);
    uint64_t seed = 1;
    for (int64_t row = 0; row < s.n_rows; row++) s.y[row] = (double)random_below(&seed, 2);
    const hr_model *model =
        fit_forest(*state, sample_dense(*state, &s), "oob_score=true n_estimators=40");
    assert_near(*(const double *)model_values(model, "report/oob_score"), 0.5, 0.06); /* 4 sigma. */
}

static void trees_that_drew_otherwise_are_left_out_of_the_score(void **state) {
    hr_context *ctx = *state;
    const sample s = criterion_sample(HR_GINI, (sample_spec){.n_rows = 100, .n_cols = 3});
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *model = fit_forest(ctx, data, "n_estimators=5 seed=1");
    for (int64_t n_trees = 5; n_trees < 60; n_trees += 30) {
        hr_options *options = learner_options(
            ctx, "forest",
            scratch_text("oob_score=true seed=2 n_estimators=%" PRId64, n_trees + 30));
        assert_ok(ctx, hr_options_set_model(ctx, options, "warm_start", model));
        const warning_log *log = log_warnings(ctx);
        model = fit_options(ctx, data, options);
        assert_out_of_bag(model, &s, 2, n_trees);
        assert_contains(log->last[HR_WARN_DATA], "new trees alone");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_row_is_scored_by_the_trees_that_did_not_draw_it),
        TEST(the_score_of_noise_is_chance),
        TEST(trees_that_drew_otherwise_are_left_out_of_the_score),
    };
    return RUN_DEVICE_TESTS(tests);
}
