/* How the process ends. A command stops at its first failure, so nothing here returns an error. */
#pragma once

#include <stdarg.h>
#include <stdnoreturn.h>

#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { EXIT_USAGE = 2 };

/* Gives each closed standard stream a descriptor that fails just as it would. Otherwise a file that
 * is opened later gets its number, and with it what was meant for the stream. */
void hold_closed_streams(void);

/* Prints "hedgerow: MESSAGE" on standard error, in a form that is safe for a terminal. */
void complain(const char *format, ...) PRINTF(1);

/* Complains, and exits with `status`. */
noreturn void fail(int status, const char *format, ...) PRINTF(2);

/* Exits with success, provided that standard output took all that was written to it. */
noreturn void finish(void);

/* Ends the process by the signal that it caught, if there was one. */
void stop_if_signalled(void);

/* Names the one file to remove should the process end early; NULL for none. Not copied. */
void remove_at_exit(const char *path);

/* Returns a new allocation, or fails if it is NULL. */
void *need(void *memory) __attribute__((returns_nonnull));

/* The formatted text, which the caller frees. */
char *formatted(const char *format, ...) PRINTF(1);
char *formatted_list(const char *format, va_list values) __attribute__((format(printf, 1, 0)));
