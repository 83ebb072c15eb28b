/* The importances of a model's columns, for people. */
#include "importances.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "report.h"
#include "text.h"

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

void print_importances(const hr_model *model, const hr_array *importances) {
    const hr_arrays *arrays = hr_model_arrays(model);
    const hr_array *names = hr_arrays_find(arrays, "transform/column_names");
    const int64_t base = (int64_t)array_value(hr_arrays_find(arrays, "transform/index_base"), 0);
    const double *shares = importances->values;

    int64_t n = 0;
    for (int64_t j = 0; j < importances->n_values; j++) n += shares[j] > 0;
    ranked_column *columns = need(calloc(n + 1, sizeof *columns));
    const char *name = names ? names->values : NULL;
    for (int64_t j = 0, i = 0; i < n; j++) {
        if (shares[j] > 0) columns[i++] = (ranked_column){shares[j], base + j, name};
        if (name) name += strlen(name) + 1;
    }
    qsort(columns, n, sizeof *columns, by_falling_importance);

    puts("\nimportance  column");
    for (const ranked_column *c = columns; c < columns + n; c++) {
        char *text = c->name ? text_printable(c->name) : formatted("%" PRId64, c->index);
        printf("%10.6f  %s\n", c->importance, text);
        free(text);
    }
    free(columns);
}
