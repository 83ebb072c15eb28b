/* The option `scale`, which every learner that measures distances or weighs columns has. */
#pragma once

#include "core/options.h"

/* In the order of the option's words. */
typedef enum hr_scaling {
    HR_SCALE_AUTO,
    HR_SCALE_NONE,
    HR_SCALE_STANDARD,
    HR_SCALE_MINMAX
} hr_scaling;

#define HR_SCALE_OPTION                                                                            \
    {                                                                                              \
        .info = {                                                                                  \
            .name = "scale",                                                                       \
            .type = HR_OPT_WORD,                                                                   \
            .words = "auto|none|standard|minmax",                                                  \
            .default_text = "auto",                                                                \
            .help = "Give each column of numbers mean 0 and variance 1 (standard) or the range 0 " \
                    "to 1 (minmax), and standardise a regression's target. auto scales a table, "  \
                    "and never an array or LIBSVM text."                                           \
        }                                                                                          \
    }
