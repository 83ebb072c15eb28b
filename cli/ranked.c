/* The entries of an array, the largest first. */
#include "ranked.h"

#include <math.h>
#include <stdlib.h>

#include "process.h"
#include "report.h"

static int largest_first(const void *left, const void *right) {
    const ranked *a = left;
    const ranked *b = right;
    if (a->size != b->size) return a->size > b->size ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

double mean_size(const hr_array *matrix, int64_t index) {
    double sum = 0.0;
    for (int64_t i = index; i < matrix->n_values; i += matrix->shape[1])
        sum += fabs(array_value(matrix, i));
    return sum / (double)matrix->shape[0];
}

ranked *rank_entries(const hr_array *array) {
    const int64_t n = array->shape[array->n_dims - 1];
    ranked *order = need(calloc(n, sizeof *order));
    for (int64_t i = 0; i < n; i++)
        order[i] = (ranked){array->n_dims == 1 ? array_value(array, i) : mean_size(array, i), i};
    qsort(order, n, sizeof *order, largest_first);
    return order;
}
