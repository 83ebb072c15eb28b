/* Lays a model out for prediction, once. */
#include "backend/cpu/svm/layout.h"

#include "backend/cpu/svm/panels.h"
#include "backend/cpu/svm/rows.h"
#include "backend/cpu/team.h"
#include "core/memory.h"

static const double SECONDS_PER_VALUE = 2e-9;

enum { LEAST_STREAMED_SETS = 8, MOST_COLUMNS_PER_SET = 8 };

typedef struct packing {
    const hr_svm_machine *machine;
    hr_machine_layout *layout;
    char *windows; /* For each thread, the memory of one. */
    int64_t window_bytes;
} packing;

typedef struct class_packing {
    const packing *all;
    int64_t class;
} class_packing;

static int64_t class_size(const hr_svm_machine *machine, int64_t class) {
    return machine->class_starts[class + 1] - machine->class_starts[class];
}

/* With many classes a vector takes no part in most of its pairs, which only a stream can skip. */
static bool is_packed(const hr_svm_machine *machine, hr_row_form form) {
    const int64_t n_sets = machine->n_classes - 1;
    const hr_matrix *vectors = machine->vectors.matrix;
    if (!hr_form_is_copied(form)) return false;
    if (n_sets < LEAST_STREAMED_SETS || vectors->n_cols > MOST_COLUMNS_PER_SET * n_sets)
        return true;
    int64_t n_zeros = 0;
    for (int64_t i = 0; i < n_sets * vectors->n_rows; i++) n_zeros += machine->coef[i] == 0.0;
    return 2 * n_zeros < n_sets * vectors->n_rows;
}

static hr_arena carve_layout(const hr_svm_machine *machine, hr_machine_layout header, bool packs,
                             void *memory) {
    hr_arena arena = {memory, 0};
    hr_machine_layout *layout = NULL;
    HR_CARVE(&arena, layout, 1);
    if (machine->vectors.sparse) HR_CARVE(&arena, header.norms, machine->vectors.sparse->n_rows);
    if (packs) HR_CARVE(&arena, header.classes, machine->n_classes);
    else if (hr_form_is_copied(header.form))
        hr_row_window_carve(&header.streamed, &arena, machine->vectors.matrix->n_rows,
                            &machine->vectors, header.form);
    for (int64_t c = 0; packs && c < machine->n_classes; c++) {
        const int64_t n = hr_round_up(class_size(machine, c), header.isa->n_lanes);
        hr_class_layout class = {.vectors = {.n = n,
                                             .n_cols = machine->vectors.matrix->n_cols,
                                             .width = hr_panel_width(header.isa, header.form)}};
        HR_CARVE(&arena, class.vectors.values, hr_product(n, class.vectors.n_cols));
        HR_CARVE(&arena, class.vectors.norms, n);
        HR_CARVE(&arena, class.coef, hr_product(n, machine->n_classes - 1));
        if (memory) header.classes[c] = class;
    }
    if (memory) *layout = header;
    return arena;
}

static hr_arena carve_window(const packing *job, hr_row_window *window, void *memory) {
    const hr_machine_layout *layout = job->layout;
    const hr_matrix *vectors = job->machine->vectors.matrix;
    const int64_t capacity = hr_min(vectors->n_rows, hr_panel_width(layout->isa, layout->form));
    hr_arena arena = {memory, 0};
    hr_row_window_carve(window, &arena, capacity, &job->machine->vectors, layout->form);
    return arena;
}

static void pack_panel(hr_member *self, void *untyped, int64_t index) {
    const class_packing *job = untyped;
    const hr_svm_machine *machine = job->all->machine;
    const hr_machine_layout *layout = job->all->layout;
    const hr_panels *vectors = &layout->classes[job->class].vectors;
    const int64_t first = index * vectors->width;
    const hr_panels panel = hr_panels_part(vectors, first, vectors->width);
    hr_row_window window;
    carve_window(job->all, &window,
                 job->all->windows + hr_member_index(self) * job->all->window_bytes);
    hr_row_list list;
    if (!hr_row_window_read(&window, layout->isa, machine->vectors.matrix, machine->vectors.shift,
                            machine->class_starts[job->class] + first,
                            hr_min(panel.n, class_size(machine, job->class) - first), &list))
        hr_team_fail(self, HR_ERR_NUMERIC);
    if (layout->form == HR_FORM_COMPACT) hr_panels_clear(&panel);
    hr_panels_fill(&panel, list);
}

static void pack_class(hr_member *self, void *untyped, int64_t c) {
    const packing *job = untyped;
    const hr_svm_machine *machine = job->machine;
    const hr_class_layout *class = &job->layout->classes[c];
    const int64_t n = class_size(machine, c);
    for (int64_t set = 0; set < machine->n_classes - 1; set++) {
        const int64_t first = set * machine->vectors.matrix->n_rows + machine->class_starts[c];
        for (int64_t v = 0; v < class->vectors.n; v++)
            class->coef[set * class->vectors.n + v] = v < n ? machine->coef[first + v] : 0.0;
    }
    hr_team_share(self, hr_ceil_div(n, class->vectors.width), pack_panel, &(class_packing){job, c});
}

static hr_status pack(hr_context *ctx, const hr_svm_machine *machine, hr_machine_layout *layout) {
    const hr_matrix *vectors = machine->vectors.matrix;
    packing job = {.machine = machine, .layout = layout};
    hr_row_window window;
    job.window_bytes = carve_window(&job, &window, NULL).n_bytes;
    const double n_values = (double)vectors->n_rows * (double)vectors->n_cols;
    int n_threads = hr_team_size(ctx, n_values * SECONDS_PER_VALUE);
    if (n_threads > 1) {
        const int64_t n_fit = hr_team_memory(ctx, n_threads) / job.window_bytes;
        n_threads = (int)hr_max(1, hr_min(n_threads, n_fit));
    }
    HR_CHECK(HR_ALLOC(ctx, &job.windows, hr_product(n_threads, job.window_bytes)));
    const hr_plan plan = {"predicting", n_threads, n_threads, machine->n_classes, pack_class, &job};
    const hr_status status = hr_team_run(ctx, &plan);
    hr_free(ctx, job.windows);
    return status;
}

static void copy_vectors(hr_member *self, void *untyped, int64_t index) {
    (void)index;
    const packing *job = untyped;
    const hr_svm_source *source = &job->machine->vectors;
    hr_row_list list;
    if (!hr_row_window_read(&job->layout->streamed, job->layout->isa, source->matrix, source->shift,
                            0, source->matrix->n_rows, &list))
        hr_team_fail(self, HR_ERR_NUMERIC);
}

static hr_status fill(hr_context *ctx, const hr_svm_machine *machine, hr_machine_layout *layout) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): hr_alloc never succeeds with NULL. */
    if (layout->classes) return pack(ctx, machine, layout);
    if (hr_form_is_copied(layout->form))
        return hr_team_run(ctx, &(hr_plan){"predicting", 1, 1, 1, copy_vectors,
                                           &(packing){.machine = machine, .layout = layout}});
    if (layout->form == HR_FORM_TABLE) return HR_OK;
    const hr_svm_source *source = &machine->vectors;
    hr_rows rows = hr_rows_over(source->sparse, hr_kernel_is_chi2(source->kernel.kind));
    rows.norms = layout->norms;
    return hr_rows_measure(ctx, layout->isa, "predicting", &rows);
}

hr_status hr_machine_layout_get(hr_context *ctx, const hr_isa *isa, const hr_svm_machine *machine,
                                const hr_machine_layout **layout, void **owned) {
    *owned = NULL;
    *layout = __atomic_load_n(machine->cpu_layout, __ATOMIC_ACQUIRE);
    /* A model's layout may follow an option, so the same vectors can come in another form. */
    if (*layout && (*layout)->isa == isa &&
        ((*layout)->form == HR_FORM_SPARSE) == (machine->vectors.sparse != NULL))
        return HR_OK;

    hr_machine_layout header = {.isa = isa};
    HR_CHECK(hr_rows_choose_form(ctx, &machine->vectors, &header.form));
    const bool packs = is_packed(machine, header.form);
    HR_CHECK(
        hr_alloc(ctx, carve_layout(machine, header, packs, NULL).n_bytes, 1, false, (void *)owned));
    carve_layout(machine, header, packs, *owned);
    *layout = *owned;
    HR_CHECK(fill(ctx, machine, *owned));
    void *none = NULL;
    if (__atomic_compare_exchange_n(machine->cpu_layout, &none, *owned, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED))
        *owned = NULL;
    return HR_OK;
}
