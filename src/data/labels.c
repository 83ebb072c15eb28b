/* Class labels. */
#include "data/labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"

/* Keeping the classes sorted as they are met costs classes^2 moves at worst, which this bounds. */
enum { MAX_CLASSES = 1 << 17 };

enum { MEMO_BITS = 10 };

static int compare_rows(const hr_target *target, int64_t a, int64_t b) {
    if (!target->numbers)
        return strcmp(hr_strings_at(&target->text, a), hr_strings_at(&target->text, b));
    return (target->numbers[a] > target->numbers[b]) - (target->numbers[a] < target->numbers[b]);
}

/* Never true of a NaN. */
static bool same_label(const hr_target *target, int64_t a, int64_t b) {
    return target->numbers ? target->numbers[a] == target->numbers[b]
                           : compare_rows(target, a, b) == 0;
}

/* How many of `n` rows, in ascending order of label, have a label below that of `row`. */
static int64_t rank_of(const hr_target *target, const int64_t *sorted, int64_t n, int64_t row) {
    int64_t low = 0;
    while (n > 0) {
        const int64_t half = n / 2;
        const bool below = compare_rows(target, sorted[low + half], row) < 0;
        low += below ? half + 1 : 0;
        n = below ? n - half - 1 : half;
    }
    return low;
}

static hr_status check_label(hr_context *ctx, const hr_data *data, int64_t row) {
    if (!data->target.numbers) return HR_OK;
    const double label = data->target.numbers[row];
    if (!isfinite(label))
        return hr_fail(ctx, HR_ERR_DATA, "%s: the label is %s", hr_target_place(data, row).text,
                       isnan(label) ? "NaN" : "infinite");
    if (label != trunc(label))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s: the label %s is not a whole number; classes are whole numbers or "
                       "words, and a continuous target calls for regression",
                       hr_target_place(data, row).text, hr_format_real(label).text);
    /* In text, 2^53 + 1 was read as 2^53. */
    if (fabs(label) >= 0x1p53)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s: the label %s is too large to tell from its neighbours; a class must be "
                       "below 2^53, or a word",
                       hr_target_place(data, row).text, hr_format_real(label).text);
    return HR_OK;
}

static uint64_t hash_label(const hr_target *target, int64_t row) {
    uint64_t bits = 0;
    if (target->numbers) memcpy(&bits, &target->numbers[row], sizeof bits);
    else
        for (const char *c = hr_strings_at(&target->text, row); *c; c++)
            bits = bits * 31 + (unsigned char)*c;
    return (bits ^ bits >> 32U) * UINT64_C(0x9E3779B97F4A7C15) >> (64U - MEMO_BITS);
}

/* Lists the first row of each class, in the order of their labels, and gives every row the
 * number of its class in the order that they were met. */
static hr_status find_first_rows(hr_context *ctx, const hr_data *data, int64_t *firsts,
                                 int64_t *n_classes, int32_t *met_as) {
    const hr_target *target = &data->target;
    int64_t memo[1 << MEMO_BITS] = {
        0}; /* For each hash, a row that spares most others the search. */
    int64_t n = 0;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        int64_t *like = &memo[hash_label(target, row)];
        if (row == 0 || !same_label(target, *like, row)) {
            HR_CHECK(check_label(ctx, data, row));
            const int64_t at = rank_of(target, firsts, n, row);
            if (at == n || !same_label(target, firsts[at], row)) {
                if (n == MAX_CLASSES)
                    return hr_fail(ctx, HR_ERR_DATA, "%s: there are more than %d distinct labels",
                                   hr_target_place(data, row).text, MAX_CLASSES);
                memmove(firsts + at + 1, firsts + at, (n - at) * sizeof *firsts);
                firsts[at] = row;
                met_as[row] = (int32_t)n++;
            }
            *like = firsts[at];
        }
        met_as[row] = met_as[*like];
    }
    *n_classes = n;
    return HR_OK;
}

/* Renumbers the rows' classes from the order in which they were met to that of their labels. */
static hr_status sort_numbers(hr_context *ctx, const int64_t *firsts, int64_t n_classes,
                              int32_t *row_class, int64_t n_rows) {
    int32_t *rank = NULL;
    HR_CHECK(HR_ALLOC(ctx, &rank, n_classes));
    for (int32_t c = 0; c < n_classes; c++) rank[row_class[firsts[c]]] = c;
    for (int64_t row = 0; row < n_rows; row++) row_class[row] = rank[row_class[row]];
    hr_free(ctx, rank);
    return HR_OK;
}

static hr_status name_classes(hr_context *ctx, const hr_target *target, const int64_t *firsts,
                              int64_t n, hr_classes *classes) {
    if (target->numbers) HR_CHECK(HR_ALLOC(ctx, &classes->values, n));
    for (int64_t c = 0; c < n; c++) {
        hr_numeral numeral = {""};
        if (target->numbers) {
            classes->values[c] = target->numbers[firsts[c]];
            numeral = hr_format_real(classes->values[c]);
        }
        const char *name = target->text.n ? hr_strings_at(&target->text, firsts[c]) : numeral.text;
        HR_CHECK(hr_strings_add(ctx, &classes->names, name));
    }
    return HR_OK;
}

hr_status hr_classes_find(hr_context *ctx, const hr_data *data, hr_classes *classes,
                          int32_t **row_class) {
    const hr_target *target = &data->target;
    const int64_t n_rows = data->matrix.n_rows;
    if (target->n_targets == 0) return hr_data_refuse_no_target(ctx, data, "labels");
    if (target->n_targets > 1)
        return hr_fail(ctx, HR_ERR_SHAPE, "the target has %" PRId64 " columns, where one is needed",
                       target->n_targets);
    hr_status status = HR_OK;
    int64_t *firsts = NULL;
    int32_t *numbers = NULL;
    int64_t n_classes = 0;
    *classes = (hr_classes){0};
    HR_TRY(HR_ALLOC(ctx, &firsts, hr_min(n_rows, MAX_CLASSES)));
    HR_TRY(HR_ALLOC(ctx, &numbers, n_rows));
    HR_TRY(find_first_rows(ctx, data, firsts, &n_classes, numbers));
    HR_TRY(sort_numbers(ctx, firsts, n_classes, numbers, n_rows));
    HR_TRY(name_classes(ctx, target, firsts, n_classes, classes));
    *row_class = numbers;
    numbers = NULL;
done:
    if (status != HR_OK) hr_classes_clear(classes);
    hr_free(ctx, numbers);
    hr_free(ctx, firsts);
    return status;
}

int32_t hr_classes_index(const hr_classes *classes, const char *label) {
    double value = 0.0;
    if (classes->values && (!hr_parse_real(label, &value) || isnan(value))) return HR_NO_CLASS;
    for (int64_t low = 0, high = classes->names.n; low < high;) {
        const int64_t c = (low + high) / 2;
        const int order = classes->values
                              ? (classes->values[c] > value) - (classes->values[c] < value)
                              : strcmp(hr_strings_at(&classes->names, c), label);
        if (order == 0) return (int32_t)c;
        if (order < 0) low = c + 1;
        else high = c;
    }
    return HR_NO_CLASS;
}

hr_status hr_classes_weigh(hr_context *ctx, const hr_classes *classes, const hr_option_value *map,
                           double *weight) {
    const char *unknown = NULL;
    for (int64_t c = 0; c < classes->names.n; c++) weight[c] = NAN;
    for (int64_t i = 0; i < map->n_numbers; i++) {
        const char *label = hr_strings_at(&map->labels, i);
        const int32_t c = hr_classes_index(classes, label);
        if (c == HR_NO_CLASS) unknown = label;
        else if (isnan(weight[c])) weight[c] = map->numbers[i];
        else return hr_fail(ctx, HR_ERR_OPTION, "class_weight names the label '%s' twice", label);
    }
    for (int64_t c = 0; c < classes->names.n; c++) {
        if (!isnan(weight[c])) continue;
        if (unknown)
            return hr_fail(ctx, HR_ERR_OPTION,
                           "class_weight names the label '%s', which no row has", unknown);
        weight[c] = 1.0;
    }
    return HR_OK;
}

void hr_classes_clear(hr_classes *classes) {
    hr_strings_clear(&classes->names);
    free(classes->values);
    classes->values = NULL;
}

hr_status hr_classes_too_few(hr_context *ctx, const hr_classes *classes, int64_t n_weighted) {
    if (classes->names.n == 1)
        return hr_fail(ctx, HR_ERR_DATA,
                       "classification needs 2 classes, but there is 1 class: only %s was found",
                       hr_strings_at(&classes->names, 0));
    return hr_fail(ctx, HR_ERR_DATA,
                   "classification needs 2 classes, but the weights leave %" PRId64
                   " class%s with a weight above zero",
                   n_weighted, n_weighted == 1 ? "" : "es");
}
