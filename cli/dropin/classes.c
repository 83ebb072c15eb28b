/* Classes as the originals see them. */
#include "classes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tool.h"

int64_t classes_index(const classes *c, double label) {
    for (int64_t i = 0; i < c->n; i++)
        if (c->labels[i] == label) return i;
    return -1;
}

static void swap_two(classes *c, int64_t n_rows) {
    c->labels[0] = 1;
    c->labels[1] = -1;
    c->sizes[0] = c->sizes[1];
    c->sizes[1] = n_rows - c->sizes[0];
    for (int64_t row = 0; row < n_rows; row++) c->of_row[row] ^= 1;
}

classes classes_find(const rows *r, bool plus_first) {
    classes c = {.labels = need(calloc(r->n_rows, sizeof *c.labels)),
                 .sizes = need(calloc(r->n_rows, sizeof *c.sizes)),
                 .of_row = need(calloc(r->n_rows, sizeof *c.of_row))};
    for (int64_t row = 0; row < r->n_rows; row++) {
        stop_if_signalled();
        const double label = trunc(r->labels[row]);
        if (label < INT32_MIN || label > INT32_MAX)
            quit("ERROR: the class label at line %" PRId64 " does not fit in 32 bits", row + 1);
        int64_t i = classes_index(&c, label);
        if (i < 0) c.labels[i = c.n++] = (int32_t)label;
        c.sizes[i]++;
        c.of_row[row] = (int32_t)i;
    }
    if (plus_first && c.n == 2 && c.labels[0] == -1 && c.labels[1] == 1) swap_two(&c, r->n_rows);
    return c;
}
