/* Encodings keep every product and distance of rows, whichever parts their columns go to. */
#include "core/context.h"
#include "data/data.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/sample.h"
#include "support/scratch.h"
#include "svm/encode.h"

enum { N_COLS = 120, OFFSET_COLUMN = 3 };

static const hr_svm_layout_rule splitting = {0.5, 0.2, HR_SPARSE_SERTILP, INT64_MAX};

/* Column c is filled one time in c + 1 and, if `gaps`, never when c % 3 is 1. One column is far
 * from 0, but for some rows. */
static sample skewed_rows(int64_t n_rows, bool gaps, uint64_t seed) {
    const sample s = {n_rows, N_COLS, SCRATCH(double, n_rows *N_COLS), SCRATCH(double, n_rows), 0};
    for (int64_t i = 0; i < n_rows; i++) {
        for (int64_t c = 0; c < N_COLS; c++)
            if (random_below(&seed, c + 1) == 0 && !(gaps && c % 3 == 1))
                sample_row(&s, i)[c] = random_between(&seed, 0.1, 1);
        sample_row(&s, i)[OFFSET_COLUMN] = i % 9 == 8 ? 0 : random_between(&seed, 100, 101);
    }
    return s;
}

/* In CSR with 64-bit indices, column c at c * spacing, and some zeros stored. */
static const hr_matrix *spread(hr_context *ctx, const sample *s, int64_t spacing) {
    double *values = SCRATCH(double, s->n_rows *N_COLS);
    int64_t *indices = SCRATCH(int64_t, s->n_rows * N_COLS);
    int64_t *starts = SCRATCH(int64_t, s->n_rows + 1);
    for (int64_t i = 0, n = 0; i < s->n_rows; starts[++i] = n)
        for (int64_t c = 0; c < N_COLS; c++) {
            if (sample_row(s, i)[c] == 0 && (i + c) % 50 != 0) continue;
            values[n] = sample_row(s, i)[c];
            indices[n++] = c * spacing;
        }
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_csr(ctx, values, HR_F64, indices, starts, HR_I64, s->n_rows,
                                    N_COLS * spacing, &data));
    return &keep_data(data)->matrix;
}

static void release_encoding(void *encoding) { hr_encoding_free(NULL, encoding); }

static hr_encoding *encode(hr_context *ctx, const hr_matrix *m, hr_kernel_kind kind,
                           hr_svm_layout layout, hr_svm_layout_rule rule) {
    const hr_encoding_request request = {hr_kernel_of(kind, 1, 0, 3), true, layout, rule};
    hr_encoding *encoding = NULL;
    assert_ok(ctx, hr_encoding_new(ctx, m, request, &encoding));
    return keep(encoding, release_encoding);
}

/* A row as a back end sees it: the dense part, and then the sparse part. */
static void read_back(const hr_svm_source *source, const hr_matrix *dense, const hr_sparse *sparse,
                      int64_t row, double out[N_COLS]) {
    const int64_t n_dense = source->matrix->n_cols;
    assert_in_range(n_dense + (sparse ? sparse->n_cols : 0), 1, N_COLS);
    hr_matrix_read_row_wide(dense, row, n_dense, source->shift, out);
    for (int64_t c = n_dense; c < N_COLS; c++) out[c] = 0;
    for (int32_t j = 0, last = -1; sparse && j < sparse->lengths[row]; j++) {
        const int64_t slot = hr_sparse_slot(hr_sparse_row_of(sparse, row), j);
        assert_in_range(sparse->columns[slot], last + 1, sparse->n_cols - 1);
        last = sparse->columns[slot];
        out[n_dense + last] = hr_real_at(sparse->values, sparse->dtype, slot);
        assert_true(out[n_dense + last] != 0);
    }
}

static double distance(const double *a, const double *b) {
    double sum = 0;
    for (int64_t c = 0; c < N_COLS; c++) sum += (a[c] - b[c]) * (a[c] - b[c]);
    return sum;
}

static int n_batches;

/* Stands in for a back end: answers with each query's squared distance to the first vector. */
static hr_status distance_to_first(const hr_worker *worker, const hr_svm_machine *machine,
                                   const hr_svm_query *query) {
    (void)worker;
    const hr_svm_source *vectors = &machine->vectors;
    assert_int_equal(!query->sparse, !vectors->sparse);
    if (query->sparse && vectors->sparse)
        assert_int_equal(query->sparse->layout, vectors->sparse->layout);
    double vector[N_COLS];
    double row[N_COLS];
    read_back(vectors, vectors->matrix, vectors->sparse, 0, vector);
    for (int64_t i = 0; i < query->matrix->n_rows; i++) {
        read_back(vectors, query->matrix, query->sparse, i, row);
        query->out[i] = distance(row, vector) + (query->extra ? query->extra[i] : 0);
    }
    n_batches++;
    return HR_OK;
}

static hr_status measure(hr_context *ctx, const hr_encoding *vectors, const hr_matrix *queries,
                         double *out) {
    const hr_svm_backend svm = {.predict = distance_to_first};
    const hr_backend backend = {.svm = &svm};
    const hr_svm_machine machine = {.vectors = *hr_encoding_source(vectors), .n_classes = 2};
    n_batches = 0;
    hr_enter(ctx);
    return hr_leave(ctx, hr_encoding_predict(&(hr_worker){ctx, &backend, NULL}, vectors, &machine,
                                             queries, HR_VOTE_PAIR_VALUES, out));
}

/* Distances reach 1e4, and are sums of some ten doubles. */
static void assert_distances(hr_context *ctx, const hr_encoding *vectors, const double *first,
                             const hr_matrix *queries, const sample *s) {
    double *got = SCRATCH(double, s->n_rows);
    assert_ok(ctx, measure(ctx, vectors, queries, got));
    for (int64_t i = 0; i < s->n_rows; i++)
        assert_near(got[i], distance(sample_row(s, i), first), 1e-10);
}

static void every_layout_keeps_distances_and_removes_offsets(void **state) {
    static const char *const names[] = {"dense+", "dense", "csr", "ellpack-r", "ertilp", "sertilp"};
    hr_context *ctx = *state;
    const sample s = skewed_rows(3000, true, 1);
    const sample queries = skewed_rows(200, false, 2);
    const int64_t spacings[] = {1, 5, INT64_C(1) << 40};
    for (int64_t k = 0; k < HR_COUNT_OF(spacings); k++)
        for (hr_svm_layout layout = HR_LAYOUT_AUTO; layout <= HR_LAYOUT_SERTILP; layout++) {
            const hr_encoding *e =
                encode(ctx, spread(ctx, &s, spacings[k]), HR_RBF, layout, splitting);
            if (layout == HR_LAYOUT_AUTO) assert_contains(hr_encoding_name(e), names[layout]);
            else assert_string_equal(hr_encoding_name(e), names[layout]);

            const hr_svm_source *source = hr_encoding_source(e);
            const double origin[N_COLS] = {0};
            double first[N_COLS];
            double row[N_COLS];
            read_back(source, source->matrix, source->sparse, 0, first);
            assert_true(distance(first, origin) < 20);
            for (int64_t i = 0; i < s.n_rows; i++) {
                read_back(source, source->matrix, source->sparse, i, row);
                assert_near(distance(row, first), distance(sample_row(&s, i), s.x), 1e-10);
            }
            assert_distances(ctx, e, s.x, spread(ctx, &queries, spacings[k]), &queries);
            if (spacings[k] == 1)
                assert_distances(ctx, e, s.x, &sample_dense(ctx, &queries)->matrix, &queries);
        }
}

static void other_kernels_keep_the_origin(void **state) {
    const sample s = skewed_rows(100, true, 1);
    for (hr_svm_layout layout = HR_LAYOUT_AUTO; layout <= HR_LAYOUT_SERTILP; layout++) {
        const hr_svm_source *source =
            hr_encoding_source(encode(*state, spread(*state, &s, 1), HR_POLY, layout, splitting));
        const double origin[N_COLS] = {0};
        double row[N_COLS];
        read_back(source, source->matrix, source->sparse, 0, row);
        assert_near(distance(row, origin), distance(s.x, origin), 1e-10);
    }
}

static void dense_rows_and_full_csr_are_not_copied(void **state) {
    const sample s = skewed_rows(3000, false, 1);
    const hr_svm_layout_rule eager = {0.01, 2, HR_SPARSE_CSR, INT64_MAX};
    const hr_matrix *inputs[2] = {&sample_dense(*state, &s)->matrix, spread(*state, &s, 1)};
    for (int64_t i = 0; i < 2; i++) {
        const hr_encoding *e = encode(*state, inputs[i], HR_RBF, HR_LAYOUT_AUTO, eager);
        assert_ptr_equal(hr_encoding_source(e)->matrix->values, inputs[i]->values);
        assert_near(hr_encoding_source(e)->shift[OFFSET_COLUMN], 100.5, 0.5);
        assert_int_equal(hr_encoding_bytes(e), s.n_rows * N_COLS * sizeof(double));
    }
}

static void wide_rows_must_be_fuller_to_be_made_dense(void **state) {
    const sample s = SAMPLE(.n_rows = 128, .n_cols = N_COLS, .n_classes = 2, .zeros = 0.8);
    const hr_matrix *m = spread(*state, &s, 1);
    hr_svm_layout_rule rule = {0.1, 0.5, HR_SPARSE_CSR, N_COLS};
    assert_string_equal(hr_encoding_name(encode(*state, m, HR_LINEAR, 0, rule)), "dense");
    rule.widest--;
    assert_string_equal(hr_encoding_name(encode(*state, m, HR_LINEAR, 0, rule)), "csr");
}

static void a_dense_part_stays_in_proportion_to_the_entries(void **state) {
    const sample s = skewed_rows(3000, false, 1);
    const hr_matrix *m = spread(*state, &s, 1);
    const hr_svm_layout_rule greedy = {1, 1e-6, HR_SPARSE_SERTILP, INT64_MAX};
    const hr_svm_source *source =
        hr_encoding_source(encode(*state, m, HR_LINEAR, HR_LAYOUT_AUTO, greedy));
    assert_in_range(source->matrix->n_cols * s.n_rows, 1, 8 * hr_csr_row(m, s.n_rows - 1).last);
    assert_non_null(source->sparse);
}

static void auto_pads_even_rows_but_not_uneven_ones(void **state) {
    const hr_svm_layout_rule sparse = {2, 2, HR_SPARSE_SERTILP, INT64_MAX};
    const sample even = SAMPLE(.n_rows = 128, .n_cols = N_COLS, .n_classes = 2, .zeros = 0.2);
    const sample uneven = skewed_rows(128, true, 1);
    for (int64_t c = 0; c < N_COLS; c++) uneven.x[c] = 1;
    assert_string_equal(
        hr_encoding_name(encode(*state, spread(*state, &even, 1), HR_LINEAR, 0, sparse)),
        "sertilp");
    assert_string_equal(
        hr_encoding_name(encode(*state, spread(*state, &uneven, 1), HR_LINEAR, 0, sparse)), "csr");
}

static void queries_come_in_batches_that_fit_a_cap(void **state) {
    hr_context *ctx = *state;
    const sample s = skewed_rows(300, true, 1);
    const sample queries = skewed_rows(2000, false, 2);
    for (int64_t c = 0; c < N_COLS; c++) sample_row(&queries, 1000)[c] = 1;
    const hr_matrix *m = spread(ctx, &queries, 1);
    for (hr_svm_layout layout = HR_LAYOUT_AUTO; layout <= HR_LAYOUT_SERTILP; layout++) {
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
        const hr_encoding *e = encode(ctx, spread(ctx, &s, 1), HR_RBF, layout, splitting);
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "128K"));
        assert_distances(ctx, e, s.x, m, &queries);
        assert_in_range(n_batches, 2, 50);
    }
}

static void unknown_columns_add_to_the_norm_or_are_refused(void **state) {
    hr_context *ctx = *state;
    const hr_matrix *m = &data_from_text(ctx, "1 1:1\n1 1:2\n")->matrix;
    const char *const refused[] = {"1 9:nan\n", "1 9:inf\n", "1 9:-1\n"};
    for (hr_svm_layout layout = HR_LAYOUT_AUTO; layout <= HR_LAYOUT_SERTILP; layout++) {
        const hr_encoding *e = encode(ctx, m, HR_EXP_CHI2, layout, splitting);
        double out[2];
        assert_ok(ctx, measure(ctx, e, &data_from_text(ctx, "1 1:1 5:3 9:4\n1\n")->matrix, out));
        assert_all_near(out, (double[]){3.5, 1}, 2, 0);
        for (int64_t i = 0; i < HR_COUNT_OF(refused); i++)
            assert_int_equal(measure(ctx, e, &data_from_text(ctx, refused[i])->matrix, out),
                             HR_ERR_NUMERIC);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_layout_keeps_distances_and_removes_offsets),
        TEST(other_kernels_keep_the_origin),
        TEST(dense_rows_and_full_csr_are_not_copied),
        TEST(wide_rows_must_be_fuller_to_be_made_dense),
        TEST(a_dense_part_stays_in_proportion_to_the_entries),
        TEST(auto_pads_even_rows_but_not_uneven_ones),
        TEST(queries_come_in_batches_that_fit_a_cap),
        TEST(unknown_columns_add_to_the_norm_or_are_refused),
    };
    return RUN_TESTS(tests);
}
