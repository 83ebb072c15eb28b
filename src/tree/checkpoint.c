/* A fit is known by a digest of all that decides its trees, however its rows are spread. */
#include "tree/checkpoint.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/joint.h"
#include "core/random.h"
#include "core/ranks.h"
#include "data/digest.h"

static const char *path_of(const hr_training *training) {
    return hr_options_get(training->options, "checkpoint");
}

static hr_status add_rows(hr_context *ctx, const hr_training *rows, uint64_t *identity) {
    uint64_t digest = 0;
    HR_CHECK(hr_data_digest(ctx, rows->data, rows->first_row, &digest));
    int64_t halves[] = {(int64_t)(digest >> 32U),
                        (uint32_t)digest}; /* Their sums cannot overflow. */
    HR_CHECK(hr_ranks_add(ctx, halves, HR_COUNT_OF(halves)));
    *identity = hr_random(*identity, ((uint64_t)halves[0] << 32U) + halves[1]);
    return HR_OK;
}

static hr_status identify(hr_context *ctx, const hr_training *training, uint64_t *identity) {
    const hr_option_table *table = training->options->table;
    *identity = hr_random(hr_text_digest(hr_version()), hr_text_digest(table->group));
    for (int64_t i = 0; i < table->n_rows; i++) {
        const hr_option_value *value = &training->options->values[i];
        if (hr_option_is_saved(&table->rows[i]))
            *identity = hr_random(*identity, hr_text_digest(value->text));
        if (value->model) *identity = hr_random(*identity, hr_model_fingerprint(value->model));
    }
    for (int64_t c = 0; training->categorical && c < training->data->matrix.n_cols; c++)
        if (training->categorical[c]) *identity = hr_random(*identity, c);
    *identity = hr_random(*identity, training->data->matrix.n_cols);
    HR_CHECK(add_rows(ctx, training, identity));
    return training->valid ? add_rows(ctx, training->valid, identity) : HR_OK;
}

static hr_status open_own(hr_context *ctx, const char *path, uint64_t identity, hr_journal *journal,
                          hr_bytes *entries) {
    if (hr_own_rank(ctx) == 0) return hr_journal_open(ctx, path, identity, journal, entries);
    char *own = NULL;
    if (asprintf(&own, "%s.%d", path, hr_own_rank(ctx)) < 0)
        return hr_fail(ctx, HR_ERR_MEMORY, "no memory for the name of a file");
    const hr_status status = hr_journal_open(ctx, own, identity, journal, entries);
    free(own);
    return status;
}

hr_status hr_checkpoint_open(hr_context *ctx, const hr_training *training, bool each_writes,
                             hr_journal *journal, hr_bytes *entries) {
    if (!*path_of(training)) return HR_OK;
    uint64_t identity = 0;
    HR_CHECK(identify(ctx, training, &identity));
    hr_status status = HR_OK;
    const hr_sharing former = hr_confer(ctx);
    if (each_writes || hr_own_rank(ctx) == 0)
        HR_TRY(open_own(ctx, path_of(training), identity, journal, entries));
    status = HR_GATHER(ctx, &entries->data, &entries->size);
done:
    hr_share(ctx, former);
    return status;
}

hr_status hr_checkpoint_refuse(hr_context *ctx, const hr_training *training) {
    return hr_fail(ctx, HR_ERR_MODEL, "the checkpoint %s is damaged; remove it", path_of(training));
}
