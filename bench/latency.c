/* The timed loops of latency.py, which hands them each library's own function. They return 0 if
 * every call succeeded, and note the nanoseconds of each. */
#include <stddef.h>
#include <stdint.h>
#include <time.h>

typedef struct rows {
    int64_t n_rows, n_cols, n_answers;
    const double *numbers;
    const char *const *texts;
    double *answers, *nanoseconds;
} rows;

typedef int hedgerow_fn(void *predictor, const double *numbers, const char *const *texts,
                        double *out);
typedef int lightgbm_fn(void *config, const void *row, int64_t *n_out, double *out);

static int64_t now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000 + t.tv_nsec;
}

int time_hedgerow(hedgerow_fn *predict, void *predictor, const rows *r) {
    int failed = 0;
    for (int64_t i = 0; i < r->n_rows; i++) {
        const char *const *texts = r->texts ? r->texts + i * r->n_cols : NULL;
        const int64_t start = now();
        failed |=
            predict(predictor, r->numbers + i * r->n_cols, texts, r->answers + i * r->n_answers);
        r->nanoseconds[i] = (double)(now() - start);
    }
    return failed;
}

int time_lightgbm(lightgbm_fn *predict, void *config, const rows *r) {
    int failed = 0;
    for (int64_t i = 0, n_out = 0; i < r->n_rows; i++) {
        const int64_t start = now();
        failed |=
            predict(config, r->numbers + i * r->n_cols, &n_out, r->answers + i * r->n_answers);
        r->nanoseconds[i] = (double)(now() - start);
    }
    return failed;
}
