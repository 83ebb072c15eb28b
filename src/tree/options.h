/* The rows that forests and boosting both have in their tables of options. */
#pragma once

#include "core/options.h"

#define HR_MONOTONE_OPTION                                                                         \
    {                                                                                              \
        .info = {.name = "monotonic_cst",                                                          \
                 .type = HR_OPT_ARRAY,                                                             \
                 .words = "none",                                                                  \
                 .default_text = "none",                                                           \
                 .help = "For each column, 1 if the prediction may only "                          \
                         "rise with it, -1 if only fall, else 0."},                                \
        .min = -1, .max = 1                                                                        \
    }

#define HR_TREE_SEED_OPTION                                                                        \
    {                                                                                              \
        .info = {.name = "seed",                                                                   \
                 .type = HR_OPT_INT,                                                               \
                 .default_text = "0",                                                              \
                 .alias = "random_state",                                                          \
                 .help = "The same seed gives the same trees on any device."},                     \
        .min = 0, .max = 0x1p53                                                                    \
    }

#define HR_CHECKPOINT_OPTION                                                                       \
    {                                                                                              \
        .info = {                                                                                  \
            .name = "checkpoint",                                                                  \
            .type = HR_OPT_TEXT,                                                                   \
            .default_text = "",                                                                    \
            .flags = HR_OPTION_UNSAVED,                                                            \
            .help = "A file that keeps the trees as they are grown. The same fit, started again, " \
                    "goes on from them."                                                           \
        }                                                                                          \
    }
