/* Small jobs for every learner, in steps that return a status instead of failing the test. So a
 * step may be made to fail, and may run on any thread. */
#pragma once

#include "support/sample.h"

typedef enum job_input {
    JOB_DENSE,  /* An array, with weights. */
    JOB_SPARSE, /* LIBSVM text. */
    JOB_TABLE   /* A CSV file with categories, dates and gaps. */
} job_input;

typedef struct job_spec {
    const char *learner, *settings;
    job_input input;
    int64_t n_classes;  /* 0 for a regression. */
    const char *format; /* One that the model can be exported to, or NULL. */
} job_spec;

/* All of it lasts until the test ends. */
typedef struct job {
    job_spec spec;
    const char *name;
    sample rows;
    const char *data_path, *model_path, *output_path;
    const hr_data *data;
    const hr_model *model; /* The one at `model_path`. */
} job;

/* Makes the jobs of a learner in turn: one for each job_input, at its number, and perhaps more.
 * False past the last. */
bool job_at(hr_context *ctx, const char *learner, int64_t index, job *made);

/* A step frees all that it makes, and folds what that held into `*digest`. */
typedef hr_status job_step(hr_context *ctx, const job *j, uint64_t *digest);

job_step job_read;    /* Makes the data set. */
job_step job_fit;     /* Sets options, and trains. */
job_step job_save;    /* To `output_path`. */
job_step job_export;  /* The same in the job's `format`, and back if that can be loaded. */
job_step job_serve;   /* Loads the model, and asks it what job_answer() does. */
job_step job_examine; /* Scores the model, and explains it. */
job_step job_tune;    /* Finds the better of two class weights. */

/* Predicts in every way that the model can: all rows at once, and one by a row predictor. */
hr_status job_answer(hr_context *ctx, const job *j, const hr_model *model, uint64_t *digest);

/* Trains on the job's rows as an array, with an infinity in that row. */
hr_status job_fit_spoilt(hr_context *ctx, const job *j, int64_t row);

/* The digest of a step that must succeed. */
uint64_t job_digest(hr_context *ctx, const job *j, job_step *step);

/* A new context on test_device(), which the caller frees. */
hr_context *device_context(void);

/* Make a test for each learner of `test`, which takes a context and a name; and list those four. */
#define LEARNER_TEST(test, learner)                                                                \
    static void learner##_##test(void **state) { test(*state, #learner); }
#define FOR_EACH_LEARNER(test)                                                                     \
    LEARNER_TEST(test, svm)                                                                        \
    LEARNER_TEST(test, linear) LEARNER_TEST(test, forest) LEARNER_TEST(test, boost)
#define LEARNER_TESTS(test)                                                                        \
    TEST(svm_##test), TEST(linear_##test), TEST(forest_##test), TEST(boost_##test)
