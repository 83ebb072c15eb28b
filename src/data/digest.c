/* A digest is a sum, with a term for each value that is not zero. */
#include "data/digest.h"

#include <lzma.h>
#include <math.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/random.h"
#include "data/entries.h"
#include "data/take.h"

uint64_t hr_text_digest(const char *text) {
    return lzma_crc64((const uint8_t *)text, strlen(text), 0);
}

uint64_t hr_strings_digest(const hr_strings *list) {
    return lzma_crc64((const uint8_t *)list->bytes, list->n_bytes, 0);
}

static uint64_t term(uint64_t key, int64_t column, double value) {
    uint64_t bits = 1;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    return value == 0.0 ? 0 : hr_random(key ^ bits, column);
}

static uint64_t digest_row(const hr_data *data, const hr_matrix *m, int64_t row, uint64_t key) {
    enum { WEIGHT = -2, GROUP = -3, FIRST_TARGET = -4 }; /* As if they were columns. */
    const hr_target *target = &data->target;
    const hr_span span = hr_row_entries(m, row);
    uint64_t sum = term(key, WEIGHT, hr_row_weight(data, row));
    if (data->groups) sum += hr_random(key ^ (uint64_t)data->groups[row], GROUP);
    for (int64_t t = 0, at = row * target->n_targets; t < target->n_targets; t++, at++)
        sum += target->numbers ? term(key, FIRST_TARGET - t, target->numbers[at])
                               : hr_random(key ^ hr_text_digest(hr_strings_at(&target->text, at)),
                                           FIRST_TARGET - t);
    for (int64_t e = span.first; e < span.last; e++) {
        const hr_entry entry = hr_entry_at(m, row, e);
        sum += term(key, entry.column, entry.value);
    }
    return sum;
}

hr_status hr_data_digest(hr_context *ctx, const hr_data *data, int64_t first_row,
                         uint64_t *digest) {
    hr_status status = HR_OK;
    hr_matrix copy = {0};
    const hr_matrix *m = data->matrix.gpu == HR_ON_HOST ? &data->matrix : &copy;
    uint64_t sum = 0;
    if (m == &copy) HR_TRY(hr_matrix_to_host(ctx, &data->matrix, &copy));
#pragma omp parallel for num_threads(hr_threads_for(ctx, hr_product(m->n_rows, m->n_cols))) reduction(+ : sum)
    for (int64_t row = 0; row < m->n_rows; row++)
        sum += digest_row(data, m, row, hr_random(0, first_row + row));
    *digest = sum;
done:
    hr_free(ctx, (void *)copy.values);
    return status;
}
