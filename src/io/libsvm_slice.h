/* Parsing one thread's share of a block of LIBSVM text. */
#pragma once

#include "io/label.h"

typedef struct hr_libsvm_row {
    hr_label label;
    int64_t line; /* From 0 at the start of the slice. */
    int64_t n_entries;
    int64_t qid;
    bool has_qid;
} hr_libsvm_row;

typedef enum hr_libsvm_fault {
    HR_LIBSVM_FINE,
    HR_LIBSVM_BAD_LABEL,
    HR_LIBSVM_BAD_QID,
    HR_LIBSVM_BAD_INDEX,
    HR_LIBSVM_LARGE_INDEX,
    HR_LIBSVM_ZERO_INDEX,
    HR_LIBSVM_REPEATED_INDEX,
    HR_LIBSVM_BAD_VALUE,
} hr_libsvm_fault;

typedef struct hr_libsvm_slice {
    hr_token text; /* Whole lines. */
    bool refuse_zero;

    /* Found by hr_libsvm_measure(). No more rows than lines and no more entries than colons can
     * follow, so every slice can be given its place in the result before any is parsed. */
    int64_t n_lines, n_colons;
    hr_libsvm_row *rows;
    double *values;
    int32_t *indices;

    /* Found by hr_libsvm_parse(), which stops at a fault and keeps the rows before it. */
    int64_t n_rows, n_entries;
    int64_t max_index; /* -1 if there are no entries. */
    int64_t zero_line; /* The first with index 0, or -1. */
    hr_libsvm_fault fault;
    int64_t fault_line;
    const char *fault_at; /* The start of the word at fault. */
    int32_t repeated;
} hr_libsvm_slice;

void hr_libsvm_measure(hr_libsvm_slice *slice);
void hr_libsvm_parse(hr_libsvm_slice *slice);

/* Fails with the fault of a slice that starts at `text->line`. */
hr_status hr_libsvm_explain(hr_context *ctx, const hr_text *text, const hr_libsvm_slice *slice);
