/* Labels in text files: all numbers, all words, or none at all. */
#pragma once

#include "data/data.h"
#include "io/text.h"

typedef enum hr_label_kind { HR_NO_LABEL, HR_NUMBER_LABEL, HR_WORD_LABEL } hr_label_kind;

typedef struct hr_label {
    hr_token token;
    double number;
    hr_label_kind kind;
} hr_label;

/* Reads a token that lies within a line. False if it cannot be a label: it is not printable, or
 * it has the separators of a table. Any thread may call this. */
bool hr_label_scan(hr_token token, hr_label *label);

/* The first label of a file, which every later one must be like. All zeros before it is seen. */
typedef struct hr_label_rule {
    int64_t line;
    hr_label_kind kind;
    hr_quoted quoted;
} hr_label_rule;

/* Checks a label against the rule, and adds its spelling to the target. */
hr_status hr_label_add(hr_context *ctx, const hr_text *text, int64_t line, const hr_label *label,
                       hr_label_rule *rule, hr_target *target);
