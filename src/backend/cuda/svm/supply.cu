/* Choosing and preparing the supplies of kernel values. */
#include "backend/cuda/svm/supply.cuh"

#include "backend/cuda/transfer.cuh"

/* All products of so few rows take about as long as one problem's launches would. */
enum { FEW_ROWS = 16384, MIN_PANEL_TARGETS = 32, WIDE_POINTS = 256 };
static const int64_t PANEL_BYTES = INT64_C(1) << 29;

static bool share_rows(const hr_svm_source &a, const hr_svm_source &b) {
    const auto product = [](hr_kernel_kind kind) {
        return hr_kernel_is_chi2(kind) ? HR_CHI2 : kind == HR_PRECOMPUTED ? kind : HR_LINEAR;
    };
    return a.matrix == b.matrix && a.shift == b.shift && a.sparse == b.sparse &&
           product(a.kernel.kind) == product(b.kernel.kind);
}

/* Keeping all products pays when problems share them, as pairs of classes and folds do. Fused rows
 * must be wide as well, since a narrow one is multiplied sooner than a product is fetched. */
static bool keeping_pays(const hr_dual_batch *batch, const hr_svm_source &source,
                         const hr_rows &rows) {
    const double n_products = (double)rows.n_rows * (double)rows.n_rows;
    double n_wanted = 0.0;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const hr_dual_problem &problem = batch->problems[p];
        if (share_rows(batch->sources[problem.source], source))
            n_wanted += (double)problem.n * (double)problem.n;
    }
    if (batch->shelf) n_wanted *= batch->shelf->n_batches;
    if (!hr_rows_are_fused(rows)) return rows.n_rows <= FEW_ROWS || n_wanted > 1.5 * n_products;
    return batch->shelf && hr_points_cost(rows.points) >= WIDE_POINTS && n_wanted > 4 * n_products;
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
    const bool fused = hr_rows_are_fused(rows);
    const bool keeps = keeping_pays(batch, source, rows);
    if (rows.n_rows == 0 || (fused && !keeps)) return HR_OK;
    if (rows.precomputed) {
        *supply = {HR_RESIDENT, rows, {}, rows.plain, rows.pitch};
        return HR_OK;
    }

    const int64_t real_bytes = hr_real_bytes(rows.wide);
    int64_t budget = 0;
    HR_CHECK(hr_job_bytes_left(job, &budget));
    budget = budget / (n_shares + 1);
    HR_CHECK(hr_spread_new(job, source.sparse, budget / 4, &supply->spread));
    if (keeps && hr_product((int64_t)rows.n_rows * rows.n_rows, real_bytes) <= budget)
        return make_resident(job, supply, real_bytes);
    if (fused) return HR_OK;

    const int64_t target_bytes = HR_PANEL_SOURCES * real_bytes;
    const int64_t n_fitting = hr_min(budget / 2, PANEL_BYTES) / target_bytes;
    supply->kind = HR_PANELS;
    supply->pitch =
        hr_round_up(hr_max(1, hr_min(n_fitting, 2 * (int64_t)rows.n_rows)), MIN_PANEL_TARGETS);
    return hr_job_alloc_bytes(job, supply->pitch * target_bytes, &supply->products);
}

static void clear_shelf(const hr_worker *worker, void *contents) {
    const hr_shelved *shelved = (hr_shelved *)contents;
    /* The end of a job frees its memory, even where it could not begin. */
    hr_job job;
    const hr_status status = hr_job_begin(worker, &job);
    job.top = shelved->top;
    hr_job_end(&job, status);
    job.host->free(job.ctx, contents);
}

static hr_status shelve(hr_job *job, const hr_supply &supply, hr_shelf *shelf) {
    HR_CHECK(job->host->alloc(job->ctx, 1, sizeof(hr_shelved), false, &shelf->contents));
    *(hr_shelved *)shelf->contents = {supply, job->top, job->bytes_held};
    shelf->clear = clear_shelf;
    job->top = nullptr;
    return HR_OK;
}

const hr_supply &hr_supply_from_shelf(hr_job *job, const hr_shelf *shelf) {
    const hr_shelved *shelved = (hr_shelved *)shelf->contents;
    job->bytes_held += shelved->n_bytes;
    return shelved->supply;
}

hr_status hr_supplies_new(hr_job *job, const hr_dual_batch *batch, hr_supply *supplies) {
    const bool from_shelf = batch->shelf && batch->shelf->contents;
    for (int64_t s = 0; s < batch->n_sources; s++) {
        int64_t same = 0;
        while (!share_rows(batch->sources[same], batch->sources[s])) same++;
        const int64_t n_shares = batch->shelf ? 1 : batch->n_sources - s;
        if (same < s) supplies[s] = supplies[same];
        else if (from_shelf) supplies[s] = hr_supply_from_shelf(job, batch->shelf);
        else HR_CHECK(prepare(job, batch, batch->sources[s], n_shares, &supplies[s]));
    }
    if (from_shelf) return HR_OK;
    const hr_rows &rows = supplies->rows;
    if (batch->norms) HR_CHECK(hr_download(job, batch->norms, (float *)rows.norms, rows.n_rows));
    return batch->shelf ? shelve(job, *supplies, batch->shelf) : HR_OK;
}
