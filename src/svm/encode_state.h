/* The inside of an encoding, for src/svm/encode*.c alone. */
#pragma once

#include "svm/encode_parts.h"

struct hr_encoding {
    hr_matrix input;
    hr_column_plan plan;
    hr_row_parts parts; /* Only its matrix, which is then `input`, if the plan keeps the columns. */
    double *shift;
    hr_svm_source source;
    char name[24];
};

/* A dense encoding in the matrix's own columns, whether they are in use or not. */
hr_status hr_encoding_new_plain(hr_context *ctx, const hr_matrix *matrix,
                                hr_encoding_request request, hr_encoding **encoding);
