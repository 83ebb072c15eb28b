/* A team sorts pairs by their keys: a radix sort, from the lowest digit up. */
#pragma once

#include "backend/cuda/forest/room.cuh"

struct hr_digit {
    int shift, n_bits;

    __device__ int of(hr_pair pair) const {
        return (int)(hr_pair_key(pair) >> shift) & ((1 << n_bits) - 1);
    }
};

/* Counter number digit * warps + warp: running sums in this order are where pairs go. */
__device__ inline uint32_t &hr_counter(const hr_room &room, unsigned number) {
    return room.counters()[number + number / WARP];
}

/* Leaves in each counter the place of the first pair of its digit and its warp's slice. */
__device__ inline void hr_count_digits(const hr_room &room, const hr_pair *pairs, hr_slice slice,
                                       hr_digit digit) {
    const int n_mine = max(1, (1 << digit.n_bits) / WARP);
    uint32_t *mine = &hr_counter(room, hr_thread() * n_mine);
    for (int k = 0; k < n_mine; k++) mine[k] = 0;
    __syncthreads();
    for (int i = slice.first + hr_lane(); i < slice.last; i += WARP)
        atomicAdd(&hr_counter(room, digit.of(pairs[i]) * hr_n_warps() + hr_warp()), 1U);
    __syncthreads();
    int count = 0;
    for (int k = 0; k < n_mine; k++) count += (int)mine[k];
    uint32_t place = hr_team_prefix(count).before;
    for (int k = 0; k < n_mine; k++) {
        const uint32_t n_pairs = mine[k];
        mine[k] = place;
        place += n_pairs;
    }
    __syncthreads();
}

/* Moves `n` pairs from one tile to the other, in the order of a digit. Pairs of equal digits keep
 * their order, unless the digit is the lowest and there is no order to keep. */
__device__ inline void hr_distribute(const hr_room &room, int from, int n, hr_digit digit) {
    const hr_pair *pairs = room.tile(from);
    hr_pair *to = room.tile(1 - from);
    const hr_slice slice = hr_slice_of(n);
    hr_count_digits(room, pairs, slice, digit);
    for (int first = slice.first; first < slice.last; first += WARP) {
        const bool present = first + hr_lane() < slice.last;
        const hr_pair pair = present ? pairs[first + hr_lane()] : 0;
        uint32_t &next = hr_counter(room, digit.of(pair) * hr_n_warps() + hr_warp());
        if (digit.shift == 0) {
            if (present) to[atomicAdd(&next, 1U)] = pair;
            continue;
        }
        const unsigned peers =
            hr_peers(digit.of(pair), HR_DIGIT_BITS) & __ballot_sync(ALL_LANES, present);
        const uint32_t place = next + __popc(hr_earlier(peers));
        __syncwarp();
        if (present) to[place] = pair;
        if (hr_is_last_of(peers)) next = place + 1;
        __syncwarp();
    }
    __syncthreads();
}

/* For each pass, leaves in HR_N_DIGITS cursors the place of the first spilled pair of each digit.
 */
__device__ inline void hr_place_cursors(const hr_room &room, int n, int n_passes, int digit_bits) {
    uint32_t *cursors = room.cursors();
    hr_team_for(n_passes * HR_N_DIGITS, [&](int i) { cursors[i] = 0; });
    __syncthreads();
    hr_team_stream(
        n, [&](int i) { return room.spilled(0)[i]; },
        [&](int, hr_pair pair) {
#pragma unroll 1
            for (int pass = 0; pass < n_passes; pass++) {
                const int next = hr_digit{pass * digit_bits, digit_bits}.of(pair) + 1;
                if (next < HR_N_DIGITS) atomicAdd(&cursors[pass * HR_N_DIGITS + next], 1U);
            }
        });
    __syncthreads();
    for (int pass = hr_warp(); pass < n_passes; pass += hr_n_warps())
        hr_accumulate(cursors + pass * HR_N_DIGITS, HR_N_DIGITS);
}

/* hr_distribute() for the spilled arrays. A tile at a time is put in order, and leaves in runs. */
__device__ inline void hr_distribute_spilled(const hr_room &room, int from, int n, hr_digit digit,
                                             uint32_t *cursors) {
    const hr_pair *pairs = room.spilled(from);
    hr_pair *to = room.spilled(1 - from);
    const int n_digits = 1 << digit.n_bits;
    const auto start_in_tile = [&](int d) {
        return d ? hr_counter(room, d * hr_n_warps() - 1) : 0;
    };

    for (int first = 0; first < n; first += room.tile_rows()) {
        const int n_pairs = min(room.tile_rows(), n - first);
        hr_team_stream(
            n_pairs, [&](int i) { return pairs[first + i]; },
            [&](int i, hr_pair pair) { room.tile(0)[i] = pair; });
        hr_distribute(room, 0, n_pairs, digit);
        hr_team_for(n_pairs, [&](int i) {
            const hr_pair pair = room.tile(1)[i];
            to[cursors[digit.of(pair)] + i - start_in_tile(digit.of(pair))] = pair;
        });
        __syncthreads();
        hr_team_for(n_digits,
                    [&](int d) { cursors[d] += start_in_tile(d + 1) - start_in_tile(d); });
        __syncthreads();
    }
}

__device__ inline int hr_sort_passes(int n_bits) {
    return (n_bits + HR_DIGIT_BITS - 1) / HR_DIGIT_BITS;
}

/* Sorts room.pairs(0, n), whose keys have `n_bits` bits, and returns the array that then holds
 * them. Equal keys come in any order. */
__device__ inline const hr_pair *hr_sort(const hr_room &room, int n, int n_bits) {
    __syncthreads();
    const int n_passes = hr_sort_passes(n_bits);
    const int digit_bits = (n_bits + n_passes - 1) / n_passes;
    if (n > room.tile_rows()) hr_place_cursors(room, n, n_passes, digit_bits);
    for (int pass = 0; pass < n_passes; pass++) {
        const hr_digit digit = {pass * digit_bits, digit_bits};
        if (n <= room.tile_rows()) hr_distribute(room, pass % 2, n, digit);
        else hr_distribute_spilled(room, pass % 2, n, digit, room.cursors() + pass * HR_N_DIGITS);
    }
    return room.pairs(n_passes % 2, n);
}
