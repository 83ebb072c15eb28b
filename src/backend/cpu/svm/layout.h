/* A model's support vectors and coefficients, laid out for prediction in one allocation.
 *
 * The vectors are the panels and the query's rows are the list, so a single row fills every lane.
 * Each class starts a panel of its own, since its sums are kept apart. The other way round, the
 * vectors are streamed (see stream.h). */
#pragma once

#include "backend/cpu/svm/rows.h"

typedef struct hr_class_layout {
    hr_panels vectors;
    double *coef; /* n_classes - 1 sets of vectors.n. */
} hr_class_layout;

typedef struct hr_machine_layout {
    const hr_isa *isa;
    hr_row_form form;         /* Of the vectors, and so of queries. */
    hr_class_layout *classes; /* NULL if the vectors are streamed. */
    hr_row_window streamed;   /* Those, if they are dense or compact. */
    hr_real *norms;           /* Theirs, if they are sparse and so stay where they are. */
} hr_machine_layout;

static inline bool hr_form_is_copied(hr_row_form form) {
    return form == HR_FORM_DENSE || form == HR_FORM_COMPACT;
}

/* The machine's layout, made on first use. If `*owned` comes back other than NULL, the machine
 * has not kept it, and the caller frees that, whatever the outcome. */
hr_status hr_machine_layout_get(hr_context *ctx, const hr_isa *isa, const hr_svm_machine *machine,
                                const hr_machine_layout **layout, void **owned);
