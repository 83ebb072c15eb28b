/* Takes the support vectors past a panel of queries. Each lane has its own sums, in the order of
 * the vectors, so a row's result does not depend on its block. */
#include "backend/cpu/svm/stream.h"

#include <string.h>

enum { STRETCH = 8 * HR_STRIP_ROWS }; /* Vectors whose values stay in the first-level cache. */

void hr_stream_shape(hr_vector_stream *stream, int64_t block) {
    const hr_machine_layout *layout = stream->layout;
    hr_rows queries = {.n_cols = stream->machine->vectors.matrix->n_cols, .form = layout->form};
    if (layout->form == HR_FORM_SPARSE) {
        queries = hr_rows_over(stream->query->sparse, false);
        queries.n_entries = hr_count_entries(queries.sparse);
    }
    stream->shape = hr_panel_shape_of(layout->isa, &queries, block);
    stream->most_rows = hr_form_is_copied(layout->form)
                            ? hr_min(HR_MAX_PANEL_WIDTH, hr_round_up(block, layout->isa->n_lanes))
                            : stream->shape.width;
}

static int64_t sums_stride(const hr_vector_stream *stream) {
    return hr_round_up(stream->most_rows, HR_MAX_LANES);
}

void hr_stream_carve(const hr_vector_stream *stream, hr_stream_desk *desk, hr_arena *arena,
                     int64_t block) {
    const hr_svm_machine *machine = stream->machine;
    const hr_row_form form = stream->layout->form;
    const hr_panel_shape shape = stream->shape;
    hr_panels_carve(&desk->room, arena, stream->most_rows, shape.n_cols, shape.n_mapped);
    if (hr_form_is_copied(form))
        hr_row_window_carve(&desk->window, arena, block, &machine->vectors, form);
    else HR_CARVE(arena, desk->lines, hr_product(block, machine->vectors.matrix->n_cols));
    HR_CARVE(arena, desk->sums, (machine->n_classes - 1) * sums_stride(stream));
    if (arena->memory && form == HR_FORM_COMPACT) hr_panels_clear(&desk->room);
}

/* Adds vectors [first, first + n) to the desk's sums. */
static void add_stretch(const hr_vector_stream *stream, const hr_stream_desk *desk,
                        const hr_rows *vectors, const hr_panels *queries, int64_t first,
                        int64_t n) {
    const hr_svm_machine *machine = stream->machine;
    const hr_tile_routines *routines = stream->layout->isa->tile;
    int32_t ids[STRETCH];
    for (int64_t v = 0; v < n; v++) ids[v] = (int32_t)(first + v);
    _Alignas(HR_ARENA_ALIGNMENT) hr_real tile[STRETCH * HR_MAX_PANEL_WIDTH];
    routines->values(machine->vectors.kernel, (hr_row_list){vectors, ids, n}, queries, tile,
                     queries->n);
    for (int64_t set = 0; set < machine->n_classes - 1; set++) {
        /* With many classes, a vector takes no part in most of its pairs. */
        const double *coef = machine->coef + set * vectors->n_rows + first;
        const hr_real *lines[STRETCH];
        double weights[STRETCH];
        int64_t n_lines = 0;
        for (int64_t v = 0; v < n; v++) {
            lines[n_lines] = tile + v * queries->n;
            weights[n_lines] = coef[v];
            n_lines += coef[v] != 0.0;
        }
        routines->add_lines(lines, weights, n_lines, queries->n,
                            desk->sums + set * sums_stride(stream));
    }
}

static void sum_classes(hr_member *self, const hr_vector_stream *stream, const hr_stream_desk *desk,
                        const hr_rows *vectors, const hr_panels *queries, int64_t n_queries,
                        double *ballots) {
    const hr_svm_machine *machine = stream->machine;
    const int64_t n_sets = machine->n_classes - 1;
    const int64_t stride = sums_stride(stream);
    for (int64_t c = 0; c < machine->n_classes; c++) {
        memset(desk->sums, 0, n_sets * stride * sizeof *desk->sums);
        const int64_t end = machine->class_starts[c + 1];
        for (int64_t v = machine->class_starts[c]; v < end && !hr_team_stopped(self); v += STRETCH)
            add_stretch(stream, desk, vectors, queries, v, hr_min(STRETCH, end - v));
        for (int64_t i = 0; i < n_queries; i++) {
            double *ballot = ballots + (i * machine->n_classes + c) * n_sets;
            for (int64_t set = 0; set < n_sets; set++) ballot[set] = desk->sums[set * stride + i];
        }
    }
}

/* The two operands of a block. */
typedef struct operands {
    hr_rows vectors, queries;
} operands;

static bool read_sparse(const hr_vector_stream *stream, int64_t first, int64_t n, operands *both) {
    const hr_svm_source *source = &stream->machine->vectors;
    const bool chi2 = hr_kernel_is_chi2(source->kernel.kind);
    both->vectors = hr_rows_over(source->sparse, chi2);
    both->vectors.norms = stream->layout->norms;
    both->queries = hr_rows_over(stream->query->sparse, chi2);
    both->queries.norms = stream->norms;
    stream->layout->isa->tile->measure(&both->queries, first, n);
    return hr_add_extra(stream->query, first, n, stream->norms + first);
}

static bool read_table(const hr_vector_stream *stream, const hr_stream_desk *desk, int64_t first,
                       int64_t n, operands *both) {
    const hr_svm_source *source = &stream->machine->vectors;
    const int64_t n_cols = source->matrix->n_cols;
    both->vectors = both->queries = (hr_rows){.n_rows = source->matrix->n_rows,
                                              .form = HR_FORM_TABLE,
                                              .table = {.values = desk->lines,
                                                        .dtype = HR_REAL_DTYPE,
                                                        .row_stride = n_cols,
                                                        .col_stride = 1,
                                                        .columns = stream->machine->columns}};
    for (int64_t i = 0; i < n; i++)
        hr_read_line(stream->query->matrix, first + i, n_cols, source->shift,
                     desk->lines + i * n_cols);
    return hr_all_finite(desk->lines, n * n_cols);
}

static bool read_copied(const hr_vector_stream *stream, hr_stream_desk *desk, int64_t first,
                        int64_t n, operands *both) {
    hr_row_list list;
    const bool finite =
        hr_row_window_read(&desk->window, stream->layout->isa, stream->query->matrix,
                           stream->machine->vectors.shift, first, n, &list);
    *both = (operands){stream->layout->streamed.rows, desk->window.rows};
    return finite && hr_add_extra(stream->query, first, n, both->queries.norms);
}

static bool read_block(const hr_vector_stream *stream, hr_stream_desk *desk, int64_t first,
                       int64_t n, operands *both) {
    switch (stream->layout->form) {
    case HR_FORM_SPARSE: return read_sparse(stream, first, n, both);
    case HR_FORM_TABLE: return read_table(stream, desk, first, n, both);
    default: return read_copied(stream, desk, first, n, both);
    }
}

bool hr_stream_sum(hr_member *self, const hr_vector_stream *stream, hr_stream_desk *desk,
                   int64_t first, int64_t n, double *ballots) {
    const hr_isa *isa = stream->layout->isa;
    const int64_t first_id = stream->layout->form == HR_FORM_SPARSE ? first : 0;
    operands both;
    int32_t ids[HR_MAX_PANEL_WIDTH];
    for (int64_t i = 0; i < n; i++) ids[i] = (int32_t)(first_id + i);
    if (!read_block(stream, desk, first, n, &both)) return false;
    const hr_row_list list = {&both.queries, ids, n};
    const hr_panels panel = hr_panels_in(desk->room, isa, stream->shape, n);
    hr_panels_fill(&panel, list);
    sum_classes(self, stream, desk, &both.vectors, &panel, n, ballots);
    hr_panels_erase(&panel, list);
    return true;
}
