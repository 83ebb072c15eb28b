/* What the reader and the writer of LIBLINEAR's models agree on.
 *
 * The file has a line of weights for each feature, and one for the bias. A line has a weight for
 * each place in the list of labels, but just one, which favours the first place, for two. */
#pragma once

#include "linear/linear.h"

enum { HR_LIBLINEAR_CRAMMER_SINGER = 4, HR_LIBLINEAR_ONE_CLASS = 21, HR_N_LIBLINEAR_TYPES };

/* By the number of -s, with gaps. */
static const struct hr_liblinear_type {
    const char *name;
    hr_linear_kind loss;
    bool is_l1;
} hr_liblinear_types[HR_N_LIBLINEAR_TYPES] = {
    [0] = {"L2R_LR", HR_LOGISTIC_LOSS, false},
    [1] = {"L2R_L2LOSS_SVC_DUAL", HR_SQUARED_HINGE, false},
    [2] = {"L2R_L2LOSS_SVC", HR_SQUARED_HINGE, false},
    [3] = {"L2R_L1LOSS_SVC_DUAL", HR_HINGE, false},
    [HR_LIBLINEAR_CRAMMER_SINGER] = {"MCSVM_CS", HR_HINGE, false},
    [5] = {"L1R_L2LOSS_SVC", HR_SQUARED_HINGE, true},
    [6] = {"L1R_LR", HR_LOGISTIC_LOSS, true},
    [7] = {"L2R_LR_DUAL", HR_LOGISTIC_LOSS, false},
    [11] = {"L2R_L2LOSS_SVR", HR_SQUARED_INSENSITIVE, false},
    [12] = {"L2R_L2LOSS_SVR_DUAL", HR_SQUARED_INSENSITIVE, false},
    [13] = {"L2R_L1LOSS_SVR_DUAL", HR_INSENSITIVE, false},
    [HR_LIBLINEAR_ONE_CLASS] = {"ONECLASS_SVM", HR_ONE_CLASS_LOSS, false},
};

/* The weights in a line. A model without classes counts as two. */
static inline int64_t hr_liblinear_width(int type, int64_t n_classes) {
    return n_classes == 2 && type != HR_LIBLINEAR_CRAMMER_SINGER ? 1 : n_classes;
}

/* A model's vector is a column of the file times a factor. */
typedef struct hr_liblinear_column {
    int64_t vector;
    double factor;
} hr_liblinear_column;

/* `order` holds the class at each place, or is NULL if the model has no classes. The one vector of
 * two classes favours class 1, and is the difference of Crammer and Singer's opposite columns. */
static inline hr_liblinear_column hr_liblinear_column_at(int type, const int64_t *order,
                                                         int64_t n_classes, int64_t place) {
    if (!order || n_classes != 2) return (hr_liblinear_column){order ? order[place] : 0, 1.0};
    const double size = type == HR_LIBLINEAR_CRAMMER_SINGER ? 2.0 : 1.0;
    return (hr_liblinear_column){0, order[place] == 1 ? size : -size};
}
