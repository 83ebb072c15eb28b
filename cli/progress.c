/* The progress bar. It needs only carriage returns, so it works on any terminal. */
#include "progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 30, MAX_WIDTH = 79 };

static int drawn_width;
static int64_t n_rows_done;

/* A line that reached the last column would wrap, and could not be redrawn. */
static int usable_width(void) {
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col > 0 && size.ws_col <= MAX_WIDTH ? size.ws_col - 1 : MAX_WIDTH;
}

static int draw(void *user, const hr_progress *progress) {
    (void)user;
    char bar[BAR_CELLS + 16] = "...";
    if (progress->fraction >= 0.0) {
        const double fraction = fmin(progress->fraction, 1.0);
        char cells[BAR_CELLS + 1] = {0};
        memset(cells, '#', (size_t)(fraction * BAR_CELLS));
        snprintf(bar, sizeof bar, "[%-*s] %3.0f%%", BAR_CELLS, cells, floor(100.0 * fraction));
    }
    char rows[48] = "";
    if (n_rows_done > 0) snprintf(rows, sizeof rows, "  after %" PRId64 " rows", n_rows_done);

    char line[2 * MAX_WIDTH];
    snprintf(line, sizeof line, "%-10s %s%s", progress->stage, bar, rows);
    drawn_width = usable_width();
    fprintf(stderr, "\r%-*.*s", drawn_width, drawn_width, line);
    return 0;
}

void progress_attach(hr_context *ctx) {
    if (isatty(STDERR_FILENO)) hr_context_on_progress(ctx, draw, NULL);
}

void progress_count_rows(int64_t n_rows) { n_rows_done = n_rows; }

void progress_clear(void) {
    if (drawn_width > 0) fprintf(stderr, "\r%*s\r", drawn_width, "");
    drawn_width = 0;
}
