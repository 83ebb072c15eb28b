/* The options of the group "search". */
#pragma once

#include "core/options.h"

/* Positions in the table. */
enum {
    HR_SEARCH_FOLDS,
    HR_SEARCH_SPLIT,
    HR_SEARCH_SHUFFLE,
    HR_SEARCH_SEED,
    HR_SEARCH_SCORING,
    HR_SEARCH_OUT_OF_FOLD,
    HR_SEARCH_NARROW,
};

/* The words of `split`. */
typedef enum hr_split_kind {
    HR_SPLIT_AUTO,
    HR_SPLIT_STRATIFIED,
    HR_SPLIT_PLAIN,
    HR_SPLIT_GROUPED,
    HR_SPLIT_TIME
} hr_split_kind;

extern const hr_option_table hr_search_options;
