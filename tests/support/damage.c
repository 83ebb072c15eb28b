/* Model files whose checksum is right, but whose arrays are not. */
#include "support/damage.h"

#include <string.h>
#include <zlib.h>

#include "support/harness.h"
#include "support/scratch.h"

/* Returns whether the file was refused. */
static bool load_and_use(hr_context *ctx, unsigned char *file, int64_t size, const hr_data *data,
                         model_use use) {
    const uint32_t crc = (uint32_t)crc32_z(0, file, size - 4);
    memcpy(file + size - 4, &crc, 4);
    hr_model *model = NULL;
    const hr_status loaded = hr_model_load_buffer(ctx, file, size, &model);
    assert_int_equal(loaded, model ? HR_OK : HR_ERR_MODEL);
    if (!model) return true;
    use(ctx, model, data);
    hr_model_free(model);
    return false;
}

double try_damage(hr_context *ctx, const hr_model *model, const hr_data *data, model_use use) {
    static const unsigned char flips[] = {0x01, 0x06, 0x80, 0xFF};
    int64_t size = 0, header = 0, n_refused = 0;
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "16M"));
    assert_ok(ctx, hr_model_save_buffer(ctx, model, NULL, &size));
    unsigned char *file = scratch(size, 1);
    assert_ok(ctx, hr_model_save_buffer(ctx, model, file, &size));
    memcpy(&header, file, sizeof header);
    for (int64_t at = 8 + header; at < size - 4; at++) {
        for (int64_t f = 0; f < HR_COUNT_OF(flips); f++) {
            file[at] ^= flips[f];
            n_refused += load_and_use(ctx, file, size, data, use);
            file[at] ^= flips[f];
        }
    }
    assert_false(load_and_use(ctx, file, size, data, use));
    return (double)n_refused / (double)((size - header) * HR_COUNT_OF(flips));
}
