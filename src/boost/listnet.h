/* ListNet, the loss of ranking. */
#pragma once

#include "boost/loss_rows.h"
#include "boost/setup.h"

/* A row with its query, for sorting. */
typedef struct hr_ranked_row {
    int64_t group, row;
} hr_ranked_row;

/* Lists the training rows by query, and after them those of eval_set. The caller frees the list. */
hr_status hr_listnet_sort(hr_context *ctx, const hr_boost_setup *setup, hr_ranked_row **by_query);

/* Gives the losses and the slopes of the rows in that list. */
void hr_listnet_measure(hr_context *ctx, const hr_boost_setup *setup, const hr_ranked_row *by_query,
                        const hr_loss_rows *rows);
