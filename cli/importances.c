/* The importances of a model's columns. */
#include "importances.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "report.h"
#include "text.h"

static const struct {
    const char *array, *heading;
} kinds[MAX_IMPORTANCE_KINDS] = {
    {"feature_importances", "importance"},
    {"cover_importances", "cover"},
    {"count_importances", "count"},
};

importances importances_of(const session *s, const hr_model *model) {
    importances all = {0};
    for (; all.n_kinds < MAX_IMPORTANCE_KINDS; all.n_kinds++) {
        hr_arrays *derived = NULL;
        const hr_status status = hr_model_derive(s->ctx, model, kinds[all.n_kinds].array, &derived);
        if (status == HR_ERR_UNSUPPORTED && all.n_kinds > 0) break;
        check(s, status);
        all.kinds[all.n_kinds] = hr_arrays_at(derived, 0);
    }
    return all;
}

typedef struct ranked_column {
    double importance;
    int64_t index;
    const char *name; /* NULL if the model has none. */
} ranked_column;

static int by_falling_importance(const void *left, const void *right) {
    const ranked_column *a = left;
    const ranked_column *b = right;
    if (a->importance != b->importance) return a->importance > b->importance ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void print_importances(const hr_model *model, const importances *all) {
    const hr_arrays *arrays = hr_model_arrays(model);
    const hr_array *names = hr_arrays_find(arrays, "transform/column_names");
    const int64_t base = (int64_t)array_value(hr_arrays_find(arrays, "transform/index_base"), 0);
    const double *shares = all->kinds[0]->values;

    int64_t n = 0;
    for (int64_t j = 0; j < all->kinds[0]->n_values; j++) n += shares[j] > 0;
    ranked_column *columns = need(calloc(n + 1, sizeof *columns));
    const char *name = names ? names->values : NULL;
    for (int64_t j = 0, i = 0; i < n; j++) {
        if (shares[j] > 0) columns[i++] = (ranked_column){shares[j], j, name};
        if (name) name += strlen(name) + 1;
    }
    qsort(columns, n, sizeof *columns, by_falling_importance);

    putchar('\n');
    for (int k = 0; k < all->n_kinds; k++) printf("%10s  ", kinds[k].heading);
    puts("column");
    for (const ranked_column *c = columns; c < columns + n; c++) {
        char *text = c->name ? text_printable(c->name) : formatted("%" PRId64, base + c->index);
        for (int k = 0; k < all->n_kinds; k++)
            printf("%10.6f  ", array_value(all->kinds[k], c->index));
        puts(text);
        free(text);
    }
    free(columns);
}
