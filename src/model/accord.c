/* Comparing what ranks were given, by digests. */
#include "model/accord.h"

#include "core/joint.h"
#include "core/random.h"
#include "core/ranks.h"
#include "data/digest.h"

static hr_status compare(hr_context *ctx, uint64_t word, bool *are_alike) {
    const hr_sharing former = hr_confer(ctx);
    const hr_status status = hr_ranks_are_alike(ctx, word, are_alike);
    hr_share(ctx, former);
    return status;
}

hr_status hr_accord_on_options(hr_context *ctx, const hr_options *options) {
    for (int64_t i = 0; hr_sharing_of(ctx) != HR_ALONE && i < options->table->n_rows; i++) {
        const hr_option *row = &options->table->rows[i];
        bool are_alike = true;
        if (hr_option_is_saved(row))
            HR_CHECK(compare(ctx, hr_text_digest(options->values[i].text), &are_alike));
        if (!are_alike)
            return hr_fail(ctx, HR_ERR_OPTION, "%s is not the same on every rank", row->info.name);
    }
    return HR_OK;
}

hr_status hr_accord_on_rows(hr_context *ctx, const hr_data *data, const char *who) {
    if (hr_sharing_of(ctx) == HR_ALONE) return HR_OK;
    if (data->is_part)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "%s needs all rows on every rank; only boost and linear train on parts",
                       who);
    uint64_t digest = 0;
    bool are_alike = false;
    HR_CHECK(hr_data_digest(ctx, data, 0, &digest));
    HR_CHECK(compare(ctx, digest + (uint64_t)data->matrix.n_cols, &are_alike));
    if (are_alike) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA,
                   "the ranks have different rows, which are not marked as their own parts");
}

/* A table's categories go by name, so there each part may have its own. */
static uint64_t digest_kinds(const hr_data *part) {
    const bool is_table = hr_data_is_table(part);
    uint64_t sum = is_table;
    for (int64_t c = 0; is_table && c < part->matrix.n_cols; c++)
        sum += hr_random(part->table.is_date[c], c);
    for (const hr_categories *c = part->categorical;
         c && c < part->categorical + part->n_categorical; c++)
        sum += hr_random(is_table ? 2 : hr_strings_digest(&c->names), c->column);
    return sum;
}

hr_status hr_accord_on_columns(hr_context *ctx, const hr_data *part) {
    const hr_matrix *m = &part->matrix;
    const struct {
        uint64_t word;
        const char *what;
    } traits[] = {
        {part->text_columns.open_ended ? -1 : m->n_cols, "their number of columns"},
        {hr_strings_digest(&part->names), "the names of their columns"},
        {digest_kinds(part), "the kinds or the categories of their columns"},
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
    return HR_OK;
}
