/* The best offer of each strip of each open node. */
#include "backend/cuda/boost/histogram.cuh"

enum {
    GROUPS = HR_MAX_BINS / WARP,
    FEW_BINS = 4 /* One thread searches a feature of numbers that has no more. */
};

/* One feature's cells. */
struct feature_cells {
    hr_shared_cells all;
    int first;
    hr_feature feature;
};

static __device__ hr_gh sums_of(const feature_cells &f, int bin) {
    if (bin >= f.feature.n_bins) return {};
    const longlong2 sums = hr_cell_get(f.all, f.first + bin);
    return {(double)sums.x, (double)sums.y};
}

/* A cut. Of equal scores the lowest order wins: 2 * its place, plus 1 if missing values go left. */
struct pick {
    double score;
    int order;
    hr_gh left;
};

static __device__ void consider(const hr_judge &judge, int direction, hr_gh left, int order,
                                pick *best) {
    const double score = hr_judge_cut(&judge, direction, left);
    if (score > best->score) *best = {score, order, left};
}

static __device__ void consider_number(const hr_judge &judge, hr_feature feature, int bin,
                                       hr_gh left, hr_gh missing, pick *best) {
    consider(judge, feature.direction, left, 2 * bin, best);
    if (missing.h > 0.0)
        consider(judge, feature.direction, hr_gh_add(left, missing), 2 * bin + 1, best);
}

static __device__ pick best_of_warp(pick mine) {
    const int lane = hr_best_lane(mine.score, mine.order);
    return {__shfl_sync(ALL_LANES, mine.score, lane),
            __shfl_sync(ALL_LANES, mine.order, lane),
            {__shfl_sync(ALL_LANES, mine.left.g, lane), __shfl_sync(ALL_LANES, mine.left.h, lane)}};
}

/* The sum of `before` and the cells of this lane and the earlier ones. Moves `before` past all. */
static __device__ hr_gh run_through(hr_gh cell, hr_gh *before) {
    const hr_gh left = hr_gh_add(*before, {hr_running_sum(cell.g), hr_running_sum(cell.h)});
    *before = {hr_last_lanes(left.g), hr_last_lanes(left.h)};
    return left;
}

static __device__ void offer_number(const hr_judge &judge, const feature_cells &f, int32_t number,
                                    pick best, int next, hr_offer *offer) {
    hr_appraise(&judge, number, best.score, 0, offer);
    offer->left = best.left;
    offer->cut.first_right = hr_first_right(f.feature, best.order / 2, next);
    offer->cut.missing_right =
        sums_of(f, 0).h > 0.0 ? best.order % 2 == 0 : hr_right_is_heavier(judge.bud, best.left);
}

/* ---- A thread to a feature ---- */

static __device__ void search_few(const hr_judge &judge, const feature_cells &f, int32_t number,
                                  hr_offer *offer) {
    hr_gh common = judge.bud->sums;
    for (int bin = 0; bin < f.feature.n_bins; bin++) common = hr_gh_less(common, sums_of(f, bin));
    if (f.feature.common != HR_NO_BIN)
        hr_cell_set(f.all, f.first + f.feature.common, {(long long)common.g, (long long)common.h});
    pick best = {};
    hr_gh left = {};
    for (int bin = 1; bin < f.feature.n_bins; bin++) {
        const hr_gh cell = sums_of(f, bin);
        left = hr_gh_add(left, cell);
        if (cell.h > 0.0) consider_number(judge, f.feature, bin, left, sums_of(f, 0), &best);
    }
    if (best.score == 0.0) return;
    int next = best.order / 2 + 1;
    while (next < f.feature.n_bins && sums_of(f, next).h == 0.0) next++;
    offer_number(judge, f, number, best, next, offer);
}

/* ---- A warp to a feature ---- */

static __device__ void fill_common(const feature_cells &f, hr_gh all) {
    if (f.feature.common == HR_NO_BIN) return;
    longlong2 others = {};
    for (int bin = hr_lane(); bin < f.feature.n_bins; bin += WARP) {
        const longlong2 cell = hr_cell_get(f.all, f.first + bin);
        others = {others.x + cell.x, others.y + cell.y};
    }
    const longlong2 common = {(long long)all.g - hr_warp_sum((int64_t)others.x),
                              (long long)all.h - hr_warp_sum((int64_t)others.y)};
    __syncwarp();
    if (hr_lane() == 0) hr_cell_set(f.all, f.first + f.feature.common, common);
    __syncwarp();
}

static __device__ void search_numbers(const hr_judge &judge, const feature_cells &f, int32_t number,
                                      hr_offer *offer) {
    const hr_gh missing = sums_of(f, 0);
    pick best = {};
    hr_gh before = {};
    for (int first = 1; first < f.feature.n_bins; first += WARP) {
        const hr_gh cell = sums_of(f, first + hr_lane());
        if (!__any_sync(ALL_LANES, cell.h > 0.0)) continue;
        const hr_gh left = run_through(cell, &before);
        if (cell.h > 0.0)
            consider_number(judge, f.feature, first + hr_lane(), left, missing, &best);
    }
    best = best_of_warp(best);
    if (best.score == 0.0) return;
    int next = best.order / 2 + 1;
    unsigned filled = 0;
    for (; !filled && next < f.feature.n_bins; next += filled ? __ffs((int)filled) - 1 : WARP)
        filled = __ballot_sync(ALL_LANES, sums_of(f, next + hr_lane()).h > 0.0);
    offer_number(judge, f, number, best, min(next, (int)f.feature.n_bins), offer);
}

/* Lists the bins that hold rows in the order of their keys, and returns how many. `places` is the
 * other way round. Each lane ranks its bins by counting the earlier ones. */
static __device__ int order_categories(const hr_judge &judge, const feature_cells &f, uint8_t *bins,
                                       uint8_t *places) {
    const auto key_of = [&](int bin) {
        const hr_gh cell = sums_of(f, bin);
        return cell.h > 0.0 ? hr_category_key(&judge, cell) : UINT32_MAX;
    };
    int n = 0;
    for (int first = 0; first < f.feature.n_bins; first += WARP) {
        const int bin = first + hr_lane();
        const uint32_t key = key_of(bin);
        int place = 0;
        for (int others = 0; others < f.feature.n_bins; others += WARP) {
            const uint32_t keys = others == first ? key : key_of(others + hr_lane());
            for (int i = 0; i < min(WARP, f.feature.n_bins - others); i++) {
                const uint32_t other = __shfl_sync(ALL_LANES, keys, i);
                place += other < key || (other == key && others + i < bin);
            }
        }
        places[bin] = (uint8_t)place;
        if (key != UINT32_MAX) bins[place] = (uint8_t)bin;
        n += __popc(__ballot_sync(ALL_LANES, key != UINT32_MAX));
    }
    __syncwarp();
    return n;
}

static __device__ void search_categories(const hr_judge &judge, const feature_cells &f,
                                         int32_t number, hr_offer *offer) {
    __shared__ uint8_t all_bins[HR_BOOST_WARPS][HR_MAX_BINS],
        all_places[HR_BOOST_WARPS][HR_MAX_BINS];
    const uint8_t *places = all_places[hr_warp()];
    const int n = order_categories(judge, f, all_bins[hr_warp()], all_places[hr_warp()]);
    pick best = {};
    hr_gh before = {};
    for (int i = hr_lane(); i - hr_lane() < n; i += WARP) {
        const hr_gh left =
            run_through(i < n ? sums_of(f, all_bins[hr_warp()][i]) : hr_gh{}, &before);
        if (i < n) consider(judge, 0, left, i, &best);
    }
    best = best_of_warp(best);
    if (best.score > 0.0) {
        hr_appraise(&judge, number, best.score, n, offer);
        offer->left = best.left;
        offer->cut.missing_right = sums_of(f, 0).h > 0.0
                                       ? places[0] > best.order
                                       : hr_right_is_heavier(judge.bud, best.left);
#pragma unroll
        for (int word = 0; word < GROUPS; word++) {
            const int bin = word * WARP + hr_lane();
            offer->right.words[word] =
                __ballot_sync(ALL_LANES, sums_of(f, bin).h > 0.0 ? places[bin] > best.order
                                                                 : offer->cut.missing_right);
        }
    }
    __syncwarp();
}

/* ---- A block to a strip ---- */

static __device__ void load_cells(const hr_device_fit &fit, int depth, hr_open_node open,
                                  hr_strip strip, hr_shared_cells cells) {
    const int64_t n_cells = fit.plan.n_cells;
    longlong2 *own = hr_lists_at(fit, depth).histograms + open.slot * n_cells + strip.first_cell;
    const longlong2 *parents = hr_lists_at(fit, depth + 1).histograms + strip.first_cell;
    for (int cell = hr_thread(); cell < strip.n_cells; cell += HR_BOOST_THREADS) {
        if (open.parent_slot == HR_NO_SLOT) {
            hr_cell_set(cells, cell, own[cell]);
            continue;
        }
        const longlong2 parent = parents[open.parent_slot * n_cells + cell];
        const longlong2 sibling = own[cell - n_cells];
        hr_cell_set(cells, cell, own[cell] = {parent.x - sibling.x, parent.y - sibling.y});
    }
    __syncthreads();
}

/* Puts the best of the lanes' offers in `kept`, if it beats that. */
static __device__ void keep_best(const hr_offer &mine, hr_offer *kept) {
    const int lane = hr_best_lane(mine.merit > 0.0 ? mine.merit : 0.0, mine.cut.feature);
    if (hr_lane() == lane && hr_offer_beats(&mine, kept)) *kept = mine;
    __syncwarp();
}

/* The warps take turns at the features of many bins. Then each thread has one of few, from the last
 * warp on, since that has had the least to do. */
static __device__ void search_strip(const hr_device_fit &fit, int32_t node, hr_strip strip,
                                    hr_shared_cells cells, hr_offer *kept) {
    const hr_bud *bud = &fit.nodes.buds[node];
    const hr_judge judge = hr_judge_of(&fit.plan, &fit.lanes[bud->lane].rule, bud);
    const auto cells_of = [&](int32_t number) {
        const hr_feature feature = fit.plan.features[number];
        return feature_cells{cells, feature.first_cell - strip.first_cell, feature};
    };
    const auto is_for = [&](int i, bool a_warp) {
        if (i >= strip.n_features) return false;
        const hr_feature feature = fit.plan.features[strip.first_feature + i];
        return (feature.is_categorical || feature.n_bins > FEW_BINS) == a_warp &&
               hr_may_interact(&fit.plan, fit.nodes.twigs, node, strip.first_feature + i);
    };
    for (int first = 0, turn = 0; first < strip.n_features; first += WARP) {
        for (unsigned left = __ballot_sync(ALL_LANES, is_for(first + hr_lane(), true)); left;
             left &= left - 1) {
            if (turn++ % HR_BOOST_WARPS != hr_warp()) continue;
            const int32_t number = strip.first_feature + first + __ffs((int)left) - 1;
            const feature_cells f = cells_of(number);
            hr_offer offer = {};
            fill_common(f, bud->sums);
            if (f.feature.is_categorical) search_categories(judge, f, number, &offer);
            else search_numbers(judge, f, number, &offer);
            if (hr_lane() == 0 && hr_offer_beats(&offer, kept)) *kept = offer;
        }
    }
    __syncwarp();
    const int i = HR_BOOST_THREADS - 1 - hr_thread();
    hr_offer offer = {};
    if (is_for(i, false))
        search_few(judge, cells_of(strip.first_feature + i), strip.first_feature + i, &offer);
    keep_best(offer, kept);
}

/* A block owns one strip of a node. Bound by latency: a node's steps follow one another. */
static __global__ void __launch_bounds__(HR_BOOST_THREADS, 3)
    search_kernel(hr_device_fit fit, int depth) {
    extern __shared__ uint32_t words[];
    __shared__ hr_offer kept[HR_BOOST_WARPS];
    const int64_t n_tasks = (int64_t)fit.counts->waves[depth].n_open * fit.n_strips;
    for (int64_t task = blockIdx.x; task < n_tasks; task += gridDim.x) {
        const hr_open_node open = hr_lists_at(fit, depth).open[task / fit.n_strips];
        const hr_strip strip = fit.strips[task % fit.n_strips];
        const hr_bud &bud = fit.nodes.buds[open.node];
        const hr_shared_cells cells = {words, strip.n_cells};
        if (hr_lane() == 0) kept[hr_warp()] = {};
        if (open.slot == HR_NO_SLOT)
            hr_cells_build(fit, strip, hr_rows_of(fit, bud, 0), bud.n_own, cells);
        else load_cells(fit, depth, open, strip, cells);
        search_strip(fit, open.node, strip, cells, &kept[hr_warp()]);
        __syncthreads();
        if (hr_warp() == 0) {
            const hr_offer &mine = kept[hr_lane() % HR_BOOST_WARPS];
            if (hr_lane() == hr_best_lane(mine.merit, mine.cut.feature)) fit.offers[task] = mine;
        }
        __syncthreads();
    }
}

hr_status hr_launch_search(hr_boost_grower *g, int depth) {
    return hr_launch(&g->job, "search_kernel", search_kernel,
                     hr_grid_by_strips(g, HR_BOOST_THREADS), g->fit, depth);
}
