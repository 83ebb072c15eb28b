/* Matching what a user has typed against a word that an option takes. */
#pragma once

#include <string.h>

#include "core/base.h"

/* A hyphen and an underscore count as the same, since some words follow LIBSVM's spelling and
 * others scikit-learn's. `listed` has `length` bytes, and need not end there. */
static inline bool hr_is_same_word(const char *word, const char *listed, size_t length) {
    if (strlen(word) != length) return false;
    for (size_t i = 0; i < length; i++)
        if ((word[i] == '-' ? '_' : word[i]) != (listed[i] == '-' ? '_' : listed[i])) return false;
    return true;
}
