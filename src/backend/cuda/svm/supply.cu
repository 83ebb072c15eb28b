/* Choosing and preparing the supplies of kernel values. */
#include "backend/cuda/svm/supply.cuh"

/* All products of so few rows take about as long as one problem's launches would. */
enum { FEW_ROWS = 16384, MIN_PANEL_TARGETS = 32 };
static const int64_t PANEL_BYTES = INT64_C(1) << 29;

static bool share_rows(const hr_svm_source &a, const hr_svm_source &b) {
    const auto product = [](hr_kernel_kind kind) {
        return hr_kernel_is_chi2(kind) ? HR_CHI2 : kind == HR_PRECOMPUTED ? kind : HR_LINEAR;
    };
    return a.matrix == b.matrix && a.shift == b.shift && a.sparse == b.sparse &&
           product(a.kernel.kind) == product(b.kernel.kind);
}

/* Keeping all products pays when problems share them, as pairs of classes and folds do. */
static bool keeping_pays(const hr_dual_batch *batch, const hr_svm_source &source) {
    const double n_rows = (double)source.matrix->n_rows;
    double n_wanted = 0.0;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const hr_dual_problem &problem = batch->problems[p];
        if (share_rows(batch->sources[problem.source], source))
            n_wanted += (double)problem.n * (double)problem.n;
    }
    return n_rows <= FEW_ROWS || n_wanted > 1.5 * n_rows * n_rows;
}

static hr_status make_resident(hr_job *job, hr_supply *supply, int64_t real_bytes) {
    const hr_rows &rows = supply->rows;
    supply->kind = HR_RESIDENT;
    supply->pitch = rows.n_rows;
    HR_CHECK(hr_job_alloc_bytes(job, rows.n_rows * supply->pitch * real_bytes, &supply->products));
    for (int64_t first = 0; first < rows.n_rows; first += HR_PANEL_SOURCES) {
        const hr_panel panel = {hr_list_range(first, hr_min(HR_PANEL_SOURCES, rows.n_rows - first)),
                                hr_list_range(0, rows.n_rows),
                                (char *)supply->products + first * supply->pitch * real_bytes,
                                supply->pitch};
        HR_CHECK(hr_panel_compute(job, rows, rows, supply->spread, panel));
        HR_CHECK(hr_job_pace(job));
    }
    return HR_OK;
}

/* `n_shares` supplies, this one included, and the waves have yet to share the memory. */
static hr_status prepare(hr_job *job, const hr_dual_batch *batch, const hr_svm_source &source,
                         int64_t n_shares, hr_supply *supply) {
    *supply = {};
    HR_CHECK(hr_rows_of_source(job, &source, &supply->rows));
    const hr_rows &rows = supply->rows;
    if (rows.n_rows == 0 || hr_rows_are_fused(rows)) return HR_OK;
    if (rows.precomputed) {
        *supply = {HR_RESIDENT, rows, {}, rows.plain, rows.pitch};
        return HR_OK;
    }

    const int64_t real_bytes = hr_real_bytes(rows.wide);
    int64_t budget = 0;
    HR_CHECK(hr_job_bytes_left(job, &budget));
    budget = budget / (n_shares + 1);
    HR_CHECK(hr_spread_new(job, source.sparse, budget / 4, &supply->spread));
    if (hr_product((int64_t)rows.n_rows * rows.n_rows, real_bytes) <= budget &&
        keeping_pays(batch, source))
        return make_resident(job, supply, real_bytes);

    const int64_t target_bytes = HR_PANEL_SOURCES * real_bytes;
    const int64_t n_fitting = hr_min(budget / 2, PANEL_BYTES) / target_bytes;
    supply->kind = HR_PANELS;
    supply->pitch =
        hr_round_up(hr_max(1, hr_min(n_fitting, 2 * (int64_t)rows.n_rows)), MIN_PANEL_TARGETS);
    return hr_job_alloc_bytes(job, supply->pitch * target_bytes, &supply->products);
}

hr_status hr_supplies_new(hr_job *job, const hr_dual_batch *batch, hr_supply *supplies) {
    for (int64_t s = 0; s < batch->n_sources; s++) {
        int64_t same = 0;
        while (!share_rows(batch->sources[same], batch->sources[s])) same++;
        if (same < s) supplies[s] = supplies[same];
        else HR_CHECK(prepare(job, batch, batch->sources[s], batch->n_sources - s, &supplies[s]));
    }
    return HR_OK;
}
