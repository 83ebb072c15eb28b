/* A checkpoint whose checksum is right, but whose round is not. */
#include <lzma.h>

#include "boost/backend.h"
#include "io/files.h"
#include "support/fit.h"
#include "support/sample.h"

enum { CHECKSUM_AT = 40, ROUND_AT = 48 };

/* Fits one round, gives its last twig, which is a leaf, that value, and fits again. */
static hr_status resume_with_leaf(hr_context *ctx, float value) {
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 2, .n_classes = 2);
    const char *path = named_file("checkpoint", BLOB(""));
    const hr_options *options =
        learner_options(ctx, "boost", scratch_text("max_iter=1 checkpoint=%s", path));
    fit_options(ctx, sample_dense(ctx, &s), options);

    const blob file = read_blob(path);
    memcpy(file.bytes + file.size - sizeof(hr_twig) + offsetof(hr_twig, value), &value,
           sizeof value);
    const uint64_t crc = lzma_crc64((uint8_t *)file.bytes + ROUND_AT, file.size - ROUND_AT, 0);
    memcpy(file.bytes + CHECKSUM_AT, &crc, sizeof crc);
    write_blob(path, file);
    return try_options(ctx, sample_dense(ctx, &s), options);
}

static void a_leaf_that_is_not_finite_is_refused(void **state) {
    hr_context *ctx = *state;
    assert_ok(ctx, resume_with_leaf(ctx, 0.5F));
    assert_fails(ctx, resume_with_leaf(ctx, NAN), HR_ERR_MODEL, "checkpoint", "is damaged");
    assert_fails(ctx, resume_with_leaf(ctx, -INFINITY), HR_ERR_MODEL, "checkpoint", "is damaged");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_leaf_that_is_not_finite_is_refused)};
    return RUN_TESTS(tests);
}
