/* Training a forest: plan it, have the workers grow it, store it. */
#include <string.h>

#include "core/joint.h"
#include "core/memory.h"
#include "data/take.h"
#include "forest/backend.h"
#include "forest/forest.h"
#include "forest/grow.h"
#include "forest/out_of_bag.h"
#include "forest/parcels.h"
#include "forest/trim.h"
#include "forest/warm_start.h"
#include "tree/ask.h"
#include "tree/checkpoint.h"
#include "tree/ensemble.h"

#define DRAWS_HASH "report/draws_hash"

typedef struct fit {
    const hr_training *training;
    hr_forest_setup setup;
    hr_matrix on_host; /* With values of its own, if the data is on a GPU and the CPU needs it. */
    hr_ensemble trees;
    hr_crew crew;
    hr_growth growth;
    hr_grove grove;
    hr_journal journal;
    bool is_resumed;
} fit;

/* Points the plan at rows in host memory. */
static hr_status bring_to_host(hr_context *ctx, fit *f) {
    const hr_matrix *m = f->setup.plan.matrix;
    if (m->gpu == HR_ON_HOST) return HR_OK;
    HR_CHECK(hr_matrix_to_host(ctx, m, &f->on_host));
    f->setup.plan.matrix = &f->on_host;
    return HR_OK;
}

/* Adds to a lack of memory what `n_trees` like those of the grove would take. */
static hr_status project_memory(hr_context *ctx, const hr_grove *grove, int64_t n_trees,
                                hr_status status) {
    if (status != HR_ERR_MEMORY || grove->n_placed == 0) return status;
    const double per_tree = (double)grove->n_placed_bytes / (double)grove->n_placed;
    const bool is_shared = hr_sharing_of(ctx) != HR_ALONE;
    return hr_fail(ctx, status,
                   "%s; going by the %" PRId64 " grown so far, %" PRId64 " trees need about %.0f "
                   "bytes of host memory in all, since training ends by holding them %s",
                   hr_context_message(ctx), hr_min(grove->n_placed, n_trees), n_trees,
                   (2 + is_shared) * per_tree * (double)n_trees,
                   is_shared ? "up to three times" : "twice");
}

static hr_status resume(hr_context *ctx, fit *f) {
    hr_bytes parcels = {0};
    hr_status status = hr_checkpoint_open(ctx, f->training, true, &f->journal, &parcels);
    if (status == HR_OK) status = hr_parcels_open(ctx, &parcels, &f->grove);
    if (hr_journal_is_open(&f->journal)) f->growth.journal = &f->journal;
    f->is_resumed = parcels.size > 0;
    hr_free(ctx, parcels.data);
    return status == HR_ERR_MODEL ? hr_checkpoint_refuse(ctx, f->training) : status;
}

static hr_status grow(hr_context *ctx, fit *f, int64_t n_trees) {
    const hr_forest_plan *plan = &f->setup.plan;
    const char *cpu_only = hr_forest_cpu_only(plan);
    f->growth = (hr_growth){.plan = plan,
                            .trimming = hr_forest_is_trimmed(&f->setup) ? &f->setup : NULL,
                            .first = f->trees.n_trees,
                            .cost = hr_forest_cost(plan, n_trees)};
    HR_CHECK(cpu_only ? hr_crew_of_cpu(ctx, cpu_only, &f->crew)
                      : hr_crew_choose(ctx, plan->matrix->gpu, f->growth.cost, &f->crew));
    if (n_trees == 0) return HR_OK;
    if (cpu_only) HR_CHECK(bring_to_host(ctx, f));
    HR_CHECK(hr_grove_new(ctx, n_trees, plan->n_classes > 0, &f->grove));
    HR_CHECK(resume(ctx, f));
    const hr_status status = hr_forest_grow(ctx, &f->crew, &f->growth, &f->grove);
    return hr_trees_explain(ctx, f->training->data,
                            project_memory(ctx, &f->grove, n_trees, status));
}

static hr_status store(hr_context *ctx, fit *f, hr_arrays *arrays) {
    const int64_t n_trees = f->growth.n_grown;
    const hr_status status = hr_ensemble_store(ctx, f->grove.trees, n_trees, arrays, &f->trees);
    HR_CHECK(project_memory(ctx, &f->grove, n_trees, status));
    if (!f->is_resumed || hr_ensemble_check(ctx, &f->trees) == HR_OK) return HR_OK;
    return hr_checkpoint_refuse(ctx, f->training);
}

static hr_status report_workers(hr_context *ctx, fit *f, hr_arrays *arrays) {
    char names[HR_MAX_WORKERS * HR_DEVICE_NAME_BYTES];
    int64_t counts[HR_MAX_WORKERS];
    int64_t n = 0;
    int64_t n_bytes = 0;
    for (int i = 0; i < f->crew.n; i++) {
        hr_hand *hand = &f->crew.hands[i];
        hand->standby &= f->growth.per_worker[i] == 0;
        if (hand->standby) continue;
        hr_name_device(names + n_bytes, hand->device);
        n_bytes += (int64_t)strlen(names + n_bytes) + 1;
        counts[n++] = f->growth.per_worker[i];
    }
    hr_crew_report(ctx, &f->crew);
    HR_CHECK(hr_arrays_put(ctx, arrays, "run/workers", HR_U8, HR_VECTOR(n_bytes), names));
    return hr_arrays_put(ctx, arrays, "run/trees_per_worker", HR_I64, HR_VECTOR(n), counts);
}

/* Whether the trees of a model drew their rows as the hash says. */
static bool drew_alike(const hr_model *model, int64_t hash) {
    const hr_array *stored = hr_arrays_find(hr_model_arrays(model), DRAWS_HASH);
    return stored && stored->dtype == HR_I64 && stored->n_values == 1 &&
           *(const int64_t *)stored->values == hash;
}

/* A tree's rows are found by drawing them again, which a warm start can make impossible. */
static hr_status report_out_of_bag(hr_context *ctx, fit *f, hr_arrays *arrays) {
    const hr_option_value *values = f->training->options->values;
    const hr_model *earlier = values[HR_FOREST_WARM_START].model;
    const int64_t hash = hr_forest_draws_hash(&f->setup.plan);
    const bool alike = !earlier || drew_alike(earlier, hash);
    if (alike) HR_CHECK(hr_arrays_put(ctx, arrays, DRAWS_HASH, HR_I64, HR_SCALAR, &hash));
    if (values[HR_FOREST_OOB_SCORE].number == 0.0) return HR_OK;
    if (!alike)
        hr_warn(ctx, HR_WARN_DATA,
                "the forest of warm_start drew its rows with another seed, number or weights, so "
                "the out-of-bag (OOB) score is that of the new trees alone");
    HR_CHECK(bring_to_host(ctx, f));
    return hr_forest_out_of_bag(ctx, f->training, &f->setup.plan, &f->trees,
                                alike ? 0 : f->growth.first, arrays);
}

static hr_status report(hr_context *ctx, fit *f, int64_t n_wanted, hr_arrays *arrays) {
    const bool whole = f->trees.n_trees == n_wanted;
    if (!whole)
        hr_warn(ctx, HR_WARN_CONVERGENCE,
                "time_limit was reached with %" PRId64 " of %" PRId64 " trees grown",
                f->trees.n_trees, n_wanted);
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "report/stop_reason",
                                whole ? "n_estimators" : "time_limit"));
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/max_features", HR_I64, HR_SCALAR,
                           &f->setup.plan.max_features));
    HR_CHECK(report_workers(ctx, f, arrays));
    return report_out_of_bag(ctx, f, arrays);
}

hr_status hr_forest_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays) {
    const hr_model *earlier = training->options->values[HR_FOREST_WARM_START].model;
    const int64_t n_wanted = (int64_t)training->options->values[HR_FOREST_N_ESTIMATORS].number;
    hr_status status = HR_OK;
    fit f = {.training = training};
    HR_TRY(hr_forest_set_up(ctx, training, &f.setup));
    f.trees = hr_forest_shape(&f.setup.plan);
    if (earlier) HR_TRY(hr_forest_start_from(ctx, earlier, n_wanted, arrays, &f.trees));
    HR_TRY(grow(ctx, &f, n_wanted - f.trees.n_trees));
    HR_TRY(store(ctx, &f, arrays));
    hr_grove_clear(ctx, &f.grove);
    status = report(ctx, &f, n_wanted, arrays);
done:
    status = hr_journal_close(ctx, &f.journal, status);
    hr_grove_clear(ctx, &f.grove);
    hr_free(ctx, (void *)f.on_host.values);
    hr_forest_setup_clear(ctx, &f.setup);
    return status;
}
