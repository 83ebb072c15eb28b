/* The task and the loss that the options of boosting ask for. */
#include "boost/boost.h"
#include "boost/purpose.h"
#include "support/fit.h"
#include "support/harness.h"

static void never_called(void) { fail(); }

static hr_options *options_of(hr_context *ctx, const char *settings, bool custom) {
    hr_options *options = learner_options(ctx, "boost", settings);
    if (custom)
        assert_ok(ctx, hr_options_set_callback(ctx, options, "custom_loss", never_called, NULL));
    return options;
}

static hr_status resolve(hr_context *ctx, const hr_options *options, int64_t n_classes,
                         hr_loss_kind *loss) {
    const hr_task_kind task = hr_boost_purpose(options).task;
    const hr_training training = {.options = options,
                                  .n_outputs = 1,
                                  .classes = task == HR_TASK_CLASSIFY ? &(hr_classes){0} : NULL,
                                  .class_starts = (const int64_t[]){0, n_classes},
                                  .task = task};
    return hr_boost_loss(ctx, &training, loss);
}

static void a_task_implies_a_loss_and_a_loss_a_task(void **state) {
    static const struct {
        const char *settings;
        hr_task_kind task;
        hr_loss_kind loss;
    } cases[] = {{"task=regress", HR_TASK_REGRESS, HR_LOSS_SQUARED},
                 {"task=rank", HR_TASK_RANK, HR_LOSS_LISTNET},
                 {"class_weight=balanced", HR_TASK_CLASSIFY, HR_LOSS_LOG},
                 {"objective=tweedie", HR_TASK_REGRESS, HR_LOSS_TWEEDIE},
                 {"loss=listnet", HR_TASK_RANK, HR_LOSS_LISTNET},
                 {"seed=1", HR_TASK_REGRESS, HR_LOSS_CUSTOM},
                 {"task=classify", HR_TASK_CLASSIFY, HR_LOSS_CUSTOM},
                 {"loss=custom class_weight=1:2", HR_TASK_CLASSIFY, HR_LOSS_CUSTOM}};
    assert_true(hr_boost_purpose(options_of(*state, "seed=1", false)).open);
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const hr_options *options =
            options_of(*state, cases[i].settings, cases[i].loss == HR_LOSS_CUSTOM);
        hr_loss_kind loss = HR_LOSS_AUTO;
        assert_false(hr_boost_purpose(options).open);
        assert_int_equal(hr_boost_purpose(options).task, cases[i].task);
        assert_ok(*state, resolve(*state, options, 2, &loss));
        assert_int_equal(loss, cases[i].loss);
    }
}

static void the_words_of_loss_are_its_kinds(void **state) {
    hr_options *options = options_of(*state, "seed=1", false);
    for (hr_loss_kind loss = HR_LOSS_AUTO; loss <= HR_LOSS_CUSTOM; loss++) {
        assert_ok(*state, hr_options_set(*state, options, "loss", hr_loss_name(loss)));
        assert_int_equal(options->values[HR_BOOST_LOSS].word, loss);
    }
}

static void contradictions_are_refused(void **state) {
    static const struct {
        const char *settings;
        bool custom;
        const char *message;
    } cases[] = {
        {"task=classify loss=gamma", false, "gamma is for regression, not for classification"},
        {"task=rank", true, "not for ranking"},
        {"loss=huber class_weight=balanced", false, "class_weight is not for regression"},
        {"loss=custom", false, "custom_loss is not set"},
        {"loss=huber", true, "custom_loss is set"},
        {"task=classify", true, "two classes, and there are 3"}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        hr_loss_kind loss = HR_LOSS_AUTO;
        assert_fails(
            *state,
            resolve(*state, options_of(*state, cases[i].settings, cases[i].custom), 3, &loss),
            HR_ERR_OPTION, cases[i].message);
    }
}

static void values_out_of_range_are_refused(void **state) {
    hr_context *ctx = *state;
    hr_options *options = options_of(ctx, "budget=4.99", false);
    assert_fails(ctx, hr_options_set(ctx, options, "budget", "5"), HR_ERR_OPTION,
                 "above 0 and below 5");
    assert_fails(ctx, hr_options_set(ctx, options, "valid", "a.svm"), HR_ERR_OPTION, "a data set");
    assert_fails(ctx, hr_options_set_data(ctx, options, "init", NULL), HR_ERR_OPTION,
                 "does not take a data set");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_task_implies_a_loss_and_a_loss_a_task),
        TEST(the_words_of_loss_are_its_kinds),
        TEST(contradictions_are_refused),
        TEST(values_out_of_range_are_refused),
    };
    return RUN_TESTS(tests);
}
