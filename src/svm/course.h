/* A course: the trials of one ladder on one split. They are one set of dual problems, solved once
 * for each rung. */
#pragma once

#include "svm/group.h"
#include "svm/solver.h"
#include "svm/syllabus.h"

/* What all courses of a search draw on. */
typedef struct hr_campus {
    const hr_training *training;
    hr_syllabus syllabus;

    /* The rows that any split uses, class by class, so that a problem's kernel values lie together.
     * Problems and machines number rows as here. */
    hr_data *rows;
    int32_t *place; /* For each row of the training data. */
} hr_campus;

/* The caller clears it, also on failure. */
hr_status hr_campus_new(hr_context *ctx, const hr_training *training, const hr_trials *trials,
                        hr_campus *campus);
void hr_campus_clear(hr_context *ctx, hr_campus *campus);

typedef struct hr_course {
    hr_span rungs; /* The positions in the syllabus that are yet to be delivered. */
    int64_t split;
    hr_kernel kernel;
    hr_form form;
    hr_group group;
} hr_course;

/* Sets up a course whose rungs and split are given. Where its trials are better trained on their
 * own, it is left without rungs. The caller clears it, also on failure. */
hr_status hr_course_open(hr_context *ctx, const hr_campus *campus, hr_course *course);
void hr_course_clear(hr_context *ctx, hr_course *course);

static inline bool hr_course_is_over(const hr_course *course) {
    return course->rungs.first == course->rungs.last;
}

/* Moves its solved problems up a rung. Past the last they are emptied. */
void hr_course_climb(hr_context *ctx, const hr_campus *campus, hr_course *course);

/* Fills in the answers of the solved rung, with the rows on `shelf`. The caller clears them with
 * hr_trial_clear(), also on failure. */
hr_status hr_course_answer(const hr_svm_solver *solver, const hr_shelf *shelf,
                           const hr_campus *campus, const hr_course *course, hr_trial *trial);
