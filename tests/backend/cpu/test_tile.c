/* The tile routines of each instruction set that this machine has, against plain C in double. */
#include <float.h>

#include "backend/cpu/svm/panels.h"
#include "backend/cpu/svm/rows.h"
#include "core/memory.h"
#include "data/sparse_build.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/sample.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

#define EPSILON HR_BY_PRECISION(FLT_EPSILON, DBL_EPSILON)
#define SMALLEST HR_BY_PRECISION(FLT_MIN, DBL_MIN)

enum {
    /* Rows enough for a panel of every width, and a ragged strip. */
    N_ROWS = HR_MAX_PANEL_WIDTH + HR_MAX_LANES + 7,
    N_LISTED = 2 * HR_STRIP_ROWS + 5,
    LONG_ROW = 531 /* So many columns that a panel leaves some out. */
};

typedef struct storage {
    hr_row_form form;
    hr_sparse_layout layout;
} storage;

static const storage storages[] = {{.form = HR_FORM_DENSE},
                                   {.form = HR_FORM_COMPACT},
                                   {HR_FORM_SPARSE, HR_SPARSE_CSR},
                                   {HR_FORM_SPARSE, HR_SPARSE_ELLPACK_R},
                                   {HR_FORM_SPARSE, HR_SPARSE_ERTILP},
                                   {HR_FORM_SPARSE, HR_SPARSE_SERTILP}};

/* Their numbers are exact in float. */
static const oracle_kernel kernels[] = {[HR_LINEAR] = {.name = "linear"},
                                        [HR_POLY] = {"poly", 0.125, 0.5, 3},
                                        [HR_RBF] = {"rbf", 0.125, 0.0, 0},
                                        [HR_SIGMOID] = {"sigmoid", 0.25, -0.5, 0},
                                        [HR_CHI2] = {.name = "chi2"},
                                        [HR_NORMALIZED_CHI2] = {.name = "normalized-chi2"},
                                        [HR_EXP_CHI2] = {"exp-chi2", 0.125, 0.0, 0}};

static hr_kernel kernel_of(hr_kernel_kind kind) {
    const oracle_kernel plain = kernels[kind];
    return hr_kernel_of(kind, plain.gamma, plain.coef0, (int32_t)plain.degree);
}

static storage plainest(hr_kernel_kind kind) {
    return (storage){.form = hr_kernel_is_chi2(kind) ? HR_FORM_COMPACT : HR_FORM_DENSE};
}

/* Rows */

typedef struct fixture {
    const hr_isa *isa;
    hr_kernel kernel;
    sample x;
    hr_row_list list;
} fixture;

static int32_t *count_up(int64_t n) {
    int32_t *ids = SCRATCH(int32_t, n);
    for (int32_t i = 0; i < n; i++) ids[i] = i;
    return ids;
}

static bool read_window(fixture *f, hr_row_form form) {
    const hr_matrix matrix = {.n_rows = f->x.n_rows,
                              .n_cols = f->x.n_cols,
                              .dtype = HR_F64,
                              .values = f->x.x,
                              .row_stride = f->x.n_cols,
                              .col_stride = 1};
    const hr_svm_source source = {.matrix = &matrix, .kernel = f->kernel};
    hr_row_window *window = SCRATCH(hr_row_window, 1);
    hr_arena arena = {0};
    hr_row_window_carve(window, &arena, matrix.n_rows, &source, form);
    arena = (hr_arena){SCRATCH(char, arena.n_bytes), 0};
    hr_row_window_carve(window, &arena, matrix.n_rows, &source, form);
    return hr_row_window_read(window, f->isa, &matrix, SCRATCH(double, matrix.n_cols), 0,
                              matrix.n_rows, &f->list);
}

typedef struct owned_sparse {
    hr_context *ctx;
    hr_sparse m;
} owned_sparse;

static void release_sparse(void *object) {
    owned_sparse *owned = object;
    hr_sparse_clear(owned->ctx, &owned->m);
}

static const hr_sparse *to_sparse(hr_context *ctx, sample x, hr_sparse_layout layout) {
    owned_sparse *owned = keep(SCRATCH(owned_sparse, 1), release_sparse);
    *owned = (owned_sparse){
        ctx, {.layout = layout, .dtype = HR_REAL_DTYPE, .n_rows = x.n_rows, .n_cols = x.n_cols}};
    hr_sparse *m = &owned->m;
    assert_ok(ctx, HR_ALLOC_ZERO(ctx, &m->lengths, x.n_rows));
    for (int64_t i = 0; i < x.n_rows * x.n_cols; i++) m->lengths[i / x.n_cols] += x.x[i] != 0.0;
    assert_ok(ctx, hr_sparse_allocate(ctx, m));
    for (int64_t i = 0; i < x.n_rows; i++) {
        const double *row = sample_row(&x, i);
        hr_sparse_cursor cursor = hr_sparse_cursor_at(m, i);
        for (int32_t c = 0; c < x.n_cols; c++)
            if (row[c] != 0.0) hr_sparse_append(m, &cursor, c, row[c]);
    }
    return m;
}

/* False if a norm is not finite. */
static bool try_read(hr_context *ctx, fixture *f, storage how) {
    if (how.form != HR_FORM_SPARSE) return read_window(f, how.form);
    hr_rows *rows = SCRATCH(hr_rows, 1);
    *rows = hr_rows_over(to_sparse(ctx, f->x, how.layout), hr_kernel_is_chi2(f->kernel.kind));
    rows->norms = SCRATCH(hr_real, rows->n_rows);
    f->list = (hr_row_list){rows, count_up(rows->n_rows), rows->n_rows};
    return hr_rows_measure(ctx, f->isa, "testing", rows) == HR_OK;
}

static fixture read_rows(hr_context *ctx, const hr_isa *isa, hr_kernel kernel, sample x,
                         storage how) {
    fixture f = {.isa = isa, .kernel = kernel, .x = x};
    assert_true(try_read(ctx, &f, how));
    return f;
}

/* Row 3 is empty and rows 4 and 70 are full. The rest have up to about 18 entries, so that a panel
 * lacks some of the columns of long rows. No row's norm is much above 1. */
static sample random_rows(int64_t n_cols, bool negative) {
    uint64_t seed = 1;
    const sample x = {.n_rows = N_ROWS, .n_cols = n_cols, .x = SCRATCH(double, N_ROWS *n_cols)};
    for (int64_t i = 0; i < N_ROWS; i++) {
        const int64_t length = i == 4 || i == 70 ? n_cols : hr_min(18, hr_ceil_div(n_cols, 2));
        const double top = 2.0 / (negative ? sqrt((double)length) : (double)length);
        for (int64_t c = 0; c < n_cols && i != 3; c++)
            if (random_below(&seed, n_cols) < length)
                sample_row(&x, i)[c] = (hr_real)random_between(&seed, negative ? -top : 0, top);
    }
    return x;
}

/* Panels and tiles */

static hr_panels pack_first(const fixture *f, int64_t n) {
    const hr_panel_shape shape = hr_panel_shape_of(f->isa, f->list.rows, n);
    const int64_t padded = hr_round_up(n, f->isa->n_lanes);
    const int64_t n_slots = hr_ceil_div(n, shape.width) * shape.n_mapped;
    hr_panels room;
    hr_arena arena = {0};
    hr_panels_carve(&room, &arena, padded, shape.n_cols, n_slots);
    arena = (hr_arena){SCRATCH(char, arena.n_bytes), 0};
    hr_panels_carve(&room, &arena, padded, shape.n_cols, n_slots);
    const hr_panels panels = hr_panels_in(room, f->isa, shape, n);
    hr_panels_fill(&panels, hr_row_list_part(f->list, 0, n));
    return panels;
}

static hr_real *values(const fixture *f, int64_t n_listed, const hr_panels *panels) {
    hr_real *out = SCRATCH(hr_real, n_listed * panels->n);
    f->isa->tile->values(f->kernel, hr_row_list_part(f->list, 0, n_listed), panels, out, panels->n);
    return out;
}

/* Runs `check` on every instruction set, kernel and storage, for rows of `n_cols`. */
static void for_every_case(hr_context *ctx, int64_t n_cols,
                           void (*check)(hr_context *ctx, const fixture *f)) {
    for (hr_kernel_kind kind = 0; kind < HR_COUNT_OF(kernels); kind++) {
        const bool chi2 = hr_kernel_is_chi2(kind);
        const sample x = random_rows(n_cols, !chi2);
        for (int rank = 0; hr_isa_available(rank); rank++) {
            for (int64_t s = 0; s < HR_COUNT_OF(storages); s++) {
                if (chi2 && storages[s].form == HR_FORM_DENSE) continue;
                const fixture f =
                    read_rows(ctx, hr_isa_available(rank), kernel_of(kind), x, storages[s]);
                check(ctx, &f);
            }
        }
    }
}

static void check_values(hr_context *ctx, const fixture *f) {
    (void)ctx;
    double want[N_LISTED][N_ROWS];
    for (int64_t i = 0; i < N_LISTED; i++)
        for (int64_t j = 0; j < N_ROWS; j++)
            want[i][j] = oracle_kernel_value(kernels[f->kernel.kind], sample_row(&f->x, i),
                                             sample_row(&f->x, j), f->x.n_cols);
    /* The roundings of a sum add up like a random walk, on both sides if both are in double. */
    const double tol = (4 + sqrt((double)f->x.n_cols)) * EPSILON;
    const int64_t lanes = f->isa->n_lanes;
    /* Panels of each number of vectors, with a ragged last one, and then several panels. */
    for (int64_t k = 0; k <= 8; k++) {
        const int64_t n = k == 8 ? N_ROWS : k * lanes + 1 + k % lanes;
        const hr_panels panels = pack_first(f, n);
        const hr_real *got = values(f, N_LISTED, &panels);
        for (int64_t i = 0; i < N_LISTED; i++)
            for (int64_t j = 0; j < n; j++)
                assert_near(got[i * panels.n + j], want[i][j], tol * fmax(1.0, fabs(want[i][j])));
    }
}

static void values_match_the_definition(void **state) {
    for_every_case(*state, 1, check_values);
    for_every_case(*state, 37, check_values);
    for_every_case(*state, LONG_ROW, check_values);
}

static void check_bits(hr_context *ctx, const fixture *f) {
    const fixture twin = read_rows(ctx, f->isa, f->kernel, f->x, plainest(f->kernel.kind));
    const hr_panels panels = pack_first(f, N_ROWS);
    const hr_panels twin_panels = pack_first(&twin, N_LISTED);
    const hr_real *got = values(f, N_LISTED, &panels);
    const hr_real *twin_got = values(&twin, N_ROWS, &twin_panels);
    const hr_kernel_kind kind = f->kernel.kind;
    for (int64_t i = 0; i < N_LISTED; i++) {
        if (kind == HR_RBF || kind == HR_CHI2 || kind == HR_EXP_CHI2)
            assert_true(got[i * panels.n + i] == 1);
        for (int64_t j = 0; j < N_ROWS; j++)
            assert_true(got[i * panels.n + j] == twin_got[j * twin_panels.n + i]);
    }
}

static void a_value_has_the_same_bits_in_any_place_and_form(void **state) {
    for_every_case(*state, 37, check_bits);
    for_every_case(*state, LONG_ROW, check_bits);
}

static void check_sums(hr_context *ctx, const fixture *f) {
    (void)ctx;
    enum { N_SETS = 7 }; /* More than the registers take at once, and a remainder. */
    const hr_panels panels = pack_first(f, N_ROWS);
    const hr_real *plain = values(f, N_LISTED, &panels);
    double *weights = SCRATCH(double, N_SETS *panels.n);
    uint64_t seed = 2;
    for (int64_t w = 0; w < N_SETS * panels.n; w++)
        if (w % panels.n < N_ROWS) weights[w] = random_between(&seed, -1, 1);
    double got[N_LISTED][N_SETS];
    f->isa->tile->weigh(f->kernel, hr_row_list_part(f->list, 0, N_LISTED), &panels,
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
    for_every_case(*state, 37, check_sums);
}

static void lines_are_added_with_their_weights(void **state) {
    (void)state;
    enum { N_LINES = 9, LENGTH = 2 * HR_MAX_LANES + 3, PADDED = 3 * HR_MAX_LANES };
    hr_real numbers[N_LINES][PADDED];
    const hr_real *lines[N_LINES];
    double weights[N_LINES];
    uint64_t seed = 3;
    for (int j = 0; j < N_LINES; j++) {
        for (int i = 0; i < PADDED; i++) numbers[j][i] = (hr_real)random_between(&seed, -1, 1);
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

/* The tables are stored by columns, and each has one map, which reverses the order. */
static void a_table_of_either_type_is_looked_up_through_its_maps(void **state) {
    (void)state;
    float *narrow = SCRATCH(float, N_ROWS *N_ROWS);
    double *wide = SCRATCH(double, N_ROWS *N_ROWS);
    int64_t reversed[N_ROWS];
    for (int i = 0; i < N_ROWS * N_ROWS; i++) wide[i] = narrow[i] = (float)i;
    for (int i = 0; i < N_ROWS; i++) reversed[i] = N_ROWS - 1 - i;
    const hr_kernel_table tables[] = {{narrow, HR_F32, 1, N_ROWS, reversed, NULL, 0},
                                      {wide, HR_F64, 1, N_ROWS, NULL, reversed, 0}};
    for (int rank = 0; hr_isa_available(rank); rank++) {
        for (int64_t t = 0; t < HR_COUNT_OF(tables); t++) {
            const hr_rows rows = {.n_rows = N_ROWS, .form = HR_FORM_TABLE, .table = tables[t]};
            const fixture f = {.isa = hr_isa_available(rank),
                               .kernel = {.kind = HR_PRECOMPUTED},
                               .list = {&rows, count_up(N_ROWS), N_ROWS}};
            const hr_panels panels = pack_first(&f, N_ROWS);
            const hr_real *got = values(&f, N_LISTED, &panels);
            for (int64_t i = 0; i < N_LISTED; i++)
                for (int64_t j = 0; j < N_ROWS; j++)
                    assert_int_equal(got[i * panels.n + j],
                                     t == 0 ? i * N_ROWS + reversed[j] : reversed[i] * N_ROWS + j);
        }
    }
}

/* Functions. With one column, and rows 0 and 1 first, a tile evaluates them at each row. */

enum { N_POINTS = 2000 };

static sample points(bool negative) {
    const sample x = {.n_rows = N_POINTS, .n_cols = 1, .x = SCRATCH(double, N_POINTS)};
    x.x[1] = 1.0;
    for (int j = 2; j < N_POINTS; j++)
        x.x[j] = (hr_real)((negative && j % 2 ? -1e-12 : 1e-12) * pow(1.035, j));
    return x;
}

static const hr_real *evaluate(hr_context *ctx, int rank, hr_kernel_kind kind, sample x,
                               int64_t row) {
    const fixture f =
        read_rows(ctx, hr_isa_available(rank), hr_kernel_of(kind, 1.0, 0.0, 0), x, plainest(kind));
    const hr_panels panels = pack_first(&f, x.n_rows);
    return values(&f, 2, &panels) + row * panels.n;
}

static void exp_and_tanh_are_accurate_over_their_whole_range(void **state) {
    const sample x = points(true);
    for (int rank = 0; hr_isa_available(rank); rank++) {
        const hr_real *exps = evaluate(*state, rank, HR_RBF, x, 0);
        const hr_real *tanhs = evaluate(*state, rank, HR_SIGMOID, x, 1);
        for (int j = 0; j < N_POINTS; j++) {
            /* Rounding an exponent costs its own size in units of the last place. */
            const double square = x.x[j] * x.x[j];
            const double want = exp(-square);
            assert_near(exps[j], want, (1 + 1.5 * square) * EPSILON * want + SMALLEST);
            assert_near(tanhs[j], tanh(x.x[j]), 3 * EPSILON * fabs(tanh(x.x[j])));
        }
    }
}

static void a_chi_square_term_is_accurate_over_its_whole_range(void **state) {
    const sample x = points(false);
    for (int rank = 0; hr_isa_available(rank); rank++) {
        const hr_real *terms = evaluate(*state, rank, HR_NORMALIZED_CHI2, x, 1);
        for (int j = 0; j < N_POINTS; j++) {
            const double want = x.x[j] / (1.0 + x.x[j]);
            assert_near(terms[j], want, 2 * EPSILON * want); /* A sum, a reciprocal, a product. */
        }
    }
}

static void a_negative_value_leaves_no_chi_square_norm(void **state) {
    const sample x = random_rows(LONG_ROW, false);
    sample_row(&x, 70)[LONG_ROW - 1] = -1e-30;
    for (int rank = 0; hr_isa_available(rank); rank++) {
        for (int64_t s = 0; s < HR_COUNT_OF(storages); s++) {
            fixture f = {.isa = hr_isa_available(rank), .kernel = kernel_of(HR_CHI2), .x = x};
            if (storages[s].form != HR_FORM_DENSE) assert_false(try_read(*state, &f, storages[s]));
        }
    }
}

static void check_erasing(hr_context *ctx, const fixture *f) {
    (void)ctx;
    const hr_panels panels = pack_first(f, N_ROWS);
    hr_panels_erase(&panels, f->list);
    if (f->list.rows->form == HR_FORM_COMPACT)
        for (int64_t i = 0; i < panels.n * panels.n_cols; i++) assert_true(panels.values[i] == 0);
    for (int64_t i = 0; i < hr_ceil_div(panels.n, panels.width) * panels.n_mapped; i++)
        assert_int_equal(panels.slots[i], 0);
}

static void erasing_restores_the_zeros_that_filling_needs(void **state) {
    for_every_case(*state, 37, check_erasing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(values_match_the_definition),
        TEST(a_value_has_the_same_bits_in_any_place_and_form),
        TEST(weighted_sums_are_those_of_the_values),
        TEST(lines_are_added_with_their_weights),
        TEST(a_table_of_either_type_is_looked_up_through_its_maps),
        TEST(exp_and_tanh_are_accurate_over_their_whole_range),
        TEST(a_chi_square_term_is_accurate_over_its_whole_range),
        TEST(a_negative_value_leaves_no_chi_square_norm),
        TEST(erasing_restores_the_zeros_that_filling_needs),
    };
    return RUN_TESTS(tests);
}
