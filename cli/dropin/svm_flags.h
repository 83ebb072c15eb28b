/* The flags of svm-train and thundersvm-train. */
#pragma once

#include "training.h"

enum { C_SVC, NU_SVC, ONE_CLASS, EPSILON_SVR, NU_SVR, N_SVM_TYPES };
enum { LINEAR, POLYNOMIAL, RBF, SIGMOID, PRECOMPUTED, N_KERNELS };

typedef struct svm_flags {
    bool thunder;
    int type, kernel, degree, shrinking, probability;
    double gamma; /* NaN for the default, which depends on the data. */
    double coef0, cost, nu, epsilon, tolerance, cache_size;
} svm_flags;

svm_flags svm_flags_read(words *w, training *t, bool thunder);

/* Quits with LIBSVM's complaint about the first value that is out of range. */
void svm_flags_check(const svm_flags *f);

/* Sets the options that the flags stand for. Those that do not apply may hold anything. */
void svm_flags_apply(const svm_flags *f, const training *t);

/* Writes the lines of a model's file that describe its kind and kernel. */
void svm_flags_write(const svm_flags *f, FILE *out);
