/* The header of a LIBSVM or LIBLINEAR model. */
#include "model/exchange/header.h"

static const char *const keys[HR_N_KEYS] = {
    [HR_KEY_SVM_TYPE] = "svm_type",
    [HR_KEY_KERNEL_TYPE] = "kernel_type",
    [HR_KEY_DEGREE] = "degree",
    [HR_KEY_GAMMA] = "gamma",
    [HR_KEY_COEF0] = "coef0",
    [HR_KEY_TOTAL_SV] = "total_sv",
    [HR_KEY_PROB_A] = "probA",
    [HR_KEY_PROB_B] = "probB",
    [HR_KEY_MARKS] = "prob_density_marks",
    [HR_KEY_NR_SV] = "nr_sv",
    [HR_KEY_COEF] = "coef",
    [HR_KEY_SV] = "SV",
    [HR_KEY_NR_CLASS] = "nr_class",
    [HR_KEY_LABEL] = "label",
    [HR_KEY_RHO] = "rho",
    [HR_KEY_SOLVER_TYPE] = "solver_type",
    [HR_KEY_NR_FEATURE] = "nr_feature",
    [HR_KEY_BIAS] = "bias",
    [HR_KEY_W] = "w",
};

hr_key hr_key_of(hr_token word) {
    hr_key key = 0;
    while (key < HR_N_KEYS && !hr_word_is(word, keys[key])) key++;
    return key;
}

static hr_status check_dialect(const hr_header *header, hr_key last) {
    for (hr_key key = 0; key < HR_N_KEYS; key++) {
        const bool is_alien = last == HR_KEY_SV ? key >= HR_KEY_SOLVER_TYPE : key <= HR_KEY_SV;
        if (is_alien && hr_header_has(header, key))
            return hr_scan_fail(&header->values[key], "a %s model has no key %s",
                                last == HR_KEY_SV ? "LIBSVM" : "LIBLINEAR", keys[key]);
    }
    hr_scan nothing;
    return hr_header_find(header, last, 0, &nothing);
}

hr_status hr_header_read(hr_scan scan, hr_header *header) {
    *header = (hr_header){0};
    for (hr_key key = HR_N_KEYS; hr_scan_line(&scan);) {
        const bool follows_coef = key == HR_KEY_COEF;
        const hr_token word = hr_scan_word(&scan);
        key = hr_key_of(word);
        if (key == HR_N_KEYS && follows_coef) continue; /* ThunderSVM's line of weights. */
        if (scan.line.last == scan.rest.last) break;    /* The line has no end. */
        if (key == HR_N_KEYS) return hr_scan_fail(&scan, "unknown key %s", hr_quote(word).text);
        if (hr_header_has(header, key))
            return hr_scan_fail(&scan, "%s was already given in line %" PRId64, keys[key],
                                header->values[key].number);
        header->values[key] = header->body = scan;
        if (key == HR_KEY_SV || key == HR_KEY_W) return check_dialect(header, key);
    }
    return hr_scan_fail(&scan, "the file is truncated: it ends within its header");
}

hr_status hr_header_find(const hr_header *header, hr_key key, int64_t n, hr_scan *values) {
    *values = header->values[key];
    if (!hr_header_has(header, key))
        return hr_scan_fail(&header->body, "the header ends without %s", keys[key]);
    const int64_t n_given = hr_scan_count_words(*values);
    if (n_given == n) return HR_OK;
    return hr_scan_fail(values, "%s has %" PRId64 " value%s, and needs %" PRId64, keys[key],
                        n_given, n_given == 1 ? "" : "s", n);
}

hr_status hr_header_reals(const hr_header *header, hr_key key, int64_t n, double *values) {
    hr_scan scan;
    HR_CHECK(hr_header_find(header, key, n, &scan));
    for (int64_t i = 0; i < n; i++)
        HR_CHECK(hr_word_to_real(&scan, hr_scan_word(&scan), keys[key], &values[i]));
    return HR_OK;
}

hr_status hr_header_ints(const hr_header *header, hr_key key, int64_t n, int64_t least,
                         int64_t most, int64_t *values) {
    hr_scan scan;
    HR_CHECK(hr_header_find(header, key, n, &scan));
    for (int64_t i = 0; i < n; i++)
        HR_CHECK(hr_word_to_int(&scan, hr_scan_word(&scan), keys[key], least, most, &values[i]));
    return HR_OK;
}

hr_status hr_header_choice(const hr_header *header, hr_key key, const char *const *names, int n,
                           int *choice) {
    hr_scan scan;
    HR_CHECK(hr_header_find(header, key, 1, &scan));
    const hr_token word = hr_scan_word(&scan);
    for (*choice = 0; *choice < n; ++*choice)
        if (names[*choice] && hr_word_is(word, names[*choice])) return HR_OK;
    return hr_scan_fail(&scan, "unknown %s %s", keys[key], hr_quote(word).text);
}
