/* Labels that come in a file of their own. */
#pragma once

#include "data/data.h"

/* All zeros is none. */
typedef struct hr_label_file {
    bool holds_weights; /* Then its text must be numbers, and messages speak of weights. */
    bool holds_groups;
    int64_t n_rows;
    hr_target target;
    hr_origin origin;
} hr_label_file;

static inline const char *hr_label_file_noun(const hr_label_file *file) {
    if (file->holds_groups) return "groups";
    return file->holds_weights ? "weights" : "labels";
}

/* Reads all of a .npy or text file. The caller clears `labels`, even on failure. */
hr_status hr_label_file_read(hr_context *ctx, const char *path, const char *encoding,
                             hr_label_file *labels);
void hr_label_file_clear(hr_label_file *labels);

/* Gives a chunk the labels of its rows, which must exist, in place of any that it has. */
hr_status hr_label_file_attach(hr_context *ctx, const hr_label_file *labels, hr_data *chunk);
