/* Parsing one thread's share of a block of LIBSVM text. A row is
 *
 *     [label] [qid:integer] index:value ... [# comment]
 *
 * This is the hot loop, so it only notes a fault; libsvm_explain.c finds the words for it. */
#include "io/libsvm_slice.h"

#include "io/decimal.h"

void hr_libsvm_measure(hr_libsvm_slice *slice) {
    /* Counters of one byte let the compiler compare and add a whole vector at a time. */
    enum { RUN = 240 };
    const char *p = slice->text.first;
    int64_t n_lines = 0;
    int64_t n_colons = 0;
    for (; slice->text.last - p > RUN; p += RUN) {
        uint8_t run_lines = 0;
        uint8_t run_colons = 0;
        for (int i = 0; i < RUN; i++) {
            run_lines += (uint8_t)((p[i] == '\n') | ((p[i] == '\r') & (p[i + 1] != '\n')));
            run_colons = (uint8_t)(run_colons + (p[i] == ':'));
        }
        n_lines += run_lines;
        n_colons += run_colons;
    }
    for (; p < slice->text.last; p++) {
        n_lines += hr_is_line_end(p);
        n_colons += *p == ':';
    }
    slice->n_lines = n_lines;
    slice->n_colons = n_colons;
}

/* The scan_ functions return where they stopped, or NULL after noting a fault with this. */
static const char *fail_at(hr_libsvm_slice *slice, const char *word, hr_libsvm_fault fault) {
    slice->fault = fault;
    slice->fault_at = word;
    return NULL;
}

static bool ends_number(const char *p) { return p && (hr_is_space(*p) || *p == '#'); }

typedef struct entries {
    int32_t *indices;
    double *values;
} entries;

static void swap_entries(entries row, int64_t a, int64_t b) {
    const int32_t index = row.indices[a];
    const double value = row.values[a];
    row.indices[a] = row.indices[b];
    row.values[a] = row.values[b];
    row.indices[b] = index;
    row.values[b] = value;
}

static void sift_down(entries row, int64_t parent, int64_t n) {
    for (int64_t child = 2 * parent + 1; child < n; parent = child, child = 2 * child + 1) {
        if (child + 1 < n && row.indices[child + 1] > row.indices[child]) child++;
        if (row.indices[parent] >= row.indices[child]) return;
        swap_entries(row, parent, child);
    }
}

/* Heapsort, because it moves two arrays together and a worker thread has no memory to spare. */
static void sort_entries(entries row, int64_t n) {
    for (int64_t i = n / 2 - 1; i >= 0; i--) sift_down(row, i, n);
    for (int64_t end = n - 1; end > 0; end--) {
        swap_entries(row, 0, end);
        sift_down(row, 0, end);
    }
}

/* Sorts a row, and tells whether its indices are all different. */
static bool put_in_order(hr_libsvm_slice *slice, entries row, int64_t n) {
    sort_entries(row, n);
    for (int64_t i = 1; i < n; i++) {
        slice->repeated = row.indices[i];
        if (row.indices[i] == row.indices[i - 1]) return false;
    }
    return true;
}

static const char *scan_entry(hr_libsvm_slice *slice, const char *word, int32_t *index,
                              double *value) {
    enum { SAFE_DIGITS = 19 }; /* These cannot wrap in 64 bits. */
    uint64_t digits = 0;
    const char *colon = hr_scan_digits(word, &digits);
    if (colon == word || *colon != ':') return fail_at(slice, word, HR_LIBSVM_BAD_INDEX);
    if (colon - word > SAFE_DIGITS || digits > INT32_MAX)
        return fail_at(slice, word, HR_LIBSVM_LARGE_INDEX);
    if (digits == 0 && slice->refuse_zero) return fail_at(slice, word, HR_LIBSVM_ZERO_INDEX);
    *index = (int32_t)digits;
    const char *end = hr_scan_decimal(colon + 1, slice->text.last, value);
    return ends_number(end) ? end : fail_at(slice, word, HR_LIBSVM_BAD_VALUE);
}

static const char *scan_entries(hr_libsvm_slice *slice, const char *p, hr_libsvm_row *row) {
    const entries out = {slice->indices + slice->n_entries, slice->values + slice->n_entries};
    int64_t n = 0;
    int32_t previous = -1;
    bool rising = true;
    for (; !hr_is_line_over(*p); p = hr_skip_blanks(p), n++) {
        p = scan_entry(slice, p, &out.indices[n], &out.values[n]);
        if (!p) return NULL;
        rising &= out.indices[n] > previous;
        previous = out.indices[n];
    }
    if (!rising && !put_in_order(slice, out, n)) return fail_at(slice, p, HR_LIBSVM_REPEATED_INDEX);
    row->n_entries = n;
    slice->n_entries += n;
    if (n > 0) {
        slice->max_index = hr_max(slice->max_index, out.indices[n - 1]);
        if (out.indices[0] == 0 && slice->zero_line < 0) slice->zero_line = row->line;
    }
    return p;
}

/* The first word is a label unless it has a colon. A # inside it is part of it, as in "C#". */
static const char *scan_label(hr_libsvm_slice *slice, const char *p, hr_libsvm_row *row) {
    hr_token word = {p, p};
    for (; !hr_is_space(*word.last); word.last++)
        if (*word.last == ':') return p;
    if (!hr_label_scan(word, &row->label)) return fail_at(slice, p, HR_LIBSVM_BAD_LABEL);
    return hr_skip_blanks(word.last);
}

static const char *scan_qid(hr_libsvm_slice *slice, const char *p, hr_libsvm_row *row) {
    row->has_qid = p[0] == 'q' && p[1] == 'i' && p[2] == 'd' && p[3] == ':';
    if (!row->has_qid) return p;
    const char *end = hr_scan_int(p + 4, slice->text.last, &row->qid);
    return ends_number(end) ? hr_skip_blanks(end) : fail_at(slice, p, HR_LIBSVM_BAD_QID);
}

static const char *scan_row(hr_libsvm_slice *slice, const char *p, int64_t line) {
    hr_libsvm_row *row = &slice->rows[slice->n_rows];
    *row = (hr_libsvm_row){.line = line};
    p = scan_label(slice, p, row);
    if (p) p = scan_qid(slice, p, row);
    if (p) p = scan_entries(slice, p, row);
    if (p) slice->n_rows++;
    return p;
}

void hr_libsvm_parse(hr_libsvm_slice *slice) {
    /* A copy, or neighbouring threads would write to one cache line for every row. */
    hr_libsvm_slice own = *slice;
    own.max_index = -1;
    own.zero_line = -1;
    const char *p = own.text.first;
    for (int64_t line = 0; line < own.n_lines; line++) {
        p = hr_line_content(p);
        if (!hr_is_line_over(*p)) p = scan_row(&own, p, line);
        if (!p) {
            own.fault_line = line;
            break;
        }
        p = hr_next_line(p);
    }
    *slice = own;
}
