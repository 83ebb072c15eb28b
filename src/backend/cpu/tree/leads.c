/* A tree adds between 0 and 1 to a class. */
#include "backend/cpu/tree/leads.h"

/* No lead is enough before half of the trees, and most are soon after. */
bool hr_leads_are_due(const hr_ensemble *trees, int64_t n_done) {
    enum { LEAST_STEP = 4, MOST_LOOKS = 6 };
    const int64_t first = trees->n_trees / 2 + trees->n_trees / 32 + 1;
    const int64_t step = hr_max(LEAST_STEP, trees->n_trees / 2 / MOST_LOOKS);
    return n_done >= first && (n_done - first) % step == 0;
}

/* Whether every other sum is more than `lead` below the highest. */
static bool has_leader(const double *sums, int64_t n, double lead) {
    double top = 0.0;
    for (int64_t c = 0; c < n; c++) top = sums[c] > top ? sums[c] : top;
    int64_t n_near = 0;
    for (int64_t c = 0; c < n; c++) n_near += sums[c] >= top - lead;
    return n_near == 1;
}

int64_t hr_leads_drop(const hr_ensemble *trees, int64_t n_done, const double *sums, uint32_t *rows,
                      int64_t n_rows) {
    /* More than all of the sums and their division can lose to rounding. */
    const double slack = 4.0 * DBL_EPSILON * (double)trees->n_trees * (double)trees->n_trees;
    const double lead = (double)(trees->n_trees - n_done) + slack;
    const int64_t *starts = trees->class_starts;
    int64_t n_kept = 0;
    for (int64_t i = 0; i < n_rows; i++) {
        const double *own = sums + rows[i] * trees->n_classes;
        bool is_decided = true;
        for (int64_t o = 0; o < trees->n_outputs; o++)
            is_decided &= has_leader(own + starts[o], starts[o + 1] - starts[o], lead);
        rows[n_kept] = rows[i];
        n_kept += !is_decided;
    }
    return n_kept;
}
