/* A classifier's scores as tables for people. */
#include "class_tables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "text.h"

/* The width is fixed, so that a report is the same on any terminal and in a file. */
enum { MAX_MATRIX_WIDTH = 132, MAX_MISTAKES_SHOWN = 20 };

#define COUNT_FORMAT ".10g" /* Rows may have weights, so a count need not be whole. */

typedef struct classes {
    int64_t n, n_known;
    char **names; /* Printable. */
    int name_width;
    const double *confusion; /* n x n, true class by predicted; NULL if there are too many. */
} classes;

static const double *values_of(const hr_arrays *scores, const char *name) {
    return hr_arrays_find(scores, name)->values;
}

static int wider(int a, int b) { return a > b ? a : b; }

static classes classes_of(const hr_arrays *scores, int64_t n_known) {
    const hr_array *confusion = hr_arrays_find(scores, "confusion");
    classes k = {.n = hr_arrays_find(scores, "support")->n_values,
                 .n_known = n_known,
                 .name_width = text_width("class"),
                 .confusion = confusion ? confusion->values : NULL};
    k.names = need(calloc(k.n, sizeof *k.names));
    const char *name = hr_arrays_find(scores, "classes")->values;
    for (int64_t c = 0; c < k.n; c++, name += strlen(name) + 1) {
        k.names[c] = text_printable(name);
        k.name_width = wider(k.name_width, text_width(k.names[c]));
    }
    return k;
}

/* printf() would pad by bytes, not by columns. */
static void print_left(const char *text, int width) {
    printf("%s%*s", text, width - text_width(text), "");
}

static void print_right(const char *text, int width) {
    printf("%*s%s", width - text_width(text), "", text);
}

static void print_figures(const classes *k, const hr_arrays *scores) {
    const double *precision = values_of(scores, "precision");
    const double *recall = values_of(scores, "recall");
    const double *f1 = values_of(scores, "f1");
    const double *support = values_of(scores, "support");
    printf("\n%-*s  precision  recall      f1    support\n", k->name_width, "class");
    for (int64_t c = 0; c < k->n; c++) {
        print_left(k->names[c], k->name_width);
        printf("  %9.4f  %6.4f  %6.4f %10" COUNT_FORMAT "%s\n", precision[c], recall[c], f1[c],
               support[c], c < k->n_known ? "" : "  (not in the model)");
    }
}

/* The width of a column of the matrix, with the space before it. */
static int column_width(const classes *k, int64_t predicted) {
    int width = text_width(k->names[predicted]);
    for (int64_t actual = 0; actual < k->n; actual++) {
        const double count = k->confusion[actual * k->n + predicted];
        width = wider(width, snprintf(NULL, 0, "%" COUNT_FORMAT, count));
    }
    return 1 + width;
}

/* Only the model's classes can be predicted, so only they have columns. */
static void print_matrix(const classes *k, const int *widths) {
    printf("\nConfusion matrix (true classes down, predicted across)\n%*s", k->name_width, "");
    for (int64_t c = 0; c < k->n_known; c++) print_right(k->names[c], widths[c]);
    putchar('\n');
    for (int64_t actual = 0; actual < k->n; actual++) {
        print_left(k->names[actual], k->name_width);
        for (int64_t c = 0; c < k->n_known; c++)
            printf("%*" COUNT_FORMAT, widths[c], k->confusion[actual * k->n + c]);
        putchar('\n');
    }
}

static int compare_cells(const void *a, const void *b) {
    const double *x = *(const double *const *)a;
    const double *y = *(const double *const *)b;
    if (*x != *y) return *x > *y ? -1 : 1;
    return x < y ? -1 : 1;
}

static void print_mistakes(const classes *k) {
    const double **cells = need(calloc(k->n * k->n_known, sizeof *cells));
    int64_t n_cells = 0;
    for (int64_t actual = 0; actual < k->n; actual++) {
        const double *row = k->confusion + actual * k->n;
        for (int64_t c = 0; c < k->n_known; c++)
            if (c != actual && row[c] > 0.0) cells[n_cells++] = &row[c];
    }
    qsort(cells, n_cells, sizeof *cells, compare_cells);

    const int64_t n_shown = n_cells < MAX_MISTAKES_SHOWN ? n_cells : MAX_MISTAKES_SHOWN;
    printf("\nThe confusion matrix is too wide to print; --json gives all of it.\n");
    if (n_cells > 0)
        printf("Its largest mistakes (%" PRId64 " of %" PRId64 "):\n%10s  %-*s  predicted\n",
               n_shown, n_cells, "count", k->name_width, "true");
    for (int64_t i = 0; i < n_shown; i++) {
        const int64_t cell = cells[i] - k->confusion;
        printf("%10" COUNT_FORMAT "  ", *cells[i]);
        print_left(k->names[cell / k->n], k->name_width);
        printf("  %s\n", k->names[cell % k->n]);
    }
    free(cells);
}

static void print_confusion(const classes *k) {
    int widths[MAX_MATRIX_WIDTH] = {0}; /* Each is at least 2, so the loop ends within them. */
    int total = k->name_width;
    for (int64_t c = 0; c < k->n_known && total <= MAX_MATRIX_WIDTH; c++) {
        widths[c] = column_width(k, c);
        total += widths[c];
    }
    if (total <= MAX_MATRIX_WIDTH) print_matrix(k, widths);
    else print_mistakes(k);
}

void print_class_tables(const hr_arrays *scores, int64_t n_known) {
    const classes k = classes_of(scores, n_known);
    print_figures(&k, scores);
    if (k.confusion) print_confusion(&k);
    else printf("\nThere are too many classes for a confusion matrix.\n");
    for (int64_t c = 0; c < k.n; c++) free(k.names[c]);
    free(k.names);
}
