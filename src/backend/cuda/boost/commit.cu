/* Parting the rows of nodes, and opening their children. A warp does each task by itself. */
#include "backend/cuda/boost/fit.cuh"

enum { N_FOLD_SUMS = 2 * 2 * HR_BOOST_FOLDS, MOST_BUILD_ROWS = 1 << 15, MOST_PART_ROWS = 1 << 12 };
enum { COMMIT_BLOCKS = 2 }; /* That a multiprocessor holds. More would only wait their turn. */

/* ---- Opening ---- */

/* The first of `n` places in a list. */
static __device__ int32_t claim(int32_t *count, int32_t n) {
    return __shfl_sync(ALL_LANES, hr_lane() == 0 ? atomicAdd(count, n) : 0, 0);
}

static __device__ void list_pieces(hr_piece *list, int32_t *count, int32_t node, int32_t owner,
                                   int32_t n_rows, int32_t piece_rows) {
    const int32_t n = (int32_t)hr_ceil_div(n_rows, piece_rows);
    list += claim(count, n);
    for (int32_t i = hr_lane(); i < n; i += WARP) list[i] = {node, owner, i * piece_rows};
}

static __device__ void order_build(const hr_device_fit &fit, int32_t node, int32_t slot) {
    const hr_bud &bud = fit.nodes.buds[node];
    const hr_wave_lists lists = hr_lists_at(fit, bud.depth);
    longlong2 *cells = lists.histograms + (int64_t)slot * fit.plan.n_cells;
    for (int32_t cell = hr_lane(); cell < fit.plan.n_cells; cell += WARP) cells[cell] = {0, 0};
    list_pieces(lists.builds, &fit.counts->waves[bud.depth].n_builds, node, slot, bud.n_rows,
                fit.build_rows);
}

static __device__ void open_node(const hr_device_fit &fit, hr_open_node open) {
    const hr_bud &bud = fit.nodes.buds[open.node];
    if (!hr_bud_may_split(&bud)) return;
    const hr_wave_lists lists = hr_lists_at(fit, bud.depth);
    hr_wave_counts *counts = &fit.counts->waves[bud.depth];
    const int32_t place = claim(&counts->n_open, 1);
    if (hr_lane() == 0) {
        lists.open[place] = open;
        lists.ledgers[place] = {};
        if (place == 0) fit.is_open[bud.depth] = 1.0F;
    }
    list_pieces(lists.parts, &counts->n_parts, open.node, place, bud.n_rows, fit.part_rows);
}

static __device__ bool is_large(const hr_device_fit &fit, int32_t node) {
    const hr_bud &bud = fit.nodes.buds[node];
    return bud.n_rows >= fit.large_rows && hr_bud_may_split(&bud);
}

/* A warp owns a lane's root. */
static __global__ void plant_kernel(hr_device_fit fit) {
    const int32_t root = (int32_t)blockIdx.x;
    if (hr_lane() == 0) hr_plant_root(&fit.plan, fit.lanes, root, fit.nodes);
    __syncwarp();
    const int32_t slot = is_large(fit, root) ? claim(&fit.counts->waves[0].n_slots, 1) : HR_NO_SLOT;
    if (slot != HR_NO_SLOT) order_build(fit, root, slot);
    open_node(fit, {root, slot, HR_NO_SLOT});
}

/* Pieces are as large as still fills the GPU, since each costs something beside its rows. */
void hr_size_pieces(hr_boost_grower *g, const hr_boost_lane *lanes) {
    hr_device_fit &fit = g->fit;
    int64_t n_rows = 0;
    for (int32_t l = 0; l < fit.n_lanes; l++) n_rows += lanes[l].n_own;
    const int64_t build_rows = n_rows * fit.n_strips / (2 * g->n_blocks);
    const int64_t part_rows =
        hr_round_up(1 + n_rows / (g->n_blocks * HR_BOOST_WARPS), HR_TILE_ROWS);
    const int64_t large_rows = g->max_large ? hr_ceil_div(n_rows, g->max_large) : INT32_MAX;
    fit.large_rows = (int32_t)hr_min(hr_max(large_rows, hr_least_large_rows(fit)), INT32_MAX);
    fit.build_rows = (int32_t)hr_min(hr_max(build_rows, HR_LEAST_BUILD_ROWS), MOST_BUILD_ROWS);
    fit.part_rows = (int32_t)hr_min(part_rows, MOST_PART_ROWS);
}

hr_status hr_launch_plant(hr_boost_grower *g) {
    const hr_device_fit &fit = g->fit;
    memset(fit.is_open, 0, (HR_MAX_DEPTH + 2) * sizeof *fit.is_open);
    HR_CUDA(&g->job, cudaMemsetAsync(fit.counts, 0, sizeof *fit.counts, g->job.stream));
    return hr_launch(&g->job, "plant_kernel", plant_kernel, {(unsigned)fit.n_lanes, WARP}, fit);
}

/* ---- Parting ---- */

static __device__ const hr_offer *best_offer(const hr_device_fit &fit, int64_t place) {
    const hr_offer *offers = fit.offers + place * fit.n_strips;
    int32_t best = 0;
    double merit = 0.0;
    for (int32_t s = hr_lane(); s < fit.n_strips; s += WARP) {
        if (offers[s].merit <= merit) continue;
        merit = offers[s].merit;
        best = s;
    }
    return offers + __shfl_sync(ALL_LANES, best, hr_best_lane(merit, best));
}

/* Lane i gets sum i of the ledger's folds over a tile, which fits 32 bits. A row that is not there
 * has slopes of 0. */
static __device__ int sum_folds(const hr_drawn (&rows)[HR_TILE_DEPTH],
                                const unsigned (&rights)[HR_TILE_DEPTH]) {
    int mine = 0;
#pragma unroll
    for (int cell = 0; cell < 2 * HR_BOOST_FOLDS; cell++) {
        int g = 0;
        int h = 0;
#pragma unroll
        for (int i = 0; i < HR_TILE_DEPTH; i++) {
            const int side = (int)(rights[i] >> hr_lane() & 1U);
            if (side * HR_BOOST_FOLDS + hr_drawn_fold(rows[i]) != cell) continue;
            g += rows[i].g;
            h += hr_drawn_h(rows[i]);
        }
        g = hr_warp_sum(g);
        h = hr_warp_sum(h);
        if (hr_lane() / 2 == cell) mine = hr_lane() % 2 ? h : g;
    }
    return mine;
}

/* Rows that go left fill the children's place from its front, and the others from its back. */
static __device__ void part_piece(const hr_device_fit &fit, const hr_bud &bud,
                                  const hr_offer *offer, bool checks, int32_t first,
                                  hr_ledger *ledger) {
    const hr_bin_cut cut = offer->cut;
    const uint8_t *column = fit.columns + cut.feature * fit.plan.n_rows;
    const hr_drawn *in = hr_rows_of(fit, bud, 0);
    hr_drawn *out = hr_rows_of(fit, bud, 1);
    const int32_t last = min(bud.n_own, first + fit.part_rows);
    long long fold_sum = 0;
    for (; first < last; first += HR_TILE_ROWS) {
        hr_drawn rows[HR_TILE_DEPTH];
        int bins[HR_TILE_DEPTH];
        unsigned rights[HR_TILE_DEPTH];
        const auto is_there = [&](int i) { return first + i * WARP + hr_lane() < last; };
#pragma unroll
        for (int i = 0; i < HR_TILE_DEPTH; i++)
            rows[i] = is_there(i) ? in[first + i * WARP + hr_lane()] : hr_drawn{};
#pragma unroll
        for (int i = 0; i < HR_TILE_DEPTH; i++) bins[i] = __ldg(column + rows[i].row);
        unsigned n_right = 0;
#pragma unroll
        for (int i = 0; i < HR_TILE_DEPTH; i++) {
            rights[i] =
                __ballot_sync(ALL_LANES, is_there(i) && hr_cut_side(cut, &offer->right, bins[i]));
            n_right += __popc(rights[i]);
        }
        const unsigned n_left = min(last - first, (int)HR_TILE_ROWS) - n_right;
        unsigned long long places = 0;
        if (hr_lane() == 0)
            places = atomicAdd(&ledger->places, (unsigned long long)n_right << 32U | n_left);
        if (checks) fold_sum += sum_folds(rows, rights);
        places = __shfl_sync(ALL_LANES, places, 0);
        hr_drawn *left = out + (uint32_t)places;
        hr_drawn *right = out + bud.n_own - (places >> 32U) - n_right;
#pragma unroll
        for (int i = 0; i < HR_TILE_DEPTH; i++) {
            const int n_before = __popc(hr_earlier(rights[i]));
            hr_drawn *to =
                rights[i] >> hr_lane() & 1U ? right + n_before : left + hr_lane() - n_before;
            if (is_there(i)) *to = rows[i];
            right += __popc(rights[i]);
            left += WARP - __popc(rights[i]);
        }
    }
    if (checks && hr_lane() < N_FOLD_SUMS) atomicAdd(&ledger->folds[hr_lane()], fold_sum);
}

/* ---- Splitting ---- */

/* Whether this warp is the last to finish a piece of the node. It then sees all in the ledger. */
static __device__ bool finishes_last(const hr_device_fit &fit, const hr_bud &bud,
                                     hr_ledger *ledger) {
    __threadfence();
    __syncwarp();
    const unsigned n_before = hr_lane() == 0 ? atomicAdd(&ledger->n_finished, 1) : 0;
    __threadfence();
    return __shfl_sync(ALL_LANES, n_before, 0) + 1 == hr_ceil_div(bud.n_rows, fit.part_rows);
}

/* A lane takes a fold. They are added in the order of hr_split_generalises(). */
static __device__ bool passes_check(const hr_tree_rule *rule, const hr_bud &bud, hr_gh left,
                                    const hr_ledger *ledger) {
    const int fold = hr_lane() % HR_BOOST_FOLDS;
    const auto sums_of = [&](int side) {
        const unsigned long long *sums = &ledger->folds[2 * (side * HR_BOOST_FOLDS + fold)];
        return hr_gh{(double)(long long)__ldcg(sums), (double)(long long)__ldcg(sums + 1)};
    };
    const double mine = hr_fold_saving(rule, &bud, left, sums_of(0), sums_of(1));
    double saving = 0.0;
    for (int i = 0; i < HR_BOOST_FOLDS; i++) saving += __shfl_sync(ALL_LANES, mine, i);
    return saving > 0.0;
}

static __device__ void split_node(const hr_device_fit &fit, const hr_tree_rule *rule,
                                  hr_open_node parent, const hr_offer *offer, int32_t n_left) {
    const int32_t child = fit.n_lanes + claim(&fit.counts->n_children, 2);
    if (hr_lane() == 0)
        hr_split_node(&fit.plan, rule, fit.nodes, parent.node, offer, n_left, n_left, child);
    __syncwarp();
    const int32_t smaller = hr_smaller_child(fit.nodes.buds, child);
    const int32_t larger = 2 * child + 1 - smaller;
    if (!is_large(fit, larger)) {
        open_node(fit, {smaller, HR_NO_SLOT, HR_NO_SLOT});
        open_node(fit, {larger, HR_NO_SLOT, HR_NO_SLOT});
        return;
    }
    const int32_t slot = claim(&fit.counts->waves[fit.nodes.buds[child].depth].n_slots, 2);
    order_build(fit, smaller, slot);
    open_node(fit, {smaller, slot, HR_NO_SLOT});
    open_node(fit, {larger, slot + 1, parent.slot});
}

/* A warp owns a piece of a node's rows, and the last to finish splits the node, unless other
 * ranks have rows of it. Bound by memory in large nodes, and by its latency in small ones. */
static __global__ void __launch_bounds__(HR_BOOST_THREADS, COMMIT_BLOCKS)
    commit_kernel(hr_device_fit fit, int depth) {
    const hr_wave_lists lists = hr_lists_at(fit, depth);
    const int32_t n_tasks = fit.n_strips > 0 ? fit.counts->waves[depth].n_parts : 0;
    for (int64_t task = (int64_t)hr_warp() * gridDim.x + blockIdx.x; task < n_tasks;
         task += gridDim.x * HR_BOOST_WARPS) {
        const hr_piece piece = lists.parts[task];
        const hr_bud &bud = fit.nodes.buds[piece.node];
        const hr_tree_rule *rule = &fit.lanes[bud.lane].rule;
        const hr_offer *offer = best_offer(fit, piece.owner);
        if (!hr_offer_pays(rule, &bud, offer)) continue;
        const bool checks = hr_needs_check(rule, &bud);
        hr_ledger *ledger = &lists.ledgers[piece.owner];
        part_piece(fit, bud, offer, checks, piece.first, ledger);
        if (fit.plan.shared_wave == 0 && finishes_last(fit, bud, ledger) &&
            (!checks || passes_check(rule, bud, offer->left, ledger)))
            split_node(fit, rule, lists.open[piece.owner], offer, (int32_t)__ldcg(&ledger->places));
    }
}

hr_status hr_launch_commit(hr_boost_grower *g, int depth) {
    return hr_launch(&g->job, "commit_kernel", commit_kernel,
                     {(unsigned)(COMMIT_BLOCKS * g->job.gpu->n_multiprocessors), HR_BOOST_THREADS},
                     g->fit, depth);
}
