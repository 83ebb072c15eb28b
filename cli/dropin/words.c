/* Taking a command line apart. */
#include "words.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

const char *words_flag(words *w) { return *w->next && **w->next == '-' ? *w->next++ + 1 : NULL; }

const char *words_text(words *w) {
    if (!*w->next) quit_with_usage();
    return *w->next++;
}

/* The originals take what is no number as 0, which hides a forgotten value. */
static double take_number(words *w, bool may_be_ratio) {
    const char *flag = w->next[-1];
    const char *text = words_text(w);
    char *end = NULL;
    double value = strtod(text, &end);
    if (may_be_ratio && end != text && *end == '/') value /= strtod(end + 1, &end);
    if (end != text && *end == '\0' && isfinite(value)) return value;
    tell("expected a number after %s, not '%s'", flag, text);
    quit_with_usage();
}

double words_real(words *w) { return take_number(w, false); }

double words_ratio(words *w) { return take_number(w, true); }

int words_int(words *w) { return (int)fmin(fmax(words_real(w), INT_MIN), INT_MAX); }

int words_n_folds(words *w) {
    const int n_folds = words_int(w);
    if (n_folds >= 2) return n_folds;
    tell("n-fold cross validation: n must >= 2");
    quit_with_usage();
}

static void set_run(const char *name, char *value) {
    must(hr_context_set(tool_context(), name, value));
    free(value);
}

bool words_thundersvm_hardware(words *w, char flag) {
    if (flag != 'u' && flag != 'o' && flag != 'm') return false;
    const int n = words_int(w);
    /* GPU 0 and -1 threads are ThunderSVM's defaults, so they leave the choice open. */
    if (flag == 'u' && n != 0) set_run("device", formatted("cuda:%d", n));
    if (flag == 'o' && n > 0) set_run("threads", formatted("%d", n));
    if (flag == 'm' && n > 0) set_run("max_memory", formatted("%dM", n));
    return true;
}

void words_refuse(const char *complaint, const char *flag) {
    tell("%s: -%.1s", complaint, flag);
    quit_with_usage();
}
