/* Taking over the trees of an earlier forest. */
#include "forest/warm_start.h"

#include "core/context.h"
#include "data/earlier.h"
#include "forest/forest.h"
#include "tree/ensemble.h"

hr_status hr_forest_start_from(hr_context *ctx, const hr_model *model, int64_t n_wanted,
                               const hr_arrays *arrays, hr_ensemble *trees) {
    HR_CHECK(hr_earlier_check(ctx, model, hr_forest_options.group, "forest", arrays));
    HR_CHECK(hr_ensemble_open(ctx, hr_model_arrays(model), trees));
    if (n_wanted < trees->n_trees)
        return hr_fail(ctx, HR_ERR_OPTION,
                       "n_estimators is %" PRId64
                       ", but the forest of warm_start already has %" PRId64 " trees",
                       n_wanted, trees->n_trees);
    if (n_wanted == trees->n_trees)
        hr_warn(ctx, HR_WARN_DATA,
                "the forest of warm_start already has %" PRId64
                " trees, so none is added; raise n_estimators",
                n_wanted);
    return HR_OK;
}
