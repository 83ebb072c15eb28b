/* Choosing the columns whose partial dependence is traced. */
#include "explain/curves.h"

#include "core/memory.h"
#include "io/names.h"

enum { AUTO_CURVES = 6 };

static bool has_column(const hr_curves *curves, int64_t column) {
    for (int64_t i = 0; i < curves->n; i++)
        if (curves->columns[i] == column) return true;
    return false;
}

static hr_status add_named(const hr_explainer *e, const hr_name_index *index, const char *name,
                           hr_curves *curves) {
    int64_t column = 0;
    HR_CHECK(hr_name_index_find(e->ctx, index, name, &column));
    if (column < 0)
        return hr_fail(e->ctx, HR_ERR_OPTION, "columns names %s, but the model has %s",
                       hr_quote(hr_token_of(name)).text, hr_quote_list(&e->columns).text);
    if (!has_column(curves, column)) curves->columns[curves->n++] = column;
    return HR_OK;
}

hr_status hr_curves_find(const hr_explainer *e, hr_curves *curves) {
    const hr_option_value *setting = &e->settings[HR_EXPLAIN_COLUMNS];
    if (setting->word != HR_NO_WORD) return HR_OK;
    hr_status status = HR_OK;
    hr_strings names = {0};
    hr_name_index index = {0};
    HR_TRY(hr_split_names(e->ctx, setting->text, &names));
    if (names.n == 0) HR_TRY(hr_fail(e->ctx, HR_ERR_OPTION, "columns names no column"));
    HR_TRY(hr_name_index_open(e->ctx, &e->columns, &index));
    HR_TRY(HR_ALLOC(e->ctx, &curves->columns, names.n));
    for (int64_t i = 0; i < names.n; i++)
        HR_TRY(add_named(e, &index, hr_strings_at(&names, i), curves));
done:
    hr_name_index_close(e->ctx, &index);
    hr_strings_clear(&names);
    return status;
}

/* The sum over the outputs, of which each has a run of `n_cols` in the array. */
static double importance_of(const hr_array *importances, int64_t n_cols, int64_t column) {
    double sum = 0.0;
    for (int64_t i = column; i < importances->n_values; i += n_cols)
        sum += ((const double *)importances->values)[i];
    return sum;
}

static int64_t most_important_left(const hr_array *importances, int64_t n_cols,
                                   const hr_curves *curves) {
    int64_t best = -1;
    for (int64_t c = 0; c < n_cols; c++)
        if (!has_column(curves, c) && (best < 0 || importance_of(importances, n_cols, c) >
                                                       importance_of(importances, n_cols, best)))
            best = c;
    return best;
}

hr_status hr_curves_choose(const hr_explainer *e, hr_curves *curves) {
    const int64_t n_cols = e->columns.n;
    const hr_array *importances = hr_arrays_find(e->results, "permutation/mean");
    if (!importances) importances = hr_arrays_find(e->results, "shap/mean_abs");
    if (e->settings[HR_EXPLAIN_COLUMNS].word == HR_CURVES_ALL) importances = NULL;
    const int64_t n = importances ? hr_min(AUTO_CURVES, n_cols) : n_cols;
    HR_CHECK(HR_ALLOC(e->ctx, &curves->columns, n));
    for (; curves->n < n; curves->n++)
        curves->columns[curves->n] =
            importances ? most_important_left(importances, n_cols, curves) : curves->n;
    return HR_OK;
}
