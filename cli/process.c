/* How the process ends. It leaves by quick_exit(): freeing data sets and shutting a GPU down in
 * good order would take longer than a small fit, and the system reclaims both anyway. */
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "progress.h"
#include "ranks.h"
#include "signals.h"
#include "text.h"

static const char *unfinished_file;

void remove_at_exit(const char *path) { unfinished_file = path; }

void hold_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) (void)open("/", O_PATH);
}

static noreturn void leave(int status) {
    progress_clear();
    if (unfinished_file) unlink(unfinished_file);
    signals_redeliver();
    quick_exit(status);
}

void stop_if_signalled(void) {
    if (signals_caught()) leave(EXIT_FAILURE);
}

void *need(void *memory) {
    if (memory) return memory;
    progress_clear();
    fputs("hedgerow: out of memory\n", stderr);
    leave(EXIT_FAILURE);
}

char *formatted_list(const char *format, va_list values) {
    char *text = NULL;
    return need(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *formatted(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = formatted_list(format, values);
    va_end(values);
    return text;
}

static void complain_list(const char *format, va_list values) {
    char *message = formatted_list(format, values);
    char *safe = text_printable(message);
    progress_clear();
    fprintf(stderr, "hedgerow: %s\n", safe);
    free(safe);
    free(message);
}

void complain(const char *format, ...) {
    va_list values;
    va_start(values, format);
    complain_list(format, values);
    va_end(values);
}

/* Ends the process together with any other ranks. `failure` is NULL if all went well here. */
static noreturn void conclude(int status, const char *failure) {
    failure = ranks_leave(failure);
    if (failure && ranks_is_first()) complain("%s", failure);
    /* mpirun kills all ranks once one has failed, so only the one that prints may. */
    if (!failure || !ranks_is_first()) leave(EXIT_SUCCESS);
    leave(status);
}

void fail(int status, const char *format, ...) {
    stop_if_signalled(); /* Then the failure is only the signal's echo, such as EINTR. */
    va_list values;
    va_start(values, format);
    const char *message = formatted_list(format, values);
    va_end(values);
    conclude(status, message);
}

void finish(void) {
    stop_if_signalled();
    /* Some file systems report a failed write only on closing. */
    if (ferror(stdout) || fclose(stdout) != 0)
        fail(EXIT_FAILURE, "cannot write standard output: %s", strerror(errno));
    conclude(EXIT_FAILURE, NULL);
}
