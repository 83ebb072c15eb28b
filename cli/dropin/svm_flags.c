/* The flags of svm-train and thundersvm-train. */
#include "svm_flags.h"

#include <math.h>

static const char *const kernel_names[N_KERNELS] = {"linear", "polynomial", "rbf", "sigmoid",
                                                    "precomputed"};

static bool uses_cost(const svm_flags *f) { return f->type != NU_SVC && f->type != ONE_CLASS; }
static bool uses_nu(const svm_flags *f) { return f->type != C_SVC && f->type != EPSILON_SVR; }
static bool uses_gamma(const svm_flags *f) { return f->kernel > LINEAR && f->kernel < PRECOMPUTED; }
static bool uses_coef0(const svm_flags *f) { return uses_gamma(f) && f->kernel != RBF; }

svm_flags svm_flags_read(words *w, training *t, bool thunder) {
    svm_flags f = {.thunder = thunder,
                   .kernel = RBF,
                   .degree = 3,
                   .shrinking = 1,
                   .gamma = NAN,
                   .cost = 1.0,
                   .nu = 0.5,
                   .epsilon = 0.1,
                   .tolerance = 0.001,
                   .cache_size = 100.0};
    for (const char *flag; (flag = words_flag(w));) {
        if (training_flag(t, w, flag) || (thunder && words_thundersvm_hardware(w, *flag))) continue;
        switch (*flag) {
        case 's': f.type = words_int(w); break;
        case 't': f.kernel = words_int(w); break;
        case 'd': f.degree = words_int(w); break;
        case 'h': f.shrinking = words_int(w); break;
        case 'b': f.probability = words_int(w); break;
        case 'g': f.gamma = thunder ? words_ratio(w) : words_real(w); break;
        case 'r': f.coef0 = words_real(w); break;
        case 'c': f.cost = words_real(w); break;
        case 'n': f.nu = words_real(w); break;
        case 'p': f.epsilon = words_real(w); break;
        case 'e': f.tolerance = words_real(w); break;
        case 'm': f.cache_size = words_real(w); break;
        default: words_refuse("Unknown option", flag);
        }
    }
    if (f.gamma == 0.0 && !thunder) f.gamma = NAN;
    return f;
}

static const char *first_fault(const svm_flags *f) {
    if (f->type < 0 || f->type >= N_SVM_TYPES) return "unknown svm type";
    if (f->kernel < 0 || f->kernel >= N_KERNELS) return "unknown kernel type";
    if (uses_gamma(f) && f->gamma < 0.0) return "gamma < 0";
    if (f->kernel == POLYNOMIAL && f->degree < 0) return "degree of polynomial kernel < 0";
    if (f->cache_size <= 0.0) return "cache_size <= 0";
    if (f->tolerance <= 0.0) return "eps <= 0";
    if (uses_cost(f) && f->cost <= 0.0) return "C <= 0";
    if (uses_nu(f) && (f->nu <= 0.0 || f->nu > 1.0)) return "nu <= 0 or nu > 1";
    if (f->type == EPSILON_SVR && f->epsilon < 0.0) return "p < 0";
    if (f->shrinking & ~1) return "shrinking != 0 and shrinking != 1";
    if (f->probability & ~1) return "probability != 0 and probability != 1";
    return NULL;
}

void svm_flags_check(const svm_flags *f) {
    const char *fault = first_fault(f);
    if (fault) quit("ERROR: %s", fault);
}

void svm_flags_apply(const svm_flags *f, const training *t) {
    static const char *const types[N_SVM_TYPES] = {"c-svc", "nu-svc", "one-class", "epsilon-svr",
                                                   "nu-svr"};
    training_set(t, "type", types[f->type]);
    training_set(t, "kernel", kernel_names[f->kernel]);
    training_set(t, "shrinking", f->shrinking ? "true" : "false");
    training_set(t, "probability", f->probability ? "true" : "false");
    training_set_real(t, "tol", f->tolerance);
    if (!f->thunder) training_set_real(t, "cache_size", f->cache_size);
    if (f->kernel == POLYNOMIAL) training_set_real(t, "degree", f->degree);
    if (uses_gamma(f)) training_set_real(t, "gamma", f->gamma);
    if (uses_coef0(f)) training_set_real(t, "coef0", f->coef0);
    if (uses_cost(f)) training_set_real(t, "C", f->cost);
    if (uses_nu(f)) training_set_real(t, "nu", f->nu);
    if (f->type == EPSILON_SVR) training_set_real(t, "epsilon", f->epsilon);
}

void svm_flags_write(const svm_flags *f, FILE *out) {
    static const char *const types[N_SVM_TYPES] = {"c_svc", "nu_svc", "one_class", "epsilon_svr",
                                                   "nu_svr"};
    fprintf(out, "svm_type %s\nkernel_type %s\n", types[f->type], kernel_names[f->kernel]);
    if (f->kernel == POLYNOMIAL) fprintf(out, "degree %d\n", f->degree);
    if (uses_gamma(f)) fprintf(out, "gamma %.17g\n", f->gamma);
    if (uses_coef0(f)) fprintf(out, "coef0 %.17g\n", f->coef0);
}
