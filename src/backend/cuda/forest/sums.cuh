/* The sums behind a score, for classes and for targets. Both kinds offer the same operations:
 *
 * - on a node: whole() gives its sums, and after it merge() makes it a leaf;
 * - on a few samples: arrange() copies them, and after it compare() reads a cut from them all;
 * - on a histogram of N_WIDE 64-bit channels and then n_channels() 32-bit ones: add() counts a
 *   sample, and sides() reads a cut once the channels hold running sums;
 * - on samples in order, of which each warp has a slice: start() finds the sums before the slice,
 *   and each advance() moves 32 more to the left, giving each lane the cut after its own. */
#pragma once

#include "backend/cuda/forest/batch.cuh"
#include "backend/cuda/forest/room.cuh"

struct hr_sides {
    hr_side left, right;
};

/* A cut of a histogram, whose left side has the bins up to `bin` and those after `joined`. */
struct hr_bin_cut {
    int bin, joined, last;

    template <class T> __device__ T left(const T *running) const {
        return running[bin] + (running[last] - running[joined]);
    }
};

/* The sums' channels, and one that counts rows. */
template <class Sums> __host__ __device__ int hr_words_per_bin(const hr_forest_plan &plan) {
    return 2 * Sums::N_WIDE + Sums::n_channels(plan) + 1;
}

struct hr_target_sums {
    enum { N_WIDE = 1 };
    hr_prefix<int32_t> weight;
    hr_prefix<int64_t> sum;

    static __device__ hr_criterion criterion(const hr_forest_plan &plan) {
        return plan.criterion == HR_POISSON ? HR_POISSON : HR_SQUARED_ERROR;
    }

    static __device__ hr_side whole(const hr_forest_plan &plan, const hr_room &room,
                                    const hr_sample *samples, int n) {
        hr_target_sums sums;
        sums.start(plan, room, hr_slice_of(n), [&](int i) { return samples[i]; });
        return {sums.weight.total, sums.sum.total};
    }

    /* Returns how many values the leaf will store. One warp calls it. */
    static __device__ int merge(const hr_forest_plan &, const hr_room &, hr_side node,
                                hr_sample *merged) {
        if (hr_lane() == 0) *merged = {{1}, (int32_t)node.weight, node.sum};
        return 1;
    }

    __device__ void arrange(const hr_forest_plan &plan, const hr_room &room, const hr_sample *from,
                            int n, hr_sample *to) {
        start(plan, room, hr_slice_of(n), [&](int i) { return to[i] = from[i]; });
    }

    template <class IsLeft>
    __device__ hr_sides compare(const hr_forest_plan &, const hr_sample *samples, int n,
                                IsLeft is_left) const {
        int32_t left_weight = 0;
        int64_t left_sum = 0;
#pragma unroll 4
        for (int i = 0; i < n; i++) {
            const hr_sample sample = samples[i];
            const uint32_t counted = is_left(i) ? sample.weight : 0;
            left_weight += (int32_t)counted;
            left_sum += counted * sample.answer;
        }
        return {{left_weight, left_sum}, {weight.total - left_weight, sum.total - left_sum}};
    }

    static __host__ __device__ int n_channels(const hr_forest_plan &) { return 1; }

    /* Shared memory adds only 32 bits at a time without a loop, so the carry is passed by hand. */
    static __device__ void add(uint32_t *cells, int pitch, int bin, const hr_sample &sample) {
        const uint64_t term = sample.weight * sample.answer;
        const uint32_t before = atomicAdd(&cells[2 * bin], (uint32_t)term);
        atomicAdd(&cells[2 * bin + 1], (uint32_t)((term + before) >> 32U));
        atomicAdd(&cells[2 * pitch + bin], (uint32_t)sample.weight);
    }

    static __device__ hr_sides sides(const hr_forest_plan &, const uint32_t *cells, int pitch,
                                     hr_bin_cut cut) {
        const int64_t *sums = (const int64_t *)cells;
        const uint32_t *weights = cells + 2 * pitch;
        const hr_side left = {cut.left(weights), cut.left(sums)};
        return {left, {weights[cut.last] - left.weight, sums[cut.last] - left.sum}};
    }

    template <class SampleAt>
    __device__ void start(const hr_forest_plan &, const hr_room &, hr_slice slice, SampleAt at) {
        int32_t my_weight = 0;
        int64_t my_sum = 0;
        hr_stream(slice.first + hr_lane(), slice.last, WARP, at, [&](int, const hr_sample &sample) {
            my_weight += sample.weight;
            my_sum += sample.weight * sample.answer;
        });
        weight = hr_warps_prefix(hr_warp_sum(my_weight));
        sum = hr_warps_prefix(hr_warp_sum(my_sum));
    }

    __device__ hr_sides advance(const hr_forest_plan &, const hr_sample &sample) {
        const int32_t left_weight = weight.before + hr_running_sum(sample.weight);
        const int64_t left_sum = sum.before + hr_running_sum(sample.weight * sample.answer);
        weight.before = hr_last_lanes(left_weight);
        sum.before = hr_last_lanes(left_sum);
        return {{left_weight, left_sum}, {weight.total - left_weight, sum.total - left_sum}};
    }
};

/* A sample changes the terms of its own class alone, so advance() costs the same for any number of
 * classes: it finds each sample's change, and takes running sums of those. */
struct hr_class_sums {
    enum { N_WIDE = 0 };
    int32_t *on_left; /* Each class's weight there, for this warp. */
    const int32_t *in_node;
    hr_prefix<int32_t> weight;
    int64_t left_terms, right_terms;

    static __device__ hr_criterion criterion(const hr_forest_plan &plan) {
        return plan.criterion == HR_GINI ? HR_GINI : HR_ENTROPY;
    }

    static __device__ int64_t term(const hr_forest_plan &plan, int32_t class_weight) {
        return hr_class_term(criterion(plan), class_weight);
    }

    static __device__ hr_side whole(const hr_forest_plan &plan, const hr_room &room,
                                    const hr_sample *samples, int n) {
        int32_t *weights = room.tallies();
        __syncthreads();
        hr_team_for((int)plan.n_classes, [&](int c) { weights[c] = 0; });
        __syncthreads();
        hr_team_stream(
            n, [&](int i) { return samples[i]; },
            [&](int, const hr_sample &sample) {
                atomicAdd(&weights[sample.answer], sample.weight);
            });
        __syncthreads();
        int32_t my_weight = 0;
        int64_t my_terms = 0;
#pragma unroll 1
        for (int c = hr_lane(); c < (int)plan.n_classes; c += WARP) {
            my_weight += weights[c];
            my_terms += term(plan, weights[c]);
        }
        return {hr_warp_sum(my_weight), hr_warp_sum(my_terms)};
    }

    static __device__ int merge(const hr_forest_plan &plan, const hr_room &room, hr_side,
                                hr_sample *merged) {
        int n_merged = 0;
#pragma unroll 1
        for (int first = 0; first < (int)plan.n_classes; first += WARP) {
            const int c = first + hr_lane();
            const int32_t class_weight = c < plan.n_classes ? room.tallies()[c] : 0;
            const unsigned present = __ballot_sync(ALL_LANES, class_weight > 0);
            if (class_weight > 0)
                merged[n_merged + __popc(hr_earlier(present))] = {{0}, class_weight, c};
            n_merged += __popc(present);
        }
        __syncwarp();
        if (hr_lane() == 0) merged->n_merged = n_merged;
        return n_merged > 1 ? n_merged : 0;
    }

    static __device__ void add_class(const hr_forest_plan &plan, int32_t left, int32_t right,
                                     hr_sides *both) {
        both->left = {both->left.weight + left, both->left.sum + term(plan, left)};
        both->right = {both->right.weight + right, both->right.sum + term(plan, right)};
    }

    /* Puts the samples in the order of their classes. In place of its label, each gets the position
     * where its class ends. */
    __device__ void arrange(const hr_forest_plan &, const hr_room &, const hr_sample *from, int n,
                            hr_sample *to) {
        hr_team_for(n, [&](int i) {
            const hr_sample sample = from[i];
            int place = 0;
            int end = 0;
#pragma unroll 4
            for (int j = 0; j < n; j++) {
                const int label = (int)from[j].answer;
                place += label < (int)sample.answer + (j < i);
                end += label <= (int)sample.answer;
            }
            to[place] = {{sample.row}, sample.weight, end};
        });
    }

    template <class IsLeft>
    __device__ hr_sides compare(const hr_forest_plan &plan, const hr_sample *samples, int n,
                                IsLeft is_left) const {
        hr_sides both = {};
        for (int i = 0; i < n;) {
            int32_t left = 0;
            int32_t all = 0;
#pragma unroll 2
            for (const int end = (int)samples[i].answer; i < end; i++) {
                all += samples[i].weight;
                left += is_left(i) ? samples[i].weight : 0;
            }
            add_class(plan, left, all - left, &both);
        }
        return both;
    }

    static __host__ __device__ int n_channels(const hr_forest_plan &plan) {
        return (int)plan.n_classes;
    }

    static __device__ void add(uint32_t *cells, int pitch, int bin, const hr_sample &sample) {
        atomicAdd(&cells[(int)sample.answer * pitch + bin], (uint32_t)sample.weight);
    }

    static __device__ hr_sides sides(const hr_forest_plan &plan, const uint32_t *cells, int pitch,
                                     hr_bin_cut cut) {
        hr_sides both = {};
#pragma unroll 1
        for (int c = 0; c < (int)plan.n_classes; c++, cells += pitch) {
            if (cells[cut.last] == 0) continue;
            const int32_t left = (int32_t)cut.left(cells);
            add_class(plan, left, (int32_t)cells[cut.last] - left, &both);
        }
        return both;
    }

    template <class SampleAt>
    __device__ void start(const hr_forest_plan &plan, const hr_room &room, hr_slice slice,
                          SampleAt at) {
        const int64_t n_classes = plan.n_classes;
        int32_t *tallies = room.tallies(); /* Row w is to have the weights before slice w. */
        on_left = tallies + hr_warp() * n_classes;
        in_node = tallies + hr_n_warps() * n_classes;
        int32_t *in_slice = on_left + n_classes;
        __syncthreads();
#pragma unroll 1
        for (int c = hr_lane(); c < (int)n_classes; c += WARP) in_slice[c] = 0;
        __syncwarp();
        hr_stream(slice.first + hr_lane(), slice.last, WARP, at, [&](int, const hr_sample &sample) {
            atomicAdd(&in_slice[sample.answer], sample.weight);
        });
        __syncthreads();
        hr_team_for((int)n_classes, [&](int c) {
            int32_t running = tallies[c] = 0;
#pragma unroll 1
            for (int w = 1; w <= hr_n_warps(); w++) running = tallies[w * n_classes + c] += running;
        });
        __syncthreads();

        weight = {0, 0};
        left_terms = right_terms = 0;
#pragma unroll 1
        for (int c = hr_lane(); c < (int)n_classes; c += WARP) {
            weight = {weight.before + on_left[c], weight.total + in_node[c]};
            left_terms += term(plan, on_left[c]);
            right_terms += term(plan, in_node[c] - on_left[c]);
        }
        weight.total = hr_warp_sum(weight.total);
        right_terms = hr_warp_sum(right_terms);
        if (hr_warp() == 0) return; /* Nothing is left of the first slice. */
        weight.before = hr_warp_sum(weight.before);
        left_terms = hr_warp_sum(left_terms);
    }

    /* The sum of `value` over this lane and its earlier peers, by pointer jumping. */
    static __device__ int32_t running_among(unsigned peers, int32_t value) {
        for (int from = 31 - __clz(hr_earlier(peers)); __any_sync(ALL_LANES, from >= 0);) {
            const int32_t theirs = __shfl_sync(ALL_LANES, value, from);
            const int further = __shfl_sync(ALL_LANES, from, from);
            if (from < 0) continue;
            value += theirs;
            from = further;
        }
        return value;
    }

    __device__ hr_sides advance(const hr_forest_plan &plan, const hr_sample &sample) {
        const int label = (int)sample.answer;
        const unsigned peers = hr_peers(label, hr_bits_below((int)plan.n_classes)) &
                               __ballot_sync(ALL_LANES, sample.weight > 0);
        const int32_t left = on_left[label] + running_among(peers, sample.weight);
        const int32_t right = in_node[label] - left;
        __syncwarp();
        if (hr_is_last_of(peers)) on_left[label] = left;
        __syncwarp();

        const int64_t gained = term(plan, left) - term(plan, left - sample.weight);
        const int64_t lost = term(plan, right + sample.weight) - term(plan, right);
        const int32_t left_weight = weight.before + hr_running_sum(sample.weight);
        const hr_sides both = {{left_weight, left_terms + hr_running_sum(gained)},
                               {weight.total - left_weight, right_terms - hr_running_sum(lost)}};
        weight.before = hr_last_lanes(left_weight);
        left_terms = hr_last_lanes(both.left.sum);
        right_terms = hr_last_lanes(both.right.sum);
        return both;
    }
};
