/* What is wrong with a file, for a reader that goes on after the first fault. */
#pragma once

#include "core/string_list.h"

/* All zeros is none. */
typedef struct hr_faults {
    hr_strings messages; /* Each names the file and the line. */
    int64_t *lines;
    int64_t n_unlisted; /* Further ones, like some that are listed. */
} hr_faults;

hr_status hr_faults_add(hr_context *ctx, hr_faults *faults, const char *file, int64_t line,
                        const char *format, ...) HR_PRINTF(5);

/* Adds the message of the call that has just failed. */
hr_status hr_faults_add_failure(hr_context *ctx, hr_faults *faults, int64_t line);

/* Puts the messages in the order of their lines. */
hr_status hr_faults_sort(hr_context *ctx, hr_faults *faults);

/* The first message about the earliest line, or NULL if there are none. */
const char *hr_faults_first(const hr_faults *faults);

/* HR_ERR_DATA with that message, if there is one. */
hr_status hr_faults_refuse(hr_context *ctx, const hr_faults *faults);

void hr_faults_clear(hr_faults *faults);
