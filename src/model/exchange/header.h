/* The header of a LIBSVM or LIBLINEAR model: lines of a key and its values, in any order. */
#pragma once

#include "model/exchange/scan.h"

typedef enum hr_key {
    HR_KEY_SVM_TYPE,
    HR_KEY_KERNEL_TYPE,
    HR_KEY_DEGREE,
    HR_KEY_GAMMA,
    HR_KEY_COEF0,
    HR_KEY_TOTAL_SV,
    HR_KEY_PROB_A,
    HR_KEY_PROB_B,
    HR_KEY_MARKS,
    HR_KEY_NR_SV,
    HR_KEY_COEF,
    HR_KEY_SV, /* Ends LIBSVM's header. The keys so far are its own. */
    HR_KEY_NR_CLASS,
    HR_KEY_LABEL,
    HR_KEY_RHO,
    HR_KEY_SOLVER_TYPE, /* From here on they are LIBLINEAR's own. */
    HR_KEY_NR_FEATURE,
    HR_KEY_BIAS,
    HR_KEY_W, /* Ends its header. */
    HR_N_KEYS
} hr_key;

typedef struct hr_header {
    hr_scan values[HR_N_KEYS]; /* Just after each key, or all zeros. */
    hr_scan body;              /* At the line that ends the header. */
} hr_header;

/* The key that a word spells, or HR_N_KEYS. */
hr_key hr_key_of(hr_token word);

/* Fails for a key that is unknown, repeated, or the other library's. */
hr_status hr_header_read(hr_scan scan, hr_header *header);

static inline bool hr_header_has(const hr_header *header, hr_key key) {
    return header->values[key].number > 0;
}

/* Fails unless the key is there with `n` values, which `values` then stands before. */
hr_status hr_header_find(const hr_header *header, hr_key key, int64_t n, hr_scan *values);

/* The same, and they read the values. */
hr_status hr_header_reals(const hr_header *header, hr_key key, int64_t n, double *values);
hr_status hr_header_ints(const hr_header *header, hr_key key, int64_t n, int64_t least,
                         int64_t most, int64_t *values);

/* Gives the position of the key's one word among `n` names, of which some may be NULL. */
hr_status hr_header_choice(const hr_header *header, hr_key key, const char *const *names, int n,
                           int *choice);
