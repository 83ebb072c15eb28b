/* Reading a model of LIBSVM or ThunderSVM. No count is allocated for until the text bears it out.
 */
#include <float.h>
#include <string.h>

#include "core/memory.h"
#include "model/exchange/import.h"
#include "model/exchange/libsvm.h"

static hr_status read_kernel(const hr_import *in, hr_kernel_kind *kind) {
    hr_context *ctx = in->ctx;
    int choice = 0;
    int64_t degree = 0;
    double gamma = 0.0;
    double coef0 = 0.0;
    HR_CHECK(hr_header_choice(&in->header, HR_KEY_KERNEL_TYPE, hr_libsvm_kernels,
                              HR_COUNT_OF(hr_libsvm_kernels), &choice));
    *kind = (hr_kernel_kind)choice;
    if (*kind == HR_POLY) {
        HR_CHECK(hr_header_ints(&in->header, HR_KEY_DEGREE, 1, 0, INT32_MAX, &degree));
        HR_CHECK(hr_import_option(in, HR_KEY_DEGREE, "degree", (double)degree));
    }
    if (hr_libsvm_has_gamma(*kind)) {
        HR_CHECK(hr_header_reals(&in->header, HR_KEY_GAMMA, 1, &gamma));
        HR_CHECK(hr_import_option(in, HR_KEY_GAMMA, "gamma", gamma));
        if (gamma > FLT_MAX)
            return hr_scan_fail(&in->header.values[HR_KEY_GAMMA], "gamma is above %g", FLT_MAX);
    }
    if (hr_libsvm_has_coef0(*kind)) {
        HR_CHECK(hr_header_reals(&in->header, HR_KEY_COEF0, 1, &coef0));
        HR_CHECK(hr_import_option(in, HR_KEY_COEF0, "coef0", coef0));
    }
    HR_CHECK(hr_options_set(ctx, in->options, "kernel", hr_kernel_name(*kind)));
    HR_CHECK(hr_arrays_put_text(ctx, in->arrays, "learner/kernel", hr_kernel_name(*kind)));
    HR_CHECK(hr_arrays_put(ctx, in->arrays, "learner/gamma", HR_F64, HR_SCALAR, &gamma));
    HR_CHECK(hr_arrays_put(ctx, in->arrays, "learner/coef0", HR_F64, HR_SCALAR, &coef0));
    HR_CHECK(hr_arrays_put(ctx, in->arrays, "learner/degree", HR_I64, HR_SCALAR, &degree));
    return hr_arrays_put_text(ctx, in->arrays, "learner/precision", "double");
}

static hr_status read_pairs(const hr_import *in, hr_key key, hr_libsvm_list list,
                            const char *name) {
    const int64_t k = in->n_classes;
    const int64_t n = hr_pair_count(k);
    hr_scan scan;
    double *listed = NULL;
    double *stored = NULL;
    HR_CHECK(hr_header_find(&in->header, key, n, &scan));
    HR_CHECK(hr_arrays_add(in->ctx, in->arrays, name, HR_F64, HR_VECTOR(n), &stored));
    HR_CHECK(HR_ALLOC(in->ctx, &listed, n));
    const hr_status status = hr_header_reals(&in->header, key, n, listed);
    for (int64_t p = 0; status == HR_OK && p < k; p++) {
        for (int64_t q = p + 1; q < k; q++) {
            const hr_libsvm_pair pair = hr_libsvm_pair_at(in->order, k, p, q);
            stored[pair.index] = hr_libsvm_factor(pair, list) * listed[hr_pair_index(k, p, q)];
        }
    }
    hr_free(in->ctx, listed);
    return status;
}

static hr_status read_calibration(const hr_import *in, hr_task_kind task) {
    const hr_header *header = &in->header;
    const hr_key key = task == HR_TASK_DETECT ? HR_KEY_MARKS : HR_KEY_PROB_A;
    if (!hr_header_has(header, key) && !(in->order && hr_header_has(header, HR_KEY_PROB_B)))
        return HR_OK;
    HR_CHECK(hr_options_set(in->ctx, in->options, "probability", "true"));
    if (task == HR_TASK_CLASSIFY) {
        HR_CHECK(read_pairs(in, HR_KEY_PROB_A, HR_LIBSVM_PROB_A, "calibration/a"));
        return read_pairs(in, HR_KEY_PROB_B, HR_LIBSVM_PROB_B, "calibration/b");
    }
    double values[HR_N_MARKS];
    HR_CHECK(hr_header_reals(header, key, task == HR_TASK_DETECT ? HR_N_MARKS : 1, values));
    if (task == HR_TASK_DETECT)
        return hr_arrays_put(in->ctx, in->arrays, "calibration/marks", HR_F64,
                             HR_VECTOR(HR_N_MARKS), values);
    return hr_arrays_put(in->ctx, in->arrays, "calibration/noise_scale", HR_F64, HR_SCALAR, values);
}

/* The lines of the vectors of one class, or of all in a model without classes. */
typedef struct group {
    hr_scan before;
    int64_t place, n_vectors;
} group;

typedef struct vectors {
    const hr_import *in;
    bool is_precomputed;
    int64_t n_groups, n_vectors, n_entries;
    group *groups; /* By class. */

    /* The model's arrays, filled in order. With a precomputed kernel, `indices` are the serials. */
    double *coef, *values;
    int64_t *indices, *row_starts;
    int64_t n_vectors_read, n_entries_read;
} vectors;

static hr_status count_vectors(vectors *all) {
    const hr_import *in = all->in;
    int64_t *counts = NULL;
    HR_CHECK(hr_header_ints(&in->header, HR_KEY_TOTAL_SV, 1, 0, in->n_classes > 1 ? INT32_MAX : 0,
                            &all->n_vectors));
    HR_CHECK(hr_arrays_add(in->ctx, in->arrays, "learner/n_support", HR_I64,
                           HR_VECTOR(all->n_groups), &counts));
    counts[0] = all->n_vectors;
    if (in->order)
        HR_CHECK(hr_header_ints(&in->header, HR_KEY_NR_SV, all->n_groups, 0, INT32_MAX, counts));
    int64_t sum = 0;
    for (int64_t p = 0; p < all->n_groups; p++) {
        all->groups[in->order ? in->order[p] : 0] = (group){.place = p, .n_vectors = counts[p]};
        sum += counts[p];
    }
    for (int64_t c = 0; c < all->n_groups; c++) counts[c] = all->groups[c].n_vectors;
    if (sum == all->n_vectors) return HR_OK;
    return hr_scan_fail(&in->header.values[HR_KEY_NR_SV],
                        "nr_sv adds up to %" PRId64 ", but total_sv is %" PRId64, sum,
                        all->n_vectors);
}

/* Finds where each group starts, and counts the entries. */
static hr_status survey_lines(vectors *all) {
    const hr_import *in = all->in;
    hr_scan scan = in->header.body;
    HR_CHECK(hr_scan_expect_lines(scan, all->n_vectors, "support vectors"));
    for (int64_t p = 0; p < all->n_groups; p++) {
        group *g = &all->groups[in->order ? in->order[p] : 0];
        g->before = scan;
        for (int64_t v = 0; v < g->n_vectors && hr_scan_line(&scan); v++) {
            HR_CHECK(hr_poll(in->ctx));
            const int64_t n_entries = hr_scan_count_words(scan) - (in->n_classes - 1);
            if (n_entries < 0)
                return hr_scan_fail(&scan, "a support vector needs %" PRId64 " coefficients",
                                    in->n_classes - 1);
            all->n_entries += n_entries;
        }
    }
    return HR_OK;
}

static hr_status add_arrays(vectors *all) {
    hr_context *ctx = all->in->ctx;
    hr_arrays *arrays = all->in->arrays;
    const int64_t n = all->n_vectors;
    const hr_shape entries = HR_VECTOR(all->n_entries);
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/dual_coef", HR_F64,
                           HR_MATRIX(all->in->n_classes - 1, n), &all->coef));
    if (all->is_precomputed)
        return hr_arrays_add(ctx, arrays, "learner/kernel_columns", HR_I64, HR_VECTOR(n),
                             &all->indices);
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/vectors/values", HR_F64, entries, &all->values));
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/vectors/indices", HR_I64, entries, &all->indices));
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/vectors/row_starts", HR_I64, HR_VECTOR(n + 1),
                           &all->row_starts));
    all->row_starts[0] = 0;
    return HR_OK;
}

static hr_status read_coefficients(const vectors *all, int64_t place, hr_scan *scan) {
    const int64_t k = all->in->n_classes;
    for (int64_t other = 0; other < k; other++) {
        if (other == place) continue;
        const hr_libsvm_pair pair = hr_libsvm_pair_at(all->in->order, k, place, other);
        double coef = 0.0;
        HR_CHECK(hr_word_to_real(scan, hr_scan_word(scan), "a coefficient", &coef));
        all->coef[pair.coef_row * all->n_vectors + all->n_vectors_read] = pair.sign * coef;
    }
    return HR_OK;
}

static hr_status read_serial(vectors *all, hr_scan *scan) {
    const hr_token word = hr_scan_word(scan);
    if (hr_token_size(word) < 2 || memcmp(word.first, "0:", 2) != 0 ||
        hr_scan_count_words(*scan) > 0)
        return hr_scan_fail(scan, "with a precomputed kernel a support vector is only 0:serial; "
                                  "ThunderSVM's -t 4 writes an RBF model that lacks its gamma");
    return hr_word_to_int(scan, (hr_token){word.first + 2, word.last}, "a serial number", 1,
                          INT32_MAX, &all->indices[all->n_entries_read++]);
}

static hr_status read_entries(vectors *all, hr_scan *scan) {
    int64_t previous = -1;
    for (hr_token word; hr_token_size(word = hr_scan_word(scan)) > 0; all->n_entries_read++) {
        int64_t *index = &all->indices[all->n_entries_read];
        const char *colon = memchr(word.first, ':', hr_token_size(word));
        if (!colon) return hr_scan_fail(scan, "expected index:value, not %s", hr_quote(word).text);
        HR_CHECK(
            hr_word_to_int(scan, (hr_token){word.first, colon}, "an index", 0, INT32_MAX, index));
        HR_CHECK(hr_word_to_real(scan, (hr_token){colon + 1, word.last}, "a value",
                                 &all->values[all->n_entries_read]));
        if (*index <= previous)
            return hr_scan_fail(scan, "indices must rise, but %" PRId64 " follows %" PRId64, *index,
                                previous);
        previous = *index;
    }
    all->row_starts[all->n_vectors_read + 1] = all->n_entries_read;
    return HR_OK;
}

static hr_status read_group(vectors *all, const group *g) {
    hr_scan scan = g->before;
    for (int64_t v = 0; v < g->n_vectors && hr_scan_line(&scan); v++, all->n_vectors_read++) {
        HR_CHECK(hr_poll(scan.ctx));
        HR_CHECK(read_coefficients(all, g->place, &scan));
        HR_CHECK(all->is_precomputed ? read_serial(all, &scan) : read_entries(all, &scan));
    }
    return HR_OK;
}

/* Turns the indices into columns, of which the file states neither the first nor the last. */
static hr_status settle_columns(const vectors *all) {
    const int64_t yes = 1;
    int64_t base = 1;
    int64_t last = 1;
    for (int64_t e = 0; e < all->n_entries_read; e++) {
        base = hr_min(base, all->indices[e]);
        last = hr_max(last, all->indices[e]);
    }
    for (int64_t e = 0; e < all->n_entries_read; e++) all->indices[e] -= base;
    HR_CHECK(hr_import_columns(all->in, last - base + 1, base));
    return hr_arrays_put(all->in->ctx, all->in->arrays, "transform/open_ended", HR_I64, HR_SCALAR,
                         &yes);
}

static hr_status read_vectors(const hr_import *in, bool is_precomputed) {
    hr_status status = HR_OK;
    vectors all = {
        .in = in, .is_precomputed = is_precomputed, .n_groups = in->order ? in->n_classes : 1};
    HR_TRY(HR_ALLOC(in->ctx, &all.groups, all.n_groups));
    HR_TRY(count_vectors(&all));
    HR_TRY(survey_lines(&all));
    HR_TRY(add_arrays(&all));
    for (int64_t c = 0; c < all.n_groups; c++) HR_TRY(read_group(&all, &all.groups[c]));
    status = settle_columns(&all);
done:
    hr_free(in->ctx, all.groups);
    return status;
}

hr_status hr_libsvm_read(hr_import *in) {
    static const char *const types[] = {"c-svc", "nu-svc", "one-class", "epsilon-svr", "nu-svr"};
    int type = 0;
    hr_kernel_kind kind = HR_RBF;
    HR_CHECK(hr_header_choice(&in->header, HR_KEY_SVM_TYPE, hr_libsvm_types,
                              HR_COUNT_OF(hr_libsvm_types), &type));
    HR_CHECK(hr_options_set(in->ctx, in->options, "type", types[type]));
    const hr_task_kind task = hr_svm_learner.purpose(in->options).task;
    HR_CHECK(read_kernel(in, &kind));
    HR_CHECK(hr_import_task(in, task));
    HR_CHECK(read_pairs(in, HR_KEY_RHO, HR_LIBSVM_RHO, "learner/intercept"));
    HR_CHECK(read_calibration(in, task));
    return read_vectors(in, kind == HR_PRECOMPUTED);
}
