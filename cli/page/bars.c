/* A chart with a line for each named value. It is a table, so the browser lays out the names. */
#include "bars.h"

#include <inttypes.h>

#include "page.h"
#include "range.h"

static void draw_mark(FILE *out, const bar *b, range all, bar_style style) {
    const double at = 100.0 * range_share(all, b->value);
    const double zero = 100.0 * range_share(all, 0.0);
    fprintf(out, "<svg class=\"s%" PRId64 "\">", b->colour);
    if (style == AS_BARS)
        fprintf(out, "<rect x=\"%.2f%%\" width=\"%.2f%%\" height=\"14\"/>", fmin(at, zero),
                fabs(at - zero));
    else fputs("<line x2=\"100%\" y1=\"7\" y2=\"7\"/>", out);
    if (b->spread > 0.0)
        fprintf(out, "<line class=\"spread\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"7\" y2=\"7\"/>",
                100.0 * range_share(all, b->value - b->spread),
                100.0 * range_share(all, b->value + b->spread));
    if (style == AS_DOTS) fprintf(out, "<circle cx=\"%.2f%%\" cy=\"7\" r=\"4\"/>", at);
    fputs("</svg>", out);
}

void draw_bars(FILE *out, const bar *bars, int64_t n, bar_style style) {
    range all = style == AS_BARS ? (range){0.0, 0.0} : EMPTY_RANGE;
    for (const bar *b = bars; b < bars + n; b++) {
        range_include(&all, b->value - b->spread);
        range_include(&all, b->value + b->spread);
    }
    fputs("<table class=\"bars\">\n", out);
    for (const bar *b = bars; b < bars + n; b++) {
        fputs("<tr>", out);
        page_heading(out, b->name);
        fputs("<td>", out);
        if (isfinite(b->value)) draw_mark(out, b, all, style);
        fputs("</td><td>", out);
        page_number(out, b->value);
        fputs("</td></tr>\n", out);
    }
    fputs("</table>\n", out);
}
