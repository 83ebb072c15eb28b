/* Plots on two axes, as SVG. */
#include "plot.h"

#include <inttypes.h>
#include <stdbool.h>

#include "page.h"

enum { WIDTH = 400, HEIGHT = 290, LEFT = 66, RIGHT = 380, TOP = 8, BOTTOM = 250 };
enum { MOST_STEPS = 5, FEW_DOTS = 50 };

static double x_of(const plot *p, double x) { return LEFT + (RIGHT - LEFT) * range_share(p->x, x); }
static double y_of(const plot *p, double y) {
    return BOTTOM - (BOTTOM - TOP) * range_share(p->y, y);
}

/* One that is wide enough for ticks to differ in the digits that are shown. */
static range widened(range r) {
    if (r.low > r.high) return (range){0.0, 1.0};
    const double size = fmax(fabs(r.low), fabs(r.high));
    if (size < 1e-290) return (range){-1.0, 1.0};
    const double margin = 1e-6 * size;
    return r.high - r.low > margin ? r : (range){r.low - margin, r.high + margin};
}

/* 1, 2 or 5 times a power of ten. */
static double tick_step(range r) {
    const double least = r.high / MOST_STEPS - r.low / MOST_STEPS;
    const double power = pow(10.0, floor(log10(least)));
    const double factor = least / power;
    return power * (factor <= 1.0 ? 1.0 : factor <= 2.0 ? 2.0 : factor <= 5.0 ? 5.0 : 10.0);
}

static void draw_line(const plot *p, const char *kind, range x, range y) {
    fprintf(p->out, "<line class=\"%s\" x1=\"%.1f\" x2=\"%.1f\" y1=\"%.1f\" y2=\"%.1f\"/>", kind,
            x_of(p, x.low), x_of(p, x.high), y_of(p, y.low), y_of(p, y.high));
}

static void draw_label(const plot *p, double x, double y, const char *anchor, const char *text) {
    fprintf(p->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    page_text(p->out, text);
    fputs("</text>\n", p->out);
}

static void draw_ticks(const plot *p, bool across) {
    const range r = across ? p->x : p->y;
    const double step = tick_step(r);
    for (int i = 0; i <= MOST_STEPS; i++) {
        const double value = (ceil(r.low / step) + i) * step;
        if (value - r.high > 1e-9 * step) break;
        const range at = {value, value};
        char label[32];
        snprintf(label, sizeof label, "%.8g", value);
        draw_line(p, "grid", across ? at : p->x, across ? p->y : at);
        if (across) draw_label(p, x_of(p, value), BOTTOM + 15, "middle", label);
        else draw_label(p, LEFT - 6, y_of(p, value) + 4, "end", label);
    }
}

plot plot_open(FILE *out, axis x, axis y) {
    const plot p = {out, widened(x.range), widened(y.range)};
    fprintf(out, "<svg class=\"plot\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", WIDTH,
            HEIGHT);
    page_text(out, y.title);
    fputs(" by ", out);
    page_text(out, x.title);
    fputs("\">\n", out);
    if (x.first) {
        draw_label(&p, LEFT, BOTTOM + 15, "start", x.first);
        draw_label(&p, RIGHT, BOTTOM + 15, "end", x.last);
    } else {
        draw_ticks(&p, true);
    }
    draw_ticks(&p, false);
    draw_label(&p, (LEFT + RIGHT) / 2.0, HEIGHT - 6, "middle", x.title);
    fputs("<g transform=\"rotate(-90)\">", out);
    draw_label(&p, -(TOP + BOTTOM) / 2.0, 10, "middle", y.title);
    fputs("</g>\n", out);
    return p;
}

void plot_close(const plot *p) { fputs("</svg>\n", p->out); }

static bool locate(const plot *p, const series *points, int64_t i, double *x, double *y) {
    *x = x_of(p, points->x[i * points->x_stride]);
    *y = y_of(p, points->y[i * points->y_stride]);
    return isfinite(*x) && isfinite(*y);
}

void plot_line(const plot *p, series points) {
    double x = 0.0;
    double y = 0.0;
    fprintf(p->out, "<polyline class=\"s%" PRId64 "\" points=\"", points.colour);
    for (int64_t i = 0; i < points.n; i++)
        if (locate(p, &points, i, &x, &y)) fprintf(p->out, "%.1f,%.1f ", x, y);
    fputs("\"/>\n", p->out);
}

void plot_dots(const plot *p, series points) {
    double x = 0.0;
    double y = 0.0;
    fprintf(p->out, "<g class=\"s%" PRId64 "\" fill-opacity=\"%s\">", points.colour,
            points.n > FEW_DOTS ? "0.35" : "1");
    for (int64_t i = 0; i < points.n; i++)
        if (locate(p, &points, i, &x, &y))
            fprintf(p->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"/>", x, y);
    fputs("</g>\n", p->out);
}

void plot_guide(const plot *p, double left, double right) {
    draw_line(p, "guide", p->x, (range){left, right});
}

void plot_column(const plot *p, range x, double height) {
    fprintf(p->out, "<rect class=\"s0\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n",
            x_of(p, x.low), y_of(p, height), 0.9 * (x_of(p, x.high) - x_of(p, x.low)),
            y_of(p, 0.0) - y_of(p, height));
}

void plot_legend(FILE *out, const char *const *names, int64_t n) {
    fputs("<div class=\"legend\">", out);
    for (int64_t i = 0; i < n; i++) {
        fprintf(out, "<span><b class=\"s%" PRId64 "\">&#9632;</b> ", i);
        page_text(out, names[i]);
        fputs("</span>", out);
    }
    fputs("</div>\n", out);
}
