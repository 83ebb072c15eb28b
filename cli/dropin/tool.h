/* How a tool speaks and ends. Scripts read these programs' messages, so those carry no prefix. */
#pragma once

#include <stdbool.h>

#include "../process.h"
#include "hedgerow.h"

/* The words that are left of the command line. Flags come first, and go by their first letter. */
typedef struct words {
    char **next;
} words;

typedef struct tool {
    const char *name;
    const char *usage;     /* What follows the name. */
    void (*run)(words *w); /* Returns only if it succeeds. */
} tool;

extern const tool svm_train_tool, svm_predict_tool, svm_scale_tool, liblinear_train_tool,
    liblinear_predict_tool, thundersvm_train_tool, thundersvm_predict_tool;

noreturn void tool_run(const tool *t, char **argv);
noreturn void tool_help(const tool *t);

/* The library's context, which is made at the first call. */
hr_context *tool_context(void);

/* Writes to standard output, unless be_quiet() was called. */
void say(const char *format, ...) PRINTF(1);
void be_quiet(void);
bool is_quiet(void);

/* Says a line of ThunderSVM's log. */
void log_info(const char *format, ...) PRINTF(1);

/* Writes a line to standard error, in a form that is safe for a terminal. */
void tell(const char *format, ...) PRINTF(1);

/* Tells, and exits with 1. */
noreturn void quit(const char *format, ...) PRINTF(1);

/* Prints the usage, and exits with 1. */
noreturn void quit_with_usage(void);
noreturn void quit_with_status(int status);

/* Quits with the library's message unless `status` is HR_OK. */
void must(hr_status status);
