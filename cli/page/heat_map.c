/* A matrix of shaded numbers. */
#include "heat_map.h"

#include <inttypes.h>
#include <math.h>

#include "page.h"

static void draw_cell(FILE *out, const heat_cell *cell) {
    const double shade = isnan(cell->shade) ? 0.0 : cell->shade;
    fprintf(out, "<td class=\"%s%s%s\" style=\"background:rgba(0,84,140,%.2f)\">",
            shade > 0.6 ? "dark" : "light", cell->is_best ? " best" : "",
            cell->is_partial ? " partial" : "", 0.03 + 0.97 * shade);
    page_number(out, cell->value);
    fputs(cell->is_partial ? "*</td>" : "</td>", out);
}

void draw_heat_map(FILE *out, heat_axis down, heat_axis across, const heat_cell *cells) {
    fprintf(out, "<table class=\"heat\">\n<tr><th></th><th colspan=\"%" PRId64 "\">", across.n);
    page_text(out, across.title);
    fputs("</th></tr>\n<tr>", out);
    page_heading(out, down.title);
    for (int64_t column = 0; column < across.n; column++) page_heading(out, across.names[column]);
    for (int64_t row = 0; row < down.n; row++) {
        fputs("</tr>\n<tr>", out);
        page_heading(out, down.names[row]);
        for (int64_t column = 0; column < across.n; column++) draw_cell(out, cells++);
    }
    fputs("</tr>\n</table>\n", out);
}
