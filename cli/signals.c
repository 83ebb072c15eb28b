/* Turning Ctrl-C and its kin into an orderly stop. */
#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static hr_context *context;
static timer_t reminder;
static atomic_int caught; /* Any thread may run the handler. */

/* A signal that lands just before a read from a silent pipe, or part of the way through a write to
 * a full one, wakes nobody. So it is repeated, as SIGALRM, until the process is gone. */
static void on_signal(int number) {
    static const struct itimerspec soon = {.it_value.tv_nsec = 100000000};
    int none = 0;
    atomic_compare_exchange_strong(&caught, &none, number);
    hr_context_interrupt(context);
    timer_settime(reminder, 0, &soon, NULL);
}

static bool is_ignored(int number) {
    struct sigaction current;
    return sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_IGN;
}

void signals_catch(hr_context *ctx) {
    const struct sigaction action = {.sa_handler = on_signal}; /* No SA_RESTART. */
    context = ctx;
    timer_create(CLOCK_MONOTONIC, NULL, &reminder);
    sigaction(SIGALRM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (!is_ignored(SIGHUP)) sigaction(SIGHUP, &action, NULL); /* nohup ignores it on purpose. */
    if (!is_ignored(SIGPIPE)) sigaction(SIGPIPE, &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* A file that outgrows its limit is then an ordinary write error. */
}

bool signals_caught(void) { return caught != 0; }

void signals_redeliver(void) {
    if (!caught) return;
    signal(caught, SIG_DFL);
    raise(caught);
}
