/* What the reader and the writer of LIBSVM's models agree on.
 *
 * The file is laid out as svm/vote.h describes, but by places in its list of labels instead of by
 * classes. A pair's value is the kernel sum less rho, and always favours the earlier place. */
#pragma once

#include "svm/svm.h"

/* By hr_svm_type, and by hr_kernel_kind with NULL for the kernels that LIBSVM lacks. */
static const char *const hr_libsvm_types[] = {"c_svc", "nu_svc", "one_class", "epsilon_svr",
                                              "nu_svr"};
static const char *const hr_libsvm_kernels[] = {[HR_LINEAR] = "linear",
                                                [HR_POLY] = "polynomial",
                                                [HR_RBF] = "rbf",
                                                [HR_SIGMOID] = "sigmoid",
                                                [HR_PRECOMPUTED] = "precomputed"};

static inline bool hr_libsvm_has_coef0(hr_kernel_kind kind) {
    return kind == HR_POLY || kind == HR_SIGMOID;
}

static inline bool hr_libsvm_has_gamma(hr_kernel_kind kind) {
    return kind == HR_RBF || hr_libsvm_has_coef0(kind);
}

/* Where a model keeps what the file says of two places, and with which signs. */
typedef struct hr_libsvm_pair {
    int64_t index;    /* Among the model's pairs. */
    int64_t coef_row; /* For the vectors of the first place given. */
    double sign;      /* Of the coefficients, and of the intercept against -rho. */
    double b_sign;    /* Of probB. That of probA never changes. */
} hr_libsvm_pair;

/* `order` holds the class at each of k places, or is NULL if the model has no classes. */
static inline hr_libsvm_pair hr_libsvm_pair_at(const int64_t *order, int64_t k, int64_t place,
                                               int64_t other) {
    if (!order) return (hr_libsvm_pair){.sign = 1.0, .b_sign = 1.0};
    const int64_t own = order[place];
    const int64_t rival = order[other];
    const double turn = (place < other) == (own < rival) ? 1.0 : -1.0;
    return (hr_libsvm_pair){.index = hr_pair_index(k, hr_min(own, rival), hr_max(own, rival)),
                            .coef_row = rival - (rival > own),
                            .sign = k == 2 ? -turn : turn,
                            .b_sign = turn};
}

/* The factor between the file's list of pairs and the model's, for the three such lists. */
typedef enum hr_libsvm_list { HR_LIBSVM_RHO, HR_LIBSVM_PROB_A, HR_LIBSVM_PROB_B } hr_libsvm_list;

static inline double hr_libsvm_factor(hr_libsvm_pair pair, hr_libsvm_list list) {
    if (list == HR_LIBSVM_RHO) return -pair.sign;
    return list == HR_LIBSVM_PROB_B ? pair.b_sign : 1.0;
}
