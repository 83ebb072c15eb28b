/* Where the solver's kernel values come from, for one source of a batch. */
#pragma once

#include "backend/cuda/svm/panel.cuh"

enum hr_supply_kind {
    HR_FUSED,    /* Made in registers whenever they are needed. */
    HR_RESIDENT, /* The products of all rows with all rows are kept, or were given. */
    HR_PANELS    /* Made a panel at a time, for one problem after another. */
};

struct hr_supply {
    hr_supply_kind kind;
    hr_rows rows;
    hr_spread spread;
    /* The resident products, or room for a panel of HR_PANEL_SOURCES x pitch. */
    void *products;
    int64_t pitch;
};

/* What a shelf holds: the supply of all sources, with the memory that its job allocated. */
struct hr_shelved {
    hr_supply supply;
    hr_block *top;
    int64_t n_bytes;
};

/* Counts a full shelf's memory as the job's, and returns its supply. */
const hr_supply &hr_supply_from_shelf(hr_job *job, const hr_shelf *shelf);

/* Fills in one for each source, and the batch's `norms`. It must be the job's first allocation.
 * Without a shelf, the choice of kind never changes a result. */
hr_status hr_supplies_new(hr_job *job, const hr_dual_batch *batch, hr_supply *supplies);
