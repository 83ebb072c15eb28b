/* Waves that the learner drives, so that it can sum their results over several ranks. The host
 * writes the lists that a wave's kernels read, always as those of depth 0, and gives every node a
 * slot. Bound by the copies of histograms. */
#include "backend/cuda/boost/fit.cuh"
#include "backend/cuda/host_array.cuh"

/* Lists the pieces of the wave's nodes that `wants`, and has the next kernel work through them. */
template <class Wants>
static hr_status send_pieces(hr_boost_grower *g, const hr_thicket *thicket, const hr_wave *wave,
                             int32_t piece_rows, Wants wants, hr_piece *list, int32_t *count) {
    hr_host_array<hr_piece> pieces(&g->job);
    HR_CHECK(pieces.alloc_zero(wave->n_nodes +
                               g->fit.n_lanes * g->fit.plan.n_training_rows / piece_rows));
    int32_t n = 0;
    for (int32_t i = 0; i < wave->n_nodes; i++) {
        if (!wants(wave->nodes[i])) continue;
        const int32_t node = wave->nodes[i].node;
        for (int32_t first = 0; first < thicket->nodes.buds[node].n_own; first += piece_rows)
            pieces.items[n++] = {node, i, first};
    }
    HR_CHECK(hr_upload_bytes(&g->job, list, pieces.items, n * sizeof *list));
    return hr_upload_bytes(&g->job, count, &n, sizeof n);
}

hr_status hr_send_trees(hr_boost_grower *g, const hr_thicket *thicket) {
    HR_CHECK(hr_send_lanes(g, thicket->lanes));
    return hr_upload_bytes(&g->job, g->fit.nodes.twigs, thicket->nodes.twigs,
                           thicket->n_nodes * sizeof(hr_twig));
}

hr_status hr_send_thicket(hr_boost_grower *g, const hr_thicket *thicket) {
    HR_CHECK(hr_send_trees(g, thicket));
    return hr_upload_bytes(&g->job, g->fit.nodes.buds, thicket->nodes.buds,
                           thicket->n_nodes * sizeof(hr_bud));
}

hr_status hr_cuda_boost_build(hr_boost_grower *g, const hr_thicket *thicket, const hr_wave *wave) {
    hr_job *job = &g->job;
    const hr_wave_lists &lists = g->fit.lists[0];
    const int64_t n_cells = (int64_t)wave->n_nodes * g->fit.plan.n_cells;
    const auto is_built = [](const hr_wave_node &entry) { return !entry.parent; };
    hr_size_pieces(g, thicket->lanes);
    HR_CHECK(hr_send_thicket(g, thicket));
    HR_CHECK(send_pieces(g, thicket, wave, g->fit.build_rows, is_built, lists.builds,
                         &g->fit.counts->waves[0].n_builds));
    HR_CUDA(job, cudaMemsetAsync(lists.histograms, 0, n_cells * sizeof(longlong2), job->stream));
    HR_CHECK(hr_launch_build(g, 0));
    HR_CHECK(hr_download(job, g->cells, lists.histograms, n_cells));
    for (int64_t i = 0; i < n_cells; i++)
        wave->histograms[i] = {(double)g->cells[i].x, (double)g->cells[i].y};
    return HR_OK;
}

/* The learner keeps the histograms for the next wave, so the subtraction is made in its own.
 * Features that are not to be searched get zeros, in which there is no cut. */
static hr_status send_histograms(hr_boost_grower *g, const hr_wave *wave) {
    const int64_t n_cells = g->fit.plan.n_cells;
    memset(g->cells, 0, wave->n_nodes * n_cells * sizeof *g->cells);
    for (int32_t i = 0; i < wave->n_nodes; i++) {
        hr_gh *own = wave->histograms + i * n_cells;
        const hr_gh *parent = wave->nodes[i].parent;
        for (int64_t cell = wave->cells.first; cell < wave->cells.last; cell++) {
            if (parent) own[cell] = hr_gh_less(parent[cell], own[cell - n_cells]);
            g->cells[i * n_cells + cell] = {(long long)own[cell].g, (long long)own[cell].h};
        }
    }
    return hr_upload_bytes(&g->job, g->fit.lists[0].histograms, g->cells,
                           wave->n_nodes * n_cells * sizeof *g->cells);
}

static hr_status send_open_nodes(hr_boost_grower *g, const hr_wave *wave) {
    hr_host_array<hr_open_node> open(&g->job);
    HR_CHECK(open.alloc_zero(wave->n_nodes));
    for (int32_t i = 0; i < wave->n_nodes; i++)
        open.items[i] = {wave->nodes[i].node, i, HR_NO_SLOT};
    HR_CHECK(hr_upload_bytes(&g->job, g->fit.lists[0].open, open.items,
                             wave->n_nodes * sizeof *open.items));
    return hr_upload_bytes(&g->job, &g->fit.counts->waves[0].n_open, &wave->n_nodes,
                           sizeof wave->n_nodes);
}

hr_status hr_cuda_boost_search(hr_boost_grower *g, const hr_thicket *thicket, const hr_wave *wave) {
    const int64_t n_strips = g->fit.n_strips;
    hr_host_array<hr_offer> offers(&g->job);
    HR_CHECK(offers.alloc_zero(wave->n_nodes * n_strips));
    HR_CHECK(send_histograms(g, wave));
    HR_CHECK(send_open_nodes(g, wave));
    HR_CHECK(hr_launch_search(g, 0));
    HR_CHECK(hr_download(&g->job, offers.items, g->fit.offers, wave->n_nodes * n_strips));
    for (int32_t i = 0; i < wave->n_nodes; i++) {
        const hr_bud *bud = &thicket->nodes.buds[wave->nodes[i].node];
        hr_offer best = {};
        for (int64_t at = i * n_strips; at < (i + 1) * n_strips; at++)
            if (offers.items[at].merit > best.merit) best = offers.items[at];
        if (hr_bud_may_split(bud)) wave->nodes[i].offer = best;
    }
    return HR_OK;
}

/* The offers that won may be another rank's. Each becomes that of its node's first strip. */
static hr_status send_offers(hr_boost_grower *g, const hr_wave *wave) {
    const int64_t n_strips = g->fit.n_strips;
    hr_host_array<hr_offer> offers(&g->job);
    HR_CHECK(offers.alloc_zero(wave->n_nodes * n_strips));
    for (int32_t i = 0; i < wave->n_nodes; i++)
        if (wave->nodes[i].offer.merit > 0.0) offers.items[i * n_strips] = wave->nodes[i].offer;
    return hr_upload_bytes(&g->job, g->fit.offers, offers.items,
                           wave->n_nodes * n_strips * sizeof(hr_offer));
}

hr_status hr_cuda_boost_part(hr_boost_grower *g, const hr_thicket *thicket, const hr_wave *wave) {
    hr_job *job = &g->job;
    const hr_wave_lists &lists = g->fit.lists[0];
    const auto pays = [](const hr_wave_node &entry) { return entry.offer.merit > 0.0; };
    hr_host_array<hr_ledger> ledgers(job);
    HR_CHECK(ledgers.alloc_zero(wave->n_nodes));
    HR_CHECK(send_offers(g, wave));
    HR_CHECK(send_pieces(g, thicket, wave, g->fit.part_rows, pays, lists.parts,
                         &g->fit.counts->waves[0].n_parts));
    HR_CUDA(job, cudaMemsetAsync(lists.ledgers, 0, wave->n_nodes * sizeof(hr_ledger), job->stream));
    HR_CHECK(hr_launch_commit(g, 0));
    HR_CHECK(hr_download(job, ledgers.items, lists.ledgers, wave->n_nodes));
    for (int32_t i = 0; i < wave->n_nodes; i++) {
        const hr_ledger &ledger = ledgers.items[i];
        hr_parted &parting = wave->partings[i];
        parting.n_left = (uint32_t)ledger.places;
        parting.n_right = (uint32_t)(ledger.places >> 32U);
        for (int cell = 0; cell < 2 * HR_BOOST_FOLDS; cell++)
            parting.folds[cell] = {(double)(long long)ledger.folds[2 * cell],
                                   (double)(long long)ledger.folds[2 * cell + 1]};
    }
    return HR_OK;
}
