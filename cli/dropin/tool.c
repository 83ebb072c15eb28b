/* How a tool speaks and ends. */
#include "tool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../progress.h"
#include "../signals.h"
#include "../text.h"

static const tool *running;
static hr_context *context;
static bool quiet;

void tool_run(const tool *t, char **argv) {
    running = t;
    if (argv[0] && strcmp(argv[0], "--help") == 0) tool_help(t);
    t->run(&(words){argv});
    finish();
}

static void print_usage(const tool *t) { printf("Usage: %s %s", t->name, t->usage); }

void tool_help(const tool *t) {
    print_usage(t);
    finish();
}

static void pass_on_warning(void *user, hr_warning kind, const char *message) {
    (void)user;
    (void)kind;
    tell("WARNING: %s", message);
}

hr_context *tool_context(void) {
    if (context) return context;
    if (hr_context_new(&context) != HR_OK) quit("ERROR: out of memory");
    signals_catch(context);
    if (!quiet) progress_attach(context);
    hr_context_on_warning(context, pass_on_warning, NULL);
    /* The originals' flags leave no room for --device. */
    const char *device = getenv("HEDGEROW_DEVICE");
    if (device && *device) must(hr_context_set(context, "device", device));
    return context;
}

void be_quiet(void) {
    quiet = true;
    if (context) hr_context_on_progress(context, NULL, NULL);
}

bool is_quiet(void) { return quiet; }

static void say_list(const char *format, va_list values) {
    progress_clear();
    if (!quiet) vprintf(format, values);
}

void say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say_list(format, values);
    va_end(values);
}

void log_info(const char *format, ...) {
    struct timespec now;
    struct tm local;
    char stamp[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(stamp, sizeof stamp, "%F %T", localtime_r(&now.tv_sec, &local));
    say("%s,%03ld INFO [default] ", stamp, now.tv_nsec / 1000000);
    va_list values;
    va_start(values, format);
    say_list(format, values);
    va_end(values);
    say("\n");
}

static void tell_list(const char *format, va_list values) {
    stop_if_signalled(); /* Then a failure is only the signal's echo, such as EINTR. */
    char *message = NULL;
    char *safe = text_printable(need(vasprintf(&message, format, values) < 0 ? NULL : message));
    progress_clear();
    fprintf(stderr, "%s\n", safe);
    free(safe);
    free(message);
}

void tell(const char *format, ...) {
    va_list values;
    va_start(values, format);
    tell_list(format, values);
    va_end(values);
}

void quit_with_status(int status) {
    fflush(stdout);
    quick_exit(status);
}

void quit(const char *format, ...) {
    va_list values;
    va_start(values, format);
    tell_list(format, values);
    va_end(values);
    quit_with_status(EXIT_FAILURE);
}

void quit_with_usage(void) {
    print_usage(running);
    quit_with_status(EXIT_FAILURE);
}

void must(hr_status status) {
    stop_if_signalled();
    progress_clear();
    if (status != HR_OK) quit("ERROR: %s", hr_context_message(context));
}
