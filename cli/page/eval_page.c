/* The page of `eval`. */
#include "class_figures.h"
#include "page.h"
#include "pages.h"
#include "residual_figures.h"

void write_eval_page(const session *s, json_object *report, const hr_arrays *scores,
                     const hr_arrays *curves) {
    output page = page_open(s, "eval", report);
    if (hr_arrays_find(scores, "support")) draw_class_figures(page.stream, scores, curves);
    if (hr_arrays_find(curves, "points")) draw_residual_figures(page.stream, curves);
    page_close(s, &page);
}
