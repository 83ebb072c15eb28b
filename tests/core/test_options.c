/* Options of every type are parsed, checked and spelt from their row of a table. */
#include <string.h>

#include "core/options.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

enum { FLAG, COUNT, RATE, COLOUR, TITLE, SIZE, STEPS, COSTS, HOOK, START, N_OPTIONS };

#define INFO(option_name, option_type, text, ...)                                                  \
    .info = {.name = (option_name), .type = (option_type), .default_text = (text), __VA_ARGS__}

static const hr_option ROWS[N_OPTIONS] = {
    [FLAG] = {INFO("flag", HR_OPT_BOOL, "true")},
    [COUNT] = {INFO("count", HR_OPT_INT, "3", .alias = "n"), .min = -1, .max = 1000},
    [RATE] = {INFO("rate", HR_OPT_REAL, "auto", .words = "scale|auto"), .min = 0, .min_open = true,
              .max = INFINITY},
    [COLOUR] = {INFO("colour", HR_OPT_WORD, "red", .words = "red|green|sea-blue_ish|greenish")},
    [TITLE] = {INFO("title", HR_OPT_TEXT, "", .flags = HR_OPTION_UNSAVED)},
    [SIZE] = {INFO("size", HR_OPT_BYTES, "1K"), .min = 1, .max = 0x1p50},
    [STEPS] = {INFO("steps", HR_OPT_ARRAY, ""), .min = -1, .max = 1},
    [COSTS] = {INFO("costs", HR_OPT_MAP, "none", .words = "none"), .min = 0, .max = INFINITY},
    [HOOK] = {INFO("hook", HR_OPT_CALLBACK, "none", .words = "none")},
    [START] = {INFO("start", HR_OPT_MODEL, "none", .words = "none")},
};
static const hr_option_table TABLE = {"example", ROWS, N_OPTIONS};

static hr_options *defaults(hr_context *ctx) {
    hr_options *options = NULL;
    assert_ok(ctx, hr_options_from_table(ctx, &TABLE, &options));
    return keep_options(options);
}

static void defaults_come_from_the_table(void **state) {
    const hr_options *options = defaults(*state);
    assert_near(options->values[FLAG].number, 1, 0);
    assert_near(options->values[COUNT].number, 3, 0);
    assert_int_equal(options->values[COUNT].word, HR_NO_WORD);
    assert_int_equal(options->values[RATE].word, 1);
    assert_near(options->values[SIZE].number, 1024, 0);
    assert_int_equal(options->values[STEPS].n_numbers, 0);
    assert_null(options->values[HOOK].callback);
}

static void each_value_has_one_spelling_which_reads_back(void **state) {
    hr_context *ctx = *state;
    const char *const cases[][3] = {{"flag", "0", "false"},
                                    {"flag", "1", "true"},
                                    {"count", "+7", "7"},
                                    {"n", "1e3", "1000"},
                                    {"count", "-1", "-1"},
                                    {"rate", "0.250", "0.25"},
                                    {"rate", "scale", "scale"},
                                    {"colour", "sea_blue-ish", "sea-blue_ish"},
                                    {"title", "a-b_c", "a-b_c"},
                                    {"colour", "greenish", "greenish"},
                                    {"title", "a, b: c", "a, b: c"},
                                    {"size", "100", "100"},
                                    {"size", "1.5k", "1536"},
                                    {"size", "2 MiB", "2097152"},
                                    {"size", "4GB", "4294967296"},
                                    {"size", "1T", "1099511627776"},
                                    {"steps", "1.0, 0,-1", "1,0,-1"},
                                    {"costs", "cat:2.0,a\\,b\\:c:0", "cat:2,a\\,b\\:c:0"}};
    hr_options *options = defaults(ctx);
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        for (int spelling = 1; spelling <= 2; spelling++) {
            assert_ok(ctx, hr_options_set(ctx, options, cases[i][0], cases[i][spelling]));
            assert_string_equal(hr_options_get(options, cases[i][0]), cases[i][2]);
        }
    }
    assert_int_equal(options->values[COLOUR].word, 3);
    assert_all_near(options->values[STEPS].numbers, (double[]){1, 0, -1}, 3, 0);
    assert_string_equal(hr_strings_at(&options->values[COSTS].labels, 1), "a,b:c");
}

static void a_bad_value_is_explained_and_changes_nothing(void **state) {
    hr_context *ctx = *state;
    const char *const cases[][3] = {{"flag", "maybe", "true or false"},
                                    {"count", "2.5", "whole"},
                                    {"count", "1001", "at most 1000"},
                                    {"count", "-2", "at least -1"},
                                    {"count", "", "whole"},
                                    {"count", "3x", "whole"},
                                    {"rate", "0", "above 0"},
                                    {"rate", "inf", "finite"},
                                    {"rate", "nan", "finite"},
                                    {"rate", "0,5", "scale|auto"},
                                    {"colour", "gree", "red|green"},
                                    {"colour", "red|green", "one of"},
                                    {"size", "4X", "512M"},
                                    {"size", "0", "512M"},
                                    {"size", "-1G", "512M"},
                                    {"steps", "1,2", "at most 1"},
                                    {"steps", "1,,0", "list"},
                                    {"steps", "1;0", "list"},
                                    {"costs", "cat", "cat:2"},
                                    {"costs", "cat:", "cat:2"},
                                    {"costs", "cat:1,dog:-1", "least"},
                                    {"costs", "cat\\", "cat:2"},
                                    {"hook", "main", "function"},
                                    {"start", "a.hr", "model"}};
    const hr_options *untouched = defaults(ctx);
    hr_options *options = defaults(ctx);
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const char *name = cases[i][0], *value = cases[i][1];
        assert_fails(ctx, hr_options_set(ctx, options, name, value), HR_ERR_OPTION, name,
                     scratch_text("'%s'", value), cases[i][2]);
        assert_string_equal(hr_options_get(options, name), hr_options_get(untouched, name));
    }
}

static void an_unknown_name_is_answered_with_the_known_ones(void **state) {
    hr_options *options = defaults(*state);
    assert_fails(*state, hr_options_set(*state, options, "color", "red"), HR_ERR_OPTION, "'color'",
                 "example", "colour");
    assert_null(hr_options_get(options, "color"));
}

static void arrays_are_copied_and_checked(void **state) {
    hr_context *ctx = *state;
    hr_options *options = defaults(ctx);
    double steps[] = {0.1, -1};
    assert_ok(ctx, hr_options_set_array(ctx, options, "steps", steps, 2));
    steps[0] = NAN;
    assert_fails(ctx, hr_options_set_array(ctx, options, "steps", steps, 2), HR_ERR_OPTION, "nan");
    assert_fails(ctx, hr_options_set_array(ctx, options, "rate", steps, 2), HR_ERR_OPTION, "rate");
    assert_all_near(options->values[STEPS].numbers, (double[]){0.1, -1}, 2, 0);
    assert_string_equal(hr_options_get(options, "steps"), "0.1,-1");
}

static void any_map_survives_being_spelt(void **state) {
    enum { N_ENTRIES = 3, MAX_LENGTH = 4 };
    static const char alphabet[] = "a1 ,:\\|-";
    hr_context *ctx = *state;
    hr_options *options = defaults(ctx), *copy = defaults(ctx);
    uint64_t seed = 0;
    for (int round = 0; round < 500; round++) {
        char labels[N_ENTRIES][MAX_LENGTH + 1] = {""};
        double costs[N_ENTRIES];
        for (int i = 0; i < N_ENTRIES; i++) {
            for (int64_t at = random_below(&seed, MAX_LENGTH + 1); at > 0; at--)
                labels[i][at - 1] = alphabet[random_below(&seed, sizeof alphabet - 1)];
            costs[i] = exp(random_between(&seed, -700, 700));
        }
        const char *const keys[] = {labels[0], labels[1], labels[2]};
        assert_ok(ctx, hr_options_set_map(ctx, options, "costs", keys, costs, N_ENTRIES));
        assert_ok(ctx, hr_options_set(ctx, copy, "costs", hr_options_get(options, "costs")));

        const hr_option_value *map = &copy->values[COSTS];
        assert_int_equal(map->n_numbers, N_ENTRIES);
        assert_all_near(map->numbers, costs, N_ENTRIES, 0);
        for (int i = 0; i < N_ENTRIES; i++)
            assert_string_equal(hr_strings_at(&map->labels, i), labels[i]);
    }
}

static void callbacks_and_models_are_borrowed_and_not_saved(void **state) {
    hr_context *ctx = *state;
    hr_options *options = defaults(ctx);
    const hr_model *model = scratch(1, 1);
    assert_ok(ctx, hr_options_set_callback(ctx, options, "hook", release_kept, options));
    assert_ok(ctx, hr_options_set_model(ctx, options, "start", model));
    assert_true(options->values[HOOK].callback == release_kept);
    assert_ptr_equal(options->values[HOOK].user, options);
    assert_ptr_equal(options->values[START].model, model);
    assert_fails(ctx, hr_options_set_model(ctx, options, "hook", model), HR_ERR_OPTION, "hook");
    for (int i = 0; i < N_OPTIONS; i++)
        assert_int_equal(hr_option_is_saved(&ROWS[i]), i != TITLE && i != HOOK && i != START);
}

static void assert_group_is_described(hr_context *ctx, const char *group) {
    hr_options *options = NULL;
    assert_ok(ctx, hr_options_new(ctx, group, &options));
    keep_options(options);
    assert_non_null(hr_option_describe(group, 0));
    for (int64_t i = 0; hr_option_describe(group, i); i++) {
        const hr_option_info *info = hr_option_describe(group, i);
        assert_true(strlen(info->help) > 0);
        assert_ok(ctx, hr_options_set(ctx, options, info->name, info->default_text));
        if (info->alias)
            assert_ptr_equal(hr_options_get(options, info->alias),
                             hr_options_get(options, info->name));
    }
}

static void every_group_describes_options_that_it_accepts(void **state) {
    assert_group_is_described(*state, "reader");
    assert_group_is_described(*state, "search");
    for (int64_t i = 0; hr_learner_name(i); i++)
        assert_group_is_described(*state, hr_learner_name(i));
    hr_options *options = NULL;
    assert_fails(*state, hr_options_new(*state, "svn", &options), HR_ERR_OPTION, "svn", "svm");
    assert_null(hr_option_describe("svn", 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(defaults_come_from_the_table),
        TEST(each_value_has_one_spelling_which_reads_back),
        TEST(a_bad_value_is_explained_and_changes_nothing),
        TEST(an_unknown_name_is_answered_with_the_known_ones),
        TEST(arrays_are_copied_and_checked),
        TEST(any_map_survives_being_spelt),
        TEST(callbacks_and_models_are_borrowed_and_not_saved),
        TEST(every_group_describes_options_that_it_accepts),
    };
    return RUN_TESTS(tests);
}
