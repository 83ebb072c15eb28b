/* The option `task` of the learners that also detect outliers. */
#pragma once

#include "core/options.h"

#define HR_TASK_OPTION                                                                             \
    {                                                                                              \
        .info = {                                                                                  \
            .name = "task",                                                                        \
            .type = HR_OPT_WORD,                                                                   \
            .words = "classify|regress|detect|auto",                                               \
            .default_text = "auto",                                                                \
            .help = "What to learn. auto takes text for classes, and fractions for a regression. " \
                    "Whole numbers are classes, in a table only if up to 50 recur."                \
        }                                                                                          \
    }

/* Its first words are in the order of hr_task_kind. */
static inline bool hr_task_is_named(const hr_option_value *option) {
    return option->word <= HR_TASK_DETECT;
}

/* HR_ERR_OPTION if `task` is named, and the option at `row` asks for another. */
hr_status hr_task_check(hr_context *ctx, const hr_options *options, int task_row, int row,
                        hr_task_kind asked);
