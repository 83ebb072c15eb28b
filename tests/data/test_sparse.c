/* Sparse layouts put each entry where their published definitions say. */
#include "core/context.h"
#include "core/memory.h"
#include "data/sparse_build.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

enum { T = 4, P = 2, H = 64 };

static int64_t longest(const hr_sparse *m, int64_t first, int64_t last) {
    int64_t length = 0;
    for (int64_t i = first; i < last && i < m->n_rows; i++) length = hr_max(length, m->lengths[i]);
    return length;
}

static int64_t in_steps(int64_t length) { return (length + 7) / 8 * T * P; }

/* Of entry j of row i. The slots in all are where a row after the last slice would start. */
static int64_t position(const hr_sparse *m, int64_t i, int64_t j) {
    const int64_t n = m->n_rows;
    int64_t start = 0;
    switch (m->layout) {
    case HR_SPARSE_ELLPACK_R: return j * n + i;
    case HR_SPARSE_ERTILP: return j / T * n * T + i * T + j % T;
    case HR_SPARSE_SERTILP:
        for (int64_t s = 0; s < i / H; s++) start += in_steps(longest(m, s * H, (s + 1) * H)) * H;
        return start + j / T * H * T + i % H * T + j % T;
    default:
        for (int64_t row = 0; row < i; row++) start += m->lengths[row];
        return start + j;
    }
}

static int64_t size_of(const hr_sparse *m) {
    const int64_t n = m->n_rows;
    if (m->layout == HR_SPARSE_ELLPACK_R) return n * longest(m, 0, n);
    if (m->layout == HR_SPARSE_ERTILP) return n * in_steps(longest(m, 0, n));
    return position(m, m->layout == HR_SPARSE_CSR ? n : (n + H - 1) / H * H, 0);
}

static void check_layout(hr_context *ctx, hr_sparse m, uint64_t seed) {
    assert_ok(ctx, HR_ALLOC(ctx, &m.lengths, m.n_rows));
    for (int64_t i = 0; i < m.n_rows; i++) m.lengths[i] = (int32_t)random_below(&seed, 3 + i / 8);
    assert_int_equal(hr_sparse_count_slots(m.layout, m.lengths, m.n_rows), size_of(&m));
    assert_ok(ctx, hr_sparse_allocate(ctx, &m));
    assert_int_equal(m.n_slots, size_of(&m));
    assert_int_equal(m.starts[hr_sparse_n_starts(&m) - 1], m.n_slots);

    int32_t *columns = SCRATCH(int32_t, m.n_slots);
    double *values = SCRATCH(double, m.n_slots);
    for (int64_t i = 0; i < m.n_rows; i++) {
        hr_sparse_cursor cursor = hr_sparse_cursor_at(&m, i);
        for (int32_t j = 0; j < m.lengths[i]; j++) {
            const int64_t at = position(&m, i, j);
            columns[at] = 2 * j + 1;
            values[at] = (double)(100 * i + j + 1);
            hr_sparse_append(&m, &cursor, columns[at], values[at]);
            assert_int_equal(hr_sparse_slot(hr_sparse_row_of(&m, i), j), at);
        }
    }
    for (int64_t at = 0; at < m.n_slots; at++) {
        assert_int_equal(m.columns[at], columns[at]);
        assert_near(hr_real_at(m.values, m.dtype, at), values[at], 0);
    }
    hr_sparse_clear(ctx, &m);
}

static void entries_and_padding_are_where_each_layout_defines(void **state) {
    const int64_t heights[] = {0, 1, H - 1, H, H + 1, 3 * H + 5};
    for (hr_sparse_layout layout = HR_SPARSE_CSR; layout <= HR_SPARSE_SERTILP; layout++)
        for (int64_t h = 0; h < HR_COUNT_OF(heights); h++) {
            const hr_sparse shape = {.layout = layout,
                                     .dtype = h % 2 ? HR_F32 : HR_F64,
                                     .n_rows = heights[h],
                                     .n_cols = 100};
            check_layout(*state, shape, h);
        }
}

static void one_long_row_is_refused_unsliced_with_the_bytes_needed(void **state) {
    hr_context *ctx = *state;
    hr_sparse m = {.layout = HR_SPARSE_ELLPACK_R, .dtype = HR_F32, .n_rows = 100000};
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "64M"));
    hr_enter(ctx);
    assert_ok(ctx, HR_ALLOC_ZERO(ctx, &m.lengths, m.n_rows));
    m.lengths[7] = 50000;
    /* 5e9 slots, which 32 bits cannot count, of 8 bytes; and the lengths and two starts. */
    assert_fails(ctx, hr_sparse_allocate(ctx, &m), HR_ERR_MEMORY, "40000400016 bytes", "ellpack-r",
                 "host", "available");
    assert_int_equal(hr_sparse_count_slots(HR_SPARSE_SERTILP, m.lengths, m.n_rows), H * 50000);
    hr_sparse_clear(ctx, &m);
    hr_leave(ctx, HR_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(entries_and_padding_are_where_each_layout_defines),
        TEST(one_long_row_is_refused_unsliced_with_the_bytes_needed),
    };
    return RUN_TESTS(tests);
}
