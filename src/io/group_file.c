/* The groups of rows. */
#include "io/group_file.h"

#include <math.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "io/levels.h"
#include "io/numbers.h"

int64_t hr_group_of(hr_token text) {
    int64_t whole = 0;
    double real = 0.0;
    if (!hr_number_is_code(text)) {
        if (hr_scan_int(text.first, text.last, &whole) == text.last) return whole;
        /* 7.0 is the group 7, but 1.10 is not 1.1. */
        if (hr_scan_real(text.first, text.last, &real) == text.last && fabs(real) < 0x1p53 &&
            real == trunc(real))
            return (int64_t)real;
    }
    return (int64_t)(hr_hash_text(text) >> 1U);
}

hr_status hr_group_file_read(hr_context *ctx, const char *path, const char *encoding,
                             hr_label_file *groups) {
    groups->holds_groups = true;
    HR_CHECK(hr_label_file_read(ctx, path, encoding, groups));
    const hr_target *values = &groups->target;
    if (values->n_targets > 1)
        return hr_fail(ctx, HR_ERR_DATA, "%s has %" PRId64 " values a row, but a row has one group",
                       groups->origin.name, values->n_targets);
    for (int64_t i = 0; values->text.n == 0 && i < groups->n_rows; i++)
        if (!(fabs(values->numbers[i]) < 0x1p53) || values->numbers[i] != trunc(values->numbers[i]))
            return hr_fail(ctx, HR_ERR_DATA, "%s: the group %s is not a whole number below 2^53",
                           hr_origin_place(&groups->origin, i, i).text,
                           hr_format_real(values->numbers[i]).text);
    return HR_OK;
}

hr_status hr_group_file_attach(hr_context *ctx, const hr_label_file *groups, hr_data *chunk) {
    const hr_target *values = &groups->target;
    HR_CHECK(HR_RESIZE(ctx, &chunk->groups, chunk->matrix.n_rows));
    for (int64_t i = 0, row = chunk->first_row; i < chunk->matrix.n_rows; i++, row++)
        chunk->groups[i] = values->text.n > 0
                               ? hr_group_of(hr_token_of(hr_strings_at(&values->text, row)))
                               : (int64_t)values->numbers[row];
    return HR_OK;
}
