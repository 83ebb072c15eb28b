/* An order of the classes that settles ties, as LIBSVM's and LIBLINEAR's lists of labels do. */
#pragma once

#include "core/arrays.h"
#include "data/labels.h"
#include "data/trials.h"

/* The words of the option `class_order`. */
typedef enum hr_class_order {
    HR_CLASSES_SORTED,
    HR_CLASSES_FIRST_SEEN,
    HR_CLASSES_LIBSVM
} hr_class_order;

/* Its row in a learner's table. */
#define HR_CLASS_ORDER_OPTION                                                                      \
    {                                                                                              \
        .info = {                                                                                  \
            .name = "class_order",                                                                 \
            .type = HR_OPT_WORD,                                                                   \
            .words = "sorted|first-seen|libsvm",                                                   \
            .default_text = "sorted",                                                              \
            .help = "The order of classes that settles ties and is exported. libsvm is "           \
                    "first-seen, except that of just -1 and 1, 1 is first."                        \
        }                                                                                          \
    }

/* Adds "transform/class_order", unless the rule is HR_CLASSES_SORTED. `split` may be NULL. */
hr_status hr_class_order_store(hr_context *ctx, hr_class_order rule, const hr_data *data,
                               const hr_row_split *split, const hr_classes *classes,
                               const int32_t *row_class, hr_arrays *arrays);

/* Points at that array, which must list each class once, or at NULL if there is none. */
hr_status hr_class_order_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_classes,
                              const int64_t **order);
