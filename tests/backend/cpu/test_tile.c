/* The tile routines of each instruction set that this machine has, against plain C in double. */
#include <float.h>

#include "backend/cpu/svm/panels.h"
#include "backend/cpu/svm/rows.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

/* Rows enough for a panel of every width, and a ragged strip. */
enum { N_ROWS = 2 * HR_MAX_PANEL_WIDTH + 7, N_LISTED = 2 * HR_STRIP_ROWS + 5, MAX_COLS = 37 };

static const hr_kernel kernels[] = {{HR_LINEAR, 0, 0.0F, 0.0F},
                                    {HR_POLY, 3, 0.125F, 0.5F},
                                    {HR_RBF, 0, 0.125F, 0.0F},
                                    {HR_SIGMOID, 0, 0.25F, -0.5F}};

typedef struct fixture {
    const hr_isa *isa;
    const double *x;
    hr_row_list list;
} fixture;

static fixture read_rows(const hr_isa *isa, const double *x, int64_t n_rows, int64_t n_cols,
                         bool sparse) {
    hr_row_window *window = SCRATCH(hr_row_window, 1);
    hr_arena arena = {0};
    hr_row_window_carve(window, &arena, n_rows, n_cols, sparse);
    arena = (hr_arena){SCRATCH(char, arena.n_bytes), 0};
    hr_row_window_carve(window, &arena, n_rows, n_cols, sparse);
    const hr_matrix matrix = {.n_rows = n_rows,
                              .n_cols = n_cols,
                              .dtype = HR_F64,
                              .values = x,
                              .row_stride = n_cols,
                              .col_stride = 1};
    fixture f = {.isa = isa, .x = x};
    assert_true(
        hr_row_window_read(window, isa, &matrix, SCRATCH(double, n_cols), 0, n_rows, &f.list));
    return f;
}

/* Floats in [-1, 1], half of them 0; row 3 is all zeros. */
static fixture random_rows(const hr_isa *isa, int64_t n_cols, bool sparse) {
    uint64_t seed = 1;
    double *x = SCRATCH(double, N_ROWS *n_cols);
    for (int64_t i = 0; i < N_ROWS * n_cols; i++)
        if (i / n_cols != 3 && random_below(&seed, 2)) x[i] = (float)random_between(&seed, -1, 1);
    return read_rows(isa, x, N_ROWS, n_cols, sparse);
}

static hr_panels pack_first(const fixture *f, int64_t n) {
    const hr_rows *rows = f->list.rows;
    const int64_t padded = hr_round_up(n, f->isa->n_lanes);
    const hr_panels panels = {padded, rows->n_cols, hr_panel_width(f->isa, rows->sparse),
                              SCRATCH(float, padded * rows->n_cols), SCRATCH(float, padded)};
    hr_panels_fill(&panels, hr_row_list_part(f->list, 0, n));
    return panels;
}

static float *values(const fixture *f, hr_kernel kernel, int64_t n_listed,
                     const hr_panels *panels) {
    float *out = SCRATCH(float, n_listed * panels->n);
    f->isa->tile->values(kernel, hr_row_list_part(f->list, 0, n_listed), panels, out, panels->n);
    return out;
}

static double definition(const fixture *f, hr_kernel kernel, int64_t i, int64_t j) {
    static const char *const names[] = {"linear", "poly", "rbf", "sigmoid"};
    const int64_t n_cols = f->list.rows->n_cols;
    const oracle_kernel plain = {names[kernel.kind], kernel.gamma, kernel.coef0, kernel.degree};
    return oracle_kernel_value(plain, f->x + i * n_cols, f->x + j * n_cols, n_cols);
}

/* Runs `check` on every instruction set, form of rows, kernel, and on narrow and wide rows. */
static void for_every_case(void (*check)(const fixture *f, hr_kernel kernel)) {
    for (int rank = 0; hr_isa_available(rank); rank++) {
        for (int shape = 0; shape < 4; shape++) {
            const fixture f =
                random_rows(hr_isa_available(rank), shape / 2 ? MAX_COLS : 1, shape % 2);
            for (int64_t k = 0; k < HR_COUNT_OF(kernels); k++) check(&f, kernels[k]);
        }
    }
}

static void check_values(const fixture *f, hr_kernel kernel) {
    for (int64_t n = 1; n <= N_ROWS; n += f->isa->n_lanes - 1) {
        const hr_panels panels = pack_first(f, n);
        const float *got = values(f, kernel, N_LISTED, &panels);
        for (int64_t i = 0; i < N_LISTED; i++) {
            for (int64_t j = 0; j < n; j++) {
                /* A few dozen roundings of sums below 10. */
                const double want = definition(f, kernel, i, j);
                assert_near(got[i * panels.n + j], want, 2e-6 * fmax(1.0, fabs(want)));
            }
        }
    }
}

static void values_match_the_definition(void **state) {
    (void)state;
    for_every_case(check_values);
}

static void check_bits(const fixture *f, hr_kernel kernel) {
    const hr_rows *rows = f->list.rows;
    const fixture twin = read_rows(f->isa, f->x, N_ROWS, rows->n_cols, !rows->sparse);
    const hr_panels panels = pack_first(f, N_ROWS);
    const hr_panels twin_panels = pack_first(&twin, N_ROWS);
    const float *got = values(f, kernel, N_ROWS, &panels);
    const float *twin_got = values(&twin, kernel, N_ROWS, &twin_panels);
    for (int64_t i = 0; i < N_ROWS; i++) {
        if (kernel.kind == HR_RBF) assert_true(got[i * panels.n + i] == 1.0F);
        for (int64_t j = 0; j < N_ROWS; j++)
            assert_true(got[i * panels.n + j] == twin_got[j * panels.n + i]);
    }
}

static void a_value_has_the_same_bits_in_any_place_and_form(void **state) {
    (void)state;
    for_every_case(check_bits);
}

static void check_sums(const fixture *f, hr_kernel kernel) {
    enum { N_SETS = 7 }; /* More than the registers take at once, and a remainder. */
    const hr_panels panels = pack_first(f, N_ROWS);
    const float *plain = values(f, kernel, N_LISTED, &panels);
    double *weights = SCRATCH(double, N_SETS *panels.n);
    uint64_t seed = 2;
    for (int64_t w = 0; w < N_SETS * panels.n; w++)
        if (w % panels.n < N_ROWS) weights[w] = random_between(&seed, -1, 1);
    double got[N_LISTED][N_SETS];
    f->isa->tile->weigh(kernel, hr_row_list_part(f->list, 0, N_LISTED), &panels,
                        (hr_weights){weights, N_SETS, panels.n},
                        SCRATCH(double, N_LISTED *N_SETS *HR_MAX_LANES / 2), got[0]);
    for (int64_t i = 0; i < N_LISTED; i++) {
        for (int64_t s = 0; s < N_SETS; s++) {
            double want = 0.0;
            for (int64_t j = 0; j < N_ROWS; j++)
                want += weights[s * panels.n + j] * plain[i * panels.n + j];
            assert_near(got[i][s], want, 1e-11); /* Only the order of a double sum differs. */
        }
    }
}

static void weighted_sums_are_those_of_the_values(void **state) {
    (void)state;
    for_every_case(check_sums);
}

static void lines_are_added_with_their_weights(void **state) {
    (void)state;
    enum { N_LINES = 9, LENGTH = 2 * HR_MAX_LANES + 3, PADDED = 3 * HR_MAX_LANES };
    float numbers[N_LINES][PADDED];
    const float *lines[N_LINES];
    double weights[N_LINES];
    uint64_t seed = 3;
    for (int j = 0; j < N_LINES; j++) {
        for (int i = 0; i < PADDED; i++) numbers[j][i] = (float)random_between(&seed, -1, 1);
        lines[j] = numbers[j];
        weights[j] = random_between(&seed, -1, 1);
    }
    for (int rank = 0; hr_isa_available(rank); rank++) {
        double got[PADDED];
        for (int i = 0; i < PADDED; i++) got[i] = i;
        hr_isa_available(rank)->tile->add_lines(lines, weights, N_LINES, LENGTH, got);
        for (int i = 0; i < LENGTH; i++) {
            double want = i;
            for (int j = 0; j < N_LINES; j++) want += weights[j] * numbers[j][i];
            assert_near(got[i], want, 1e-13); /* A fused multiply-add rounds once less. */
        }
    }
}

/* With one column, and rows 0 and 1 first, a tile evaluates exp(-x^2) and tanh(x). */
static void exp_and_tanh_are_accurate_over_their_whole_range(void **state) {
    (void)state;
    enum { N = 2000 };
    double x[N] = {0.0, 1.0};
    for (int j = 2; j < N; j++) x[j] = (float)((j % 2 ? 1e-12 : -1e-12) * pow(1.035, j));
    for (int rank = 0; hr_isa_available(rank); rank++) {
        const fixture f = read_rows(hr_isa_available(rank), x, N, 1, false);
        const hr_panels panels = pack_first(&f, N);
        const float *exps = values(&f, (hr_kernel){.kind = HR_RBF, .gamma = 1.0F}, 1, &panels);
        const float *tanhs = values(&f, (hr_kernel){.kind = HR_SIGMOID, .gamma = 1.0F}, 2, &panels);
        for (int j = 0; j < N; j++) {
            /* Rounding an exponent costs its own size in units of the last place. */
            const double square = x[j] * x[j];
            const double want = exp(-square);
            assert_near(exps[j], want, (1 + 1.5 * square) * FLT_EPSILON * want + FLT_MIN);
            assert_near(tanhs[panels.n + j], tanh(x[j]), 3 * FLT_EPSILON * fabs(tanh(x[j])));
        }
    }
}

static void erasing_leaves_sparse_panels_zero(void **state) {
    (void)state;
    const fixture f = random_rows(hr_isa_available(0), MAX_COLS, true);
    const hr_panels panels = pack_first(&f, N_ROWS);
    hr_panels_erase(&panels, f.list);
    for (int64_t i = 0; i < panels.n * MAX_COLS; i++) assert_true(panels.values[i] == 0.0F);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(values_match_the_definition),
        TEST(a_value_has_the_same_bits_in_any_place_and_form),
        TEST(weighted_sums_are_those_of_the_values),
        TEST(lines_are_added_with_their_weights),
        TEST(exp_and_tanh_are_accurate_over_their_whole_range),
        TEST(erasing_leaves_sparse_panels_zero),
    };
    return RUN_TESTS(tests);
}
