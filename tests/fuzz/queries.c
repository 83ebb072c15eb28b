#include "fuzz/queries.h"

#include "core/random.h"
#include "model/model.h"
#include "support/fit.h"

/* Names that the seeds' models know, and one that they do not. */
static const char *const categories[] = {"Oslo", "Lima", "street 1", "street 70", "Unseen"};

/* A model whose columns have no names has no schema, but may still have categories. */
static hr_column_kind kind_of(const hr_model *model, int64_t column) {
    const hr_transform *t = &model->transform;
    if (column < hr_data_n_cols(t->schema)) return hr_data_column_kind(t->schema, column);
    return t->dictionaries.n > 0 && t->dictionaries.categorical[column] ? HR_COLUMN_CATEGORY
                                                                        : HR_COLUMN_NUMBER;
}

static double cell(const hr_model *model, int64_t row, int64_t column) {
    const uint64_t bits = hr_random(row, column);
    switch (kind_of(model, column)) {
    case HR_COLUMN_CATEGORY: return (double)hr_random_below(bits, HR_COUNT_OF(categories));
    case HR_COLUMN_DATE: return 1.5e9 + 1e8 * hr_random_unit(bits);
    default: return bits % 4 ? hr_random_unit(bits) : 0.0; /* Chi-square kernels take these. */
    }
}

static hr_data *with_categories(hr_context *ctx, const hr_model *model, hr_data *data) {
    const hr_dictionaries *all = &model->transform.dictionaries;
    for (int64_t i = 0; i < all->n; i++)
        assert_ok(ctx, hr_data_set_categories(ctx, data, all->columns[i].column, categories,
                                              HR_COUNT_OF(categories)));
    return data;
}

static void make_table(hr_context *ctx, const hr_data *schema, hr_data *data) {
    const int64_t n_cols = hr_data_n_cols(schema);
    const char **names = SCRATCH(const char *, n_cols);
    for (int64_t c = 0; c < n_cols; c++) names[c] = hr_data_column_name(schema, c);
    assert_ok(ctx, hr_data_set_names(ctx, data, names, n_cols));
    assert_ok(ctx, hr_data_set_table(ctx, data, NULL, 0));
    for (int64_t c = 0; c < n_cols; c++)
        if (hr_data_column_kind(schema, c) == HR_COLUMN_DATE)
            assert_ok(ctx, hr_data_set_date(ctx, data, c));
}

hr_data *dense_query(hr_context *ctx, const hr_model *model, int64_t n_rows, bool has_gaps) {
    const int64_t n_cols = hr_model_n_cols(model);
    if (n_cols > MOST_DENSE_COLUMNS) return NULL;
    double *x = SCRATCH(double, n_rows *n_cols);
    for (int64_t i = 0; i < n_rows * n_cols; i++)
        x[i] = has_gaps && i % 3 == 0 ? NAN : cell(model, i / n_cols, i % n_cols);
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_dense(ctx, x, HR_F64, n_rows, n_cols, n_cols, 1, &data));
    keep_data(data);
    const hr_data *schema = hr_model_schema(model);
    if (hr_data_n_cols(schema) > 0) make_table(ctx, schema, data);
    return with_categories(ctx, model, data);
}

hr_data *sparse_query(hr_context *ctx, const hr_model *model) {
    static const float values[] = {1.0F, 3.0F, 2.0F};
    static const int64_t row_starts[] = {0, 1, 1, 2, 3};
    const int64_t n_cols = hr_model_n_cols(model);
    int64_t *indices = SCRATCH(int64_t, HR_COUNT_OF(values));
    indices[1] = n_cols / 2;
    indices[2] = n_cols - 1;
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_csr(ctx, values, HR_F32, indices, row_starts, HR_I64,
                                    HR_COUNT_OF(row_starts) - 1, n_cols, &data));
    return with_categories(ctx, model, keep_data(data));
}

static const char *table_for(const hr_data *schema) {
    static const char *const cells[] = {
        [HR_COLUMN_NUMBER] = "1.5", [HR_COLUMN_CATEGORY] = "Oslo", [HR_COLUMN_DATE] = "3/4/2020"};
    const char *header = "y";
    const char *row = "1";
    for (int64_t c = 0; c < hr_data_n_cols(schema); c++) {
        header = scratch_text("%s,%s", hr_data_column_name(schema, c), header);
        row = scratch_text("%s,%s", cells[hr_data_column_kind(schema, c)], row);
    }
    return input_file("rows.csv", text_blob(scratch_text("%s\n%s\n", header, row)));
}

hr_data *file_query(hr_context *ctx, const hr_model *model) {
    const hr_data *schema = hr_model_schema(model);
    hr_options *options = learner_options(ctx, "reader", "");
    assert_ok(ctx, hr_options_set_data(ctx, options, "schema", schema));
    const char *path = hr_data_n_cols(schema) > 0
                           ? table_for(schema)
                           : input_file("rows.svm", BLOB("0 1:1 3:0.5\n1 2:1 9:2\n1\n"));
    hr_data *data = NULL;
    (void)succeeds(ctx, hr_data_read(ctx, path, options, &data));
    return keep_data(data);
}

row_query row_query_of(const hr_model *model) {
    const int64_t n_cols = hr_model_n_cols(model);
    const row_query row = {SCRATCH(double, n_cols), SCRATCH(const char *, n_cols)};
    for (int64_t c = 0; c < n_cols; c++) {
        row.numbers[c] = cell(model, 0, c);
        if (kind_of(model, c) == HR_COLUMN_CATEGORY) row.texts[c] = categories[(int)row.numbers[c]];
    }
    return row;
}
