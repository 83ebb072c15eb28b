/* A working set is the free variables of the last one, which stops rounds from undoing each other,
 * and the steepest of the others in each direction. */
#include "backend/cpu/svm/working_set.h"

#include <string.h>

#include "svm/dual.h"

typedef struct candidate {
    double slope;
    int32_t variable;
} candidate;

void hr_working_set_carve(hr_working_set *set, hr_arena *arena, int64_t n_variables) {
    HR_CARVE(arena, set->is_member, n_variables);
}

void hr_working_set_start(hr_working_set *set, int64_t n_variables) {
    set->n = 0;
    memset(set->is_member, 0, n_variables * sizeof *set->is_member);
}

static void join(hr_working_set *set, int32_t variable) {
    set->variables[set->n++] = variable;
    set->is_member[variable] = true;
}

static bool precedes(candidate a, candidate b) {
    return (a.slope < b.slope) | ((a.slope == b.slope) & (a.variable < b.variable));
}

static void swap(candidate *a, candidate *b) {
    const candidate first = *a;
    *a = *b;
    *b = first;
}

/* Quickselect: puts the k-th candidate in its place, after all that precede it. */
static void partition_at(candidate *list, int64_t n, int64_t k) {
    for (int64_t first = 0, last = n - 1; first < last;) {
        swap(&list[first + (last - first) / 2], &list[last]);
        const candidate pivot = list[last];
        int64_t split = first;
        for (int64_t i = first; i < last; i++) {
            const bool before = precedes(list[i], pivot);
            swap(&list[i], &list[split]);
            split += before;
        }
        swap(&list[split], &list[last]);
        if (split <= k) first = split + 1;
        if (split >= k) last = split - 1;
    }
}

/* One pass: the list is pruned whenever it fills, which lowers the bar for the rest. */
static void add_steepest(hr_working_set *set, const hr_active *active, int side,
                         hr_direction direction, int64_t n_wanted) {
    if (n_wanted == 0) return;
    const double *slopes = active->slopes[direction];
    candidate list[2 * HR_MAX_WORKING_SET];
    int64_t n = 0;
    double bar = INFINITY;
    for (int64_t t = 0; t < active->n; t++) {
        if (slopes[t] >= bar || set->is_member[active->order[t]]) continue;
        if (hr_active_side(active, active->order[t]) != side) continue;
        list[n++] = (candidate){slopes[t], active->order[t]};
        if (n == 2 * n_wanted) {
            partition_at(list, n, n_wanted - 1);
            n = n_wanted;
            bar = list[n - 1].slope;
        }
    }
    if (n > n_wanted) partition_at(list, n, n_wanted - 1);
    for (int64_t i = 0; i < hr_min(n, n_wanted); i++) join(set, list[i].variable);
}

/* Keeps the `most` free members that joined last. */
static void keep_free(hr_working_set *set, hr_point point, int64_t most) {
    int64_t first_kept = set->n;
    for (int64_t k = set->n - 1; k >= 0; k--) {
        const int32_t i = set->variables[k];
        set->is_member[i] = set->n - first_kept < most &&
                            hr_dual_can_rise(point.beta[i], point.bound[i]) &&
                            hr_dual_can_fall(point.beta[i], point.bound[i]);
        if (set->is_member[i]) set->variables[--first_kept] = i;
    }
    set->n -= first_kept;
    memmove(set->variables, set->variables + first_kept, set->n * sizeof *set->variables);
}

/* Brings the set up to `size` from one side, if that has enough variables. */
static void add_side(hr_working_set *set, const hr_active *active, int side, int64_t size) {
    add_steepest(set, active, side, HR_RISE, (size - set->n) / 2);
    add_steepest(set, active, side, HR_FALL, size - set->n);
    add_steepest(set, active, side, HR_RISE, size - set->n);
}

void hr_working_set_renew(hr_working_set *set, const hr_active *active, int64_t size) {
    if (active->n <= size) {
        keep_free(set, active->point, 0);
        for (int64_t t = 0; t < active->n; t++) join(set, active->order[t]);
        return;
    }
    keep_free(set, active->point, size / 2);
    if (active->point.by_sign) add_side(set, active, 1, (set->n + size) / 2);
    add_side(set, active, 0, size);
}
