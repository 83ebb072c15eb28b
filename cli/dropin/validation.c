/* Cross-validation on the originals' folds. */
#include "validation.h"

#include <stdlib.h>

#include "results.h"

/* Each split lists every row, so leaving one out is done in batches of about this many numbers. */
enum { MAX_LISTED_ROWS = 1 << 26, MIN_BATCH = 10 };

hr_search *search_over(const folds *f, int64_t first, int64_t last, const hr_options *settings) {
    hr_search *search = NULL;
    must(hr_search_new(tool_context(), settings, &search));
    int64_t *train = need(calloc(f->n_rows, sizeof *train));
    for (int64_t fold = first; fold < last; fold++) {
        const int64_t start = f->starts[fold], n_test = fold_size(f, fold);
        const int64_t n_train = f->n_rows - n_test;
        for (int64_t i = 0; i < n_train; i++) train[i] = f->rows[i < start ? i : i + n_test];
        must(hr_search_add_split(tool_context(), search, train, n_train, f->rows + start, n_test));
    }
    free(train);
    return search;
}

/* The library numbers classes by ascending label. This is its number for each of ours. */
static int64_t *library_numbers(const classes *c) {
    int64_t *numbers = need(calloc(c->n + 1, sizeof *numbers));
    for (int64_t i = 0; i < c->n; i++)
        for (int64_t j = 0; j < c->n; j++) numbers[i] += c->labels[j] < c->labels[i];
    return numbers;
}

static double label_of(const classes *c, const int64_t *numbers, double number) {
    int64_t i = 0;
    while (numbers[i] != (int64_t)number) i++;
    return c->labels[i];
}

static void take_predictions(const training *t, const hr_arrays *results, bool by_probability,
                             double *predicted) {
    const classes *c = &t->classes;
    const int64_t *row_split = hr_arrays_find(results, "row_split")->values;
    const double *predictions = hr_arrays_find(results, "predictions")->values;
    const hr_array *chances = by_probability ? hr_arrays_find(results, "probabilities") : NULL;
    int64_t *numbers = library_numbers(c);
    for (int64_t row = 0; row < t->rows.n_rows; row++) {
        if (row_split[row] < 0) continue;
        double answer = predictions[row];
        if (chances)
            pick_likeliest((const double *)chances->values + row * c->n, 1, c->n, numbers, &answer);
        predicted[row] = c->n ? label_of(c, numbers, answer) : answer;
    }
    free(numbers);
}

static void predict_held_out(const training *t, const folds *f, bool by_probability,
                             double *predicted) {
    hr_context *ctx = tool_context();
    hr_options *settings = NULL;
    must(hr_options_new(ctx, "search", &settings));
    must(hr_options_set(ctx, settings, "out_of_fold", "true"));
    if (t->classes.n) must(hr_options_set(ctx, settings, "scoring", "accuracy"));
    const int64_t batch = MIN_BATCH + MAX_LISTED_ROWS / f->n_rows;
    for (int64_t first = 0; first < f->n; first += batch) {
        hr_search *search =
            search_over(f, first, first + batch < f->n ? first + batch : f->n, settings);
        hr_arrays *results = NULL;
        must(hr_cross_validate(ctx, search, t->options, t->data, &results));
        take_predictions(t, results, by_probability, predicted);
        hr_arrays_free(results);
        hr_search_free(search);
    }
    hr_options_free(settings);
}

scores validate(const training *t, const folds *f, bool by_probability) {
    double *predicted = need(calloc(f->n_rows, sizeof *predicted));
    if (t->classes.n != 1) predict_held_out(t, f, by_probability, predicted);
    else
        for (int64_t row = 0; row < f->n_rows; row++) predicted[row] = t->classes.labels[0];
    const scores s = scores_of(predicted, t->rows.labels, f->n_rows);
    free(predicted);
    return s;
}

void print_validation(scores s, bool regresses) {
    if (!regresses) {
        printf("Cross Validation Accuracy = %g%%\n", 100.0 * s.accuracy);
        return;
    }
    printf("Cross Validation Mean squared error = %g\n", s.mean_squared_error);
    printf("Cross Validation Squared correlation coefficient = %g\n", s.squared_correlation);
}
