/* Writing and reading the rounds of a checkpoint. */
#include "boost/record.h"

enum { N_PIECES = 4 };

static void list_pieces(const hr_boost_plan *plan, const hr_thicket *thicket, const double *losses,
                        hr_piece pieces[N_PIECES]) {
    pieces[0] = (hr_piece){&thicket->n_nodes, sizeof thicket->n_nodes};
    pieces[1] = (hr_piece){losses, plan->n_outputs * (int64_t)sizeof *losses};
    pieces[2] = (hr_piece){thicket->lanes, hr_count_lanes(plan) * (int64_t)sizeof *thicket->lanes};
    pieces[3] = (hr_piece){thicket->nodes.twigs, thicket->n_nodes * (int64_t)sizeof(hr_twig)};
}

hr_status hr_record_round(hr_context *ctx, const hr_boost_plan *plan, const hr_thicket *thicket,
                          const double *losses, hr_journal *journal) {
    hr_piece pieces[N_PIECES];
    list_pieces(plan, thicket, losses, pieces);
    return hr_journal_add(ctx, journal, pieces, N_PIECES);
}

static bool is_sound_cut(const hr_boost_plan *plan, hr_bin_cut cut) {
    if (cut.feature < 0 || cut.feature >= plan->n_features || cut.missing_right > 1) return false;
    const hr_feature feature = plan->features[cut.feature];
    return feature.is_categorical ? cut.first_right == 0
                                  : cut.first_right >= 2 && cut.first_right <= feature.n_bins;
}

/* Whether all walks stay among the nodes, and end as soon as they should, in a number. */
static bool are_sound_trees(const hr_boost_plan *plan, const hr_thicket *thicket) {
    int64_t n_visits = 0;
    for (int32_t root = 0; root < hr_count_lanes(plan); root++) {
        struct {
            int32_t node, depth;
        } pending[HR_MAX_DEPTH + 1] = {{root, 0}};
        for (int n = 1; n > 0;) {
            const hr_twig *twig = &thicket->nodes.twigs[pending[--n].node];
            const int32_t depth = pending[n].depth + 1;
            if (++n_visits > thicket->n_nodes) return false;
            if (twig->cut.feature == HR_NO_FEATURE && !isfinite(twig->value)) return false;
            if (twig->cut.feature == HR_NO_FEATURE) continue;
            if (depth > HR_MAX_DEPTH || !is_sound_cut(plan, twig->cut) || twig->child < 0 ||
                twig->child >= thicket->n_nodes - 1)
                return false;
            for (int side = 0; side < 2; side++, n++) {
                pending[n].node = twig->child + side;
                pending[n].depth = depth;
            }
        }
    }
    return true;
}

bool hr_recall_round(const hr_boost_plan *plan, const hr_bytes *entries, int64_t *at,
                     hr_thicket *thicket, double *losses) {
    if (entries->size - *at < (int64_t)sizeof thicket->n_nodes) return false;
    memcpy(&thicket->n_nodes, entries->data + *at, sizeof thicket->n_nodes);
    if (thicket->n_nodes < hr_count_lanes(plan) || thicket->n_nodes > hr_count_most_nodes(plan))
        return false;
    hr_piece pieces[N_PIECES];
    list_pieces(plan, thicket, losses, pieces);
    for (const hr_piece *p = pieces; p < pieces + N_PIECES; *at += p++->size) {
        if (entries->size - *at < p->size) return false;
        memcpy((void *)p->bytes, entries->data + *at, p->size);
    }
    return are_sound_trees(plan, thicket);
}
