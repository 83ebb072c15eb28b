/* The checkpoints of forests and of boosting. An input's first byte chooses a fit, and its second
 * whether the rest is given a right size and checksum, as one entry, or is the journal's own. */
#include <lzma.h>

#include "fuzz/fuzzer.h"
#include "support/fit.h"
#include "support/sample.h"

enum { N_CHOICES = 2, HEADER_BYTES = 32, ENTRY_HEAD_BYTES = 16 };

static const struct {
    const char *learner, *settings;
    int64_t n_rows;
} fits[] = {
    {"forest", "n_estimators=3 max_depth=2 oob_score=true", 12},
    {"forest", "n_estimators=3 max_depth=2 task=regress", 12},
    {"boost", "max_iter=3 early_stopping=false", 40},
    {"boost", "max_iter=3 task=regress loss=absolute_error", 100},
};

/* Each has the identity of its fit. */
static char headers[HR_COUNT_OF(fits)][HEADER_BYTES];

/* A fit that succeeds must give a model that passes the checks of loading, and predicts. */
static bool resume(hr_context *ctx, int64_t choice, const char *path) {
    const sample s = SAMPLE(.n_rows = fits[choice].n_rows, .n_cols = 2, .n_classes = 3);
    for (int64_t i = 0; i < s.n_rows; i++) sample_row(&s, i)[1] = i % 4 ? s.y[i] : 0.0;
    hr_data *data = sample_dense(ctx, &s);
    assert_ok(ctx, hr_data_set_categories(ctx, data, 1, (const char *[]){"a", "b", "c"}, 3));
    hr_options *options = learner_options(ctx, fits[choice].learner, fits[choice].settings);
    assert_ok(ctx, hr_options_set(ctx, options, "checkpoint", path));
    hr_model *model = NULL;
    if (!succeeds(ctx, hr_train(ctx, options, data, &model))) return false;
    reload(ctx, keep_model(model));
    (void)succeeds(ctx, hr_model_predict(ctx, model, data, SCRATCH(double, s.n_rows)));
    return true;
}

bool fuzz(hr_context *ctx, blob input) {
    if (input.size < N_CHOICES) return false;
    const int64_t choice = (uint8_t)input.bytes[0] % HR_COUNT_OF(fits);
    blob rest = {input.bytes + N_CHOICES, input.size - N_CHOICES};
    const uint64_t head[] = {rest.size, lzma_crc64((const uint8_t *)rest.bytes, rest.size, 0)};
    if (input.bytes[1]) rest = joined((blob){(char *)head, sizeof head}, rest);
    return resume(ctx, choice,
                  input_file("checkpoint", joined((blob){headers[choice], HEADER_BYTES}, rest)));
}

/* Entries are mostly arrays, so most changes are to a few bytes, in their place. */
blob mutate(hr_context *ctx, blob input, uint64_t *seed) {
    (void)ctx;
    if (input.size == 0 || random_below(seed, 8) == 0) return mutate_bytes(input, true);
    const int64_t at = random_below(seed, input.size);
    const blob few = mutate_bytes((blob){input.bytes + at, hr_min(8, input.size - at)}, false);
    memcpy(input.bytes + at, few.bytes, few.size);
    return input;
}

void set_up(hr_context *ctx) {
    for (int64_t choice = 0; choice < HR_COUNT_OF(fits); choice++) {
        const char *path = input_file("checkpoint", BLOB(""));
        assert_true(resume(ctx, choice, path));
        const blob file = read_blob(path);
        memcpy(headers[choice], file.bytes, HEADER_BYTES);
        sow(ctx, joined((blob){(char[]){(char)choice, false}, N_CHOICES},
                        (blob){file.bytes + HEADER_BYTES, file.size - HEADER_BYTES}));

        /* What a kill after each entry would leave. */
        blob seed = joined((blob){(char[]){(char)choice, true}, N_CHOICES}, BLOB(""));
        for (int64_t at = HEADER_BYTES, size = 0; at < file.size; at += ENTRY_HEAD_BYTES + size) {
            memcpy(&size, file.bytes + at, sizeof size);
            seed = joined(seed, (blob){file.bytes + at + ENTRY_HEAD_BYTES, size});
            sow(ctx, seed);
        }
    }
}
