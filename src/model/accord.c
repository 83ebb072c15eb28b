/* Comparing what ranks were given, by digests. */
#include "model/accord.h"

#include "core/joint.h"
#include "core/random.h"
#include "core/ranks.h"
#include "data/digest.h"
#include "transform/match.h"

static hr_status compare(hr_context *ctx, uint64_t word, bool *are_alike) {
    const hr_sharing former = hr_confer(ctx);
    const hr_status status = hr_ranks_are_alike(ctx, word, are_alike);
    hr_share(ctx, former);
    return status;
}

hr_status hr_accord_on(hr_context *ctx, uint64_t digest, const char *what) {
    bool are_alike = false;
    HR_CHECK(compare(ctx, digest, &are_alike));
    return are_alike ? HR_OK
                     : hr_fail(ctx, HR_ERR_OPTION, "%s is not the same on every rank", what);
}

hr_status hr_accord_on_options(hr_context *ctx, const hr_options *options) {
    for (int64_t i = 0; hr_sharing_of(ctx) != HR_ALONE && i < options->table->n_rows; i++) {
        const hr_option *row = &options->table->rows[i];
        if (hr_option_is_saved(row))
            HR_CHECK(hr_accord_on(ctx, hr_text_digest(options->values[i].text), row->info.name));
    }
    return HR_OK;
}

static uint64_t digest_categories(const hr_data *data) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < data->n_categorical; i++)
        sum +=
            hr_random(hr_strings_digest(&data->categorical[i].names), data->categorical[i].column);
    return sum;
}

hr_status hr_refuse_part(hr_context *ctx, const char *who) {
    return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                   "%s needs all rows on every rank; only boost and linear train on parts", who);
}

hr_status hr_accord_on_rows(hr_context *ctx, const hr_data *data, const char *who) {
    if (hr_sharing_of(ctx) == HR_ALONE) return HR_OK;
    if (data->is_part) return hr_refuse_part(ctx, who);
    uint64_t digest = 0;
    bool are_alike = false;
    HR_CHECK(hr_data_digest(ctx, data, 0, &digest));
    HR_CHECK(
        compare(ctx, digest + digest_categories(data) + (uint64_t)data->matrix.n_cols, &are_alike));
    if (are_alike) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA,
                   "the ranks have different rows, which are not marked as their own parts");
}

static hr_status compare_kinds(hr_context *ctx, const hr_data *table) {
    for (int64_t c = 0; c < table->matrix.n_cols; c++) {
        bool are_alike = false;
        HR_CHECK(hr_ranks_are_alike(ctx, hr_data_column_kind(table, c), &are_alike));
        if (!are_alike)
            return hr_fail(ctx, HR_ERR_SHAPE,
                           "column %s is not of one kind on all ranks; give it the same type, also "
                           "where it is empty",
                           hr_column_label(table, c).text);
    }
    return HR_OK;
}

/* A table's categories go by name, so there each part may have its own. */
hr_status hr_accord_on_columns(hr_context *ctx, const hr_data *part) {
    const hr_matrix *m = &part->matrix;
    const struct {
        uint64_t word;
        const char *what;
    } traits[] = {
        {part->text_columns.open_ended ? -1 : m->n_cols, "their number of columns"},
        {hr_strings_digest(&part->names), "the names of their columns"},
        {hr_data_is_table(part), "that some have columns of text or dates"},
        {hr_data_is_table(part) ? 0 : digest_categories(part), "their categories"},
        {m->layout == HR_CSR, "that some are sparse"},
        {m->dtype, "the type of their values"},
        {part->target.n_targets, "their number of targets"},
        {!part->target.numbers, "that some have text as their target, and others numbers"},
        {!part->weights, "that some have weights"},
        {!part->groups, "that some have groups"}};
    for (int64_t i = 0; i < HR_COUNT_OF(traits); i++) {
        bool are_alike = false;
        HR_CHECK(hr_ranks_are_alike(ctx, traits[i].word, &are_alike));
        if (!are_alike)
            return hr_fail(ctx, HR_ERR_SHAPE, "the parts of the ranks differ in %s",
                           traits[i].what);
    }
    return hr_data_is_table(part) ? compare_kinds(ctx, part) : HR_OK;
}
