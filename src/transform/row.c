/* Transforming one row. */
#include <stdlib.h>

#include "core/order.h"
#include "transform/transform.h"

double hr_transform_code(const hr_transform *transform, int64_t column, const char *name) {
    const hr_dictionaries *all = &transform->dictionaries;
    const hr_dictionary *d = bsearch(&column, all->columns, all->n, sizeof *d, hr_by_int64);
    const hr_category *found = hr_dictionary_find(d, name);
    if (found) return (double)found->code;
    return transform->n_pooled && transform->n_pooled[d - all->columns] > 0 ? (double)d->n : NAN;
}

void hr_transform_row(const hr_transform *transform, const double *cells, hr_dtype dtype,
                      void *features) {
    if (!transform->features) {
        for (int64_t c = 0; c < transform->n_cols; c++) hr_set_real(features, dtype, c, cells[c]);
        return;
    }
    double part = 0.0;
    for (int64_t i = 0; i < transform->n_features; i++) {
        const hr_feature_formula *f = &transform->features[i];
        if (i == 0 || f->column != f[-1].column || f->part != f[-1].part)
            part = hr_part_of(cells[f->column], f->part);
        hr_set_real(features, dtype, i, hr_feature_of(f, part));
    }
}

void hr_transform_restore(const hr_transform *transform, double *predictions, int64_t n) {
    if (!hr_transform_scales_target(transform)) return; /* Only then may they be on a GPU. */
    for (int64_t i = 0; i < n; i++)
        predictions[i] = predictions[i] * transform->target_scale + transform->target_shift;
}
