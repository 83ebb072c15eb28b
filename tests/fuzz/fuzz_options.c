/* Options. An input is the name of a group, and then lines of NAME=VALUE. */
#include "core/context_state.h"
#include "fuzz/fuzzer.h"
#include "support/fit.h"
#include "support/sample.h"

static const char *const groups[] = {"svm",    "linear", "forest",  "boost",
                                     "reader", "search", "explain", "context"};

/* A refused value changes nothing, and the text of an accepted one reads back as the same. */
static bool set(hr_context *ctx, hr_options *options, const char *name, const char *value) {
    int64_t row = 0;
    if (!succeeds(ctx, hr_options_find(ctx, options, name, &row))) return false;
    const char *before = scratch_text("%s", hr_options_get(options, name));
    if (!succeeds(ctx, hr_options_set(ctx, options, name, value))) {
        assert_string_equal(hr_options_get(options, name), before);
        return false;
    }
    const hr_option_value first = options->values[row];
    const char *text = scratch_text("%s", first.text);
    assert_ok(ctx, hr_options_set(ctx, options, name, text));
    const hr_option_value *again = &options->values[row];
    assert_string_equal(again->text, text);
    assert_true(again->word == first.word && again->number == first.number);
    assert_true(again->is_share == first.is_share && again->n_numbers == first.n_numbers);
    return true;
}

static bool set_on_context(const char *name, const char *value) {
    hr_context *ctx = NULL;
    assert_int_equal(hr_context_new(&ctx), HR_OK);
    keep_context(ctx);
    return succeeds(ctx, hr_context_set(ctx, name, value)) && set(ctx, ctx->settings, name, value);
}

/* These lists are parsed only in training. */
static void train_with_interactions(hr_context *ctx, const char *lists) {
    const sample s = SAMPLE(.n_rows = 8, .n_cols = 3, .n_classes = 2);
    hr_options *options = learner_options(ctx, "boost", "max_iter=1");
    hr_model *model = NULL;
    assert_ok(ctx, hr_options_set(ctx, options, "interaction_cst", lists));
    if (succeeds(ctx, hr_train(ctx, options, sample_dense(ctx, &s), &model))) keep_model(model);
}

bool fuzz(hr_context *ctx, blob input) {
    const char *group = blob_text(take_until(&input, "\n"));
    const bool is_context = strcmp(group, "context") == 0;
    hr_options *options = NULL;
    if (!is_context && !succeeds(ctx, hr_options_new(ctx, group, &options))) return false;
    keep_options(options);
    bool is_any_set = false;
    while (input.size > 0) {
        blob line = take_until(&input, "\n");
        const char *name = blob_text(take_until(&line, "="));
        is_any_set |= is_context ? set_on_context(name, blob_text(line))
                                 : set(ctx, options, name, blob_text(line));
    }
    const char *lists = options ? hr_options_get(options, "interaction_cst") : NULL;
    if (lists && strcmp(lists, "none") != 0) train_with_interactions(ctx, lists);
    return is_any_set;
}

blob mutate(hr_context *ctx, blob input, uint64_t *seed) {
    (void)ctx;
    return mutate_text(input, seed);
}

void set_up(hr_context *ctx) {
    static const char *const examples[] = {"svm\nclass_weight=cat:2,a\\,b\\::1e-3,+1: 0.5",
                                           "forest\nmax_features=0.25\nmax_samples=3",
                                           "forest\nmonotonic_cst=1,0, -1",
                                           "linear\nalphas=0.1,1e3",
                                           "boost\ninteraction_cst=0,1;2",
                                           "reader\nchunk_size=1.5 MiB\nkeep=a\\,b,c",
                                           "context\ndevice=cpu,cuda:1\nmax_memory=4G",
                                           "context\ndevice=all\nn_jobs=-2"};
    for (int64_t i = 0; i < HR_COUNT_OF(examples); i++) sow(ctx, text_blob(examples[i]));
    for (int64_t g = 0; g < HR_COUNT_OF(groups); g++) {
        const hr_option_info *option = NULL;
        for (int64_t i = 0; (option = hr_option_describe(groups[g], i)); i++)
            sow(ctx, text_blob(
                         scratch_text("%s\n%s=%s", groups[g], option->name, option->default_text)));
    }
}
