/* The arithmetic of TreeSHAP, for both back ends. Valid as C17 and as CUDA.
 *
 * The game is that of Lundberg, Erion and Lee (2018): a row follows the splits of the players that
 * are present, and at any other split it goes both ways, in proportion to the covers. On the way to
 * a node, let z be the product of those proportions over one player's splits, and o be 1 if the row
 * follows all of them, else 0. If each player is present with the chance t, the row gets past that
 * one's splits with the chance f = z (1 - t) + o t.
 *
 * A Shapley value is the integral over t in [0, 1] of the derivative of the expected payoff by that
 * player's own chance (Owen, 1972). With z and o as they are just above a split of the player, the
 * split adds to that derivative
 *
 *     o reach (mean[taken] - mean[other]) z p[other] / f^2,
 *
 * where `reach` is the chance of getting to the split, `mean` the expected payoff from a child on,
 * and p a child's proportion. The total is a polynomial in t, of a degree below the number of
 * players on a path, so Gauss-Legendre quadrature with half as many points is exact. All that is
 * carried along is a chance or a mean of leaves, so rounding errors do not grow as they do when
 * coefficients of polynomials are divided out. */
#pragma once

#include "tree/tree.h"

enum {
    HR_SHAP_LANES = 32, /* The rows that walk together. */
    HR_SHAP_POINTS = 8  /* The most that one pass takes. */
};

/* SHAP values are summed in fixed point, where the order is of no account. The sums wrap as signed
 * numbers do, and lie in the memory of the doubles that they become. */
typedef unsigned long long __attribute__((may_alias)) hr_shap_sum;

/* A split, for one output. A tree's steps are in depth-first order, and step s has frame
 * 1 + s.place / 2, which is its depth. Frame 0 stands above the root. */
typedef struct hr_shap_step {
    hr_split split;   /* A negative link marks a child that has one value, be it a leaf or not. */
    double values[2]; /* Those of such children, in the unit of the sums. */
    double z, left;   /* As above, and the left child's proportion. */
    int32_t player;
    int32_t parent; /* A step of the same tree, or -1. */

    /* Each is 2 * frame + side: of the parent, and of the player's last split above, or else 0. */
    uint32_t place, earlier;
} hr_shap_step;

/* A tree, for one output and some points of its quadrature. */
typedef struct hr_shap_pass {
    int64_t first_step, first_set_word, output;
    int32_t n_steps, n_points;
    double t[HR_SHAP_POINTS], weights[HR_SHAP_POINTS];
} hr_shap_pass;

typedef struct hr_shap_plan {
    int64_t n_steps, n_passes;
    int64_t n_frames; /* That the deepest pass needs. */
    int64_t work;     /* Steps times points, over all passes. */
    const hr_shap_step *steps;
    const hr_shap_pass *passes;

    /* A row's sums are n_outputs runs of `run`, each of which starts with those of the players. */
    int64_t n_outputs, run;
    const uint8_t *categorical; /* These two are the ensemble's. */
    const int32_t *sets;
} hr_shap_plan;

typedef double hr_shap_lanes[HR_SHAP_LANES];

/* What the rows know about a split on the current path. */
typedef struct hr_shap_frame {
    hr_shap_lanes o[2]; /* Of the split's player, just below it on each side. */
    struct hr_shap_point {
        hr_shap_lanes reach;
        hr_shap_lanes goes_left; /* The chance of that, once there. */
        hr_shap_lanes mean[2];
    } points[HR_SHAP_POINTS];
} hr_shap_frame;

/* The lanes [first, first + n) of some frames: all of them for a CPU's thread, and one for a GPU's.
 * `values` and `sums` start at the row of the first. */
typedef struct hr_shap_rows {
    int first, n;
    hr_shap_frame *frames;
    const float *values;
    int64_t row_stride, col_stride;
    hr_shap_sum *sums;
} hr_shap_rows;

/* Inlined, so that `n` and the strides are constants. No lane depends on another. */
#define HR_SHAP_INLINE HR_HD __attribute__((always_inline))
#ifdef __CUDACC__
#define HR_SHAP_EACH_LANE(i, rows) for (int i = (rows).first; i < (rows).first + (rows).n; i++)
#else
#define HR_SHAP_EACH_LANE(i, rows)                                                                 \
    _Pragma("omp simd") for (int(i) = (rows).first; (i) < (rows).first + (rows).n; (i)++)
#endif

/* Makes frame 0, which no pass spoils. */
HR_SHAP_INLINE void hr_shap_prepare(hr_shap_rows rows) {
    HR_SHAP_EACH_LANE(i, rows) rows.frames->o[0][i] = 1.0;
    for (int q = 0; q < HR_SHAP_POINTS; q++) HR_SHAP_EACH_LANE(i, rows) {
            rows.frames->points[q].reach[i] = rows.frames->points[q].goes_left[i] = 1.0;
        }
}

/* hr_category_side() for each lane. All compare with a short set at once. */
HR_SHAP_INLINE void hr_shap_category_sides(hr_split split, const int32_t *sets, const float *x,
                                           hr_shap_rows rows, double *sides) {
    enum { MOST_COMPARED = 64 };
    const int32_t *set = sets + split.set;
    if (set[0] > MOST_COMPARED) {
        for (int i = 0; i < rows.n; i++)
            sides[rows.first + i] = hr_category_side(split, sets, x[i * rows.row_stride]);
        return;
    }
    int found[HR_SHAP_LANES];
    for (int i = 0; i < rows.n; i++) found[i] = 0;
    for (int32_t member = 1; member <= set[0]; member++) HR_SHAP_EACH_LANE(i, rows) {
            found[i - rows.first] |= x[(i - rows.first) * rows.row_stride] == (float)set[member];
        }
    HR_SHAP_EACH_LANE(i, rows) sides[i] = found[i - rows.first] ^ hr_split_missing_side(split);
}

/* Sets the o of a split's frame. */
HR_SHAP_INLINE void hr_shap_follow(const hr_shap_plan *plan, const hr_shap_pass *pass,
                                   hr_shap_step step, hr_shap_rows rows) {
    const int32_t column = hr_split_column(step.split);
    const float *x = rows.values + column * rows.col_stride;
    const double *above = rows.frames[step.earlier / 2].o[step.earlier % 2];
    hr_shap_lanes *o = rows.frames[1 + step.place / 2].o;
    if (plan->categorical && plan->categorical[column]) {
        hr_shap_category_sides(step.split, plan->sets + pass->first_set_word, x, rows, o[1]);
    } else {
        HR_SHAP_EACH_LANE(i, rows) {
            o[1][i] = hr_number_side(step.split, x[(i - rows.first) * rows.row_stride]);
        }
    }
    HR_SHAP_EACH_LANE(i, rows) {
        const double right = above[i] * o[1][i];
        o[0][i] = above[i] - right;
        o[1][i] = right;
    }
}

/* 1 / f for a row that follows the player so far. */
HR_HD double hr_shap_inverse(double z, double t) { return 1.0 / (z * (1.0 - t) + t); }

/* On the way down: the chances of getting to a split, and of going left there. */
HR_SHAP_INLINE void hr_shap_enter(const hr_shap_pass *pass, hr_shap_step step, hr_shap_rows rows) {
    const hr_shap_frame *parent = &rows.frames[step.place / 2];
    hr_shap_frame *frame = &rows.frames[1 + step.place / 2];
    const double side = step.place % 2;
    const double sign = 1.0 - 2.0 * side;
    for (int q = 0; q < pass->n_points; q++) {
        const double t = pass->t[q];
        const double inverse = hr_shap_inverse(step.z, t);
        const double if_right = step.z * step.left * (1.0 - t) * inverse;
        const double if_left = if_right + t * inverse;
        HR_SHAP_EACH_LANE(i, rows) {
            const double turn = side + sign * parent->points[q].goes_left[i];
            const double unless_left = frame->o[1][i] != 0.0 ? if_right : step.left;
            frame->points[q].reach[i] = parent->points[q].reach[i] * turn;
            frame->points[q].goes_left[i] = frame->o[0][i] != 0.0 ? if_left : unless_left;
        }
    }
}

HR_HD void hr_shap_add(hr_shap_sum *sum, double term) {
    const hr_shap_sum whole = (hr_shap_sum)(int64_t)term;
#ifdef __CUDA_ARCH__
    if (whole != 0) atomicAdd(sum, whole);
#else
    *sum += whole;
#endif
}

/* On the way up: the split's mean, and its term of the player's value. */
HR_SHAP_INLINE void hr_shap_leave(const hr_shap_plan *plan, const hr_shap_pass *pass,
                                  hr_shap_step step, hr_shap_rows rows) {
    hr_shap_frame *parent = &rows.frames[step.place / 2];
    const hr_shap_frame *frame = &rows.frames[1 + step.place / 2];
    const bool left_has_value = step.split.child[0] < 0;
    const bool right_has_value = step.split.child[1] < 0;
    hr_shap_lanes terms;
    HR_SHAP_EACH_LANE(i, rows) terms[i - rows.first] = 0.0;
    for (int q = 0; q < pass->n_points; q++) {
        const double inverse = hr_shap_inverse(step.z, pass->t[q]);
        const double weight = pass->weights[q] * step.z * inverse * inverse;
        HR_SHAP_EACH_LANE(i, rows) {
            const double left = left_has_value ? step.values[0] : frame->points[q].mean[0][i];
            const double right = right_has_value ? step.values[1] : frame->points[q].mean[1][i];
            const double gap = left - right;
            terms[i - rows.first] += weight * frame->points[q].reach[i] * gap;
            parent->points[q].mean[step.place % 2][i] = right + frame->points[q].goes_left[i] * gap;
        }
    }
    HR_SHAP_EACH_LANE(i, rows) {
        terms[i - rows.first] *= frame->o[0][i] * (1.0 - step.left) - frame->o[1][i] * step.left;
    }
    hr_shap_sum *sums = rows.sums + pass->output * plan->run + step.player;
    for (int i = 0; i < rows.n; i++) hr_shap_add(sums + i * plan->n_outputs * plan->run, terms[i]);
}

/* Takes the steps [first, last) of a pass, in frames that have seen the earlier ones. */
HR_SHAP_INLINE void hr_shap_walk(const hr_shap_plan *plan, const hr_shap_pass *pass, int32_t first,
                                 int32_t last, hr_shap_rows rows) {
    const hr_shap_step *steps = plan->steps + pass->first_step;
    for (int32_t at = first; at < last; at++) {
        hr_shap_follow(plan, pass, steps[at], rows);
        hr_shap_enter(pass, steps[at], rows);
        /* Every split is done that is not above the next. */
        const int32_t next_parent = at + 1 < pass->n_steps ? steps[at + 1].parent : -1;
        for (int32_t done = at; done != next_parent; done = steps[done].parent)
            hr_shap_leave(plan, pass, steps[done], rows);
    }
}
