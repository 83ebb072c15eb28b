/* Reading monotonic_cst and interaction_cst into the plan's features. */
#include <ctype.h>
#include <stdlib.h>

#include "boost/boost.h"
#include "boost/setup.h"
#include "core/context.h"
#include "core/memory.h"
#include "tree/monotone.h"

static hr_status set_directions(hr_context *ctx, hr_boost_setup *setup) {
    int8_t *directions = NULL;
    const hr_status status =
        hr_monotone_read(ctx, setup->training, &setup->values[HR_BOOST_MONOTONIC_CST], &directions);
    setup->plan.is_monotone = status == HR_OK && directions;
    for (int32_t f = 0; setup->plan.is_monotone && f < setup->plan.n_features; f++)
        setup->features[f].direction = directions[setup->features[f].column];
    hr_free(ctx, directions);
    return status;
}

static void join(hr_boost_setup *setup, int64_t column, int64_t group) {
    const hr_boost_plan *plan = &setup->plan;
    for (int64_t f = hr_feature_from(plan, column);
         f < plan->n_features && plan->features[f].column == column; f++)
        setup->groups[f * plan->n_group_words + group / 64] |= UINT64_C(1) << (group % 64);
}

static int64_t count_own_columns(const hr_boost_setup *setup) {
    return setup->plan.matrices[0]->n_cols - setup->training->n_derived;
}

static void join_with_parts(hr_boost_setup *setup, int64_t column, int64_t group) {
    join(setup, column, group);
    for (int64_t part = count_own_columns(setup); part < setup->plan.matrices[0]->n_cols; part++)
        if (setup->training->sources[part] == column) join(setup, part, group);
}

static hr_status set_groups(hr_context *ctx, hr_boost_setup *setup, const char *text) {
    hr_boost_plan *plan = &setup->plan;
    const int64_t n_cols = count_own_columns(setup);
    const int64_t n_derived = setup->training->n_derived;
    int64_t n_groups = n_derived + 1;
    for (const char *at = text; *at; at++) n_groups += *at == ';';
    plan->n_group_words = (int32_t)hr_ceil_div(n_groups, 64);
    HR_CHECK(HR_ALLOC_ZERO(ctx, &setup->groups, (int64_t)plan->n_features * plan->n_group_words));
    plan->groups = setup->groups;

    /* A date and its calendar parts are one column, so they share a group even if none lists it. */
    int64_t group = 0;
    for (; group < n_derived; group++)
        join_with_parts(setup, setup->training->sources[n_cols + group], group);
    for (const char *at = text;; group += *at++ == ';') {
        char *end = NULL;
        const int64_t column = strtoll(at, &end, 10);
        const bool has_digits = end > at;
        for (at = end; isspace((unsigned char)*at);) at++;
        if (!has_digits || (*at && *at != ',' && *at != ';'))
            return hr_fail(ctx, HR_ERR_OPTION,
                           "interaction_cst must be groups of column numbers, such as 0,1;2,3, not "
                           "'%s'",
                           text);
        if (column < 0 || column >= n_cols)
            return hr_fail(ctx, HR_ERR_OPTION,
                           "interaction_cst has column %" PRId64
                           ", but they run from 0 to %" PRId64,
                           column, n_cols - 1);
        join_with_parts(setup, column, group);
        if (!*at) return HR_OK;
    }
}

/* The trees that a warm start keeps obey only the constraints that they were grown under. */
static hr_status check_earlier(hr_context *ctx, const hr_boost_setup *setup, int option) {
    const hr_model *earlier = setup->values[HR_BOOST_WARM_START].model;
    if (!earlier) return HR_OK;
    const char *before = hr_model_options(earlier)->values[option].text;
    if (strcmp(before, setup->values[option].text) == 0) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION,
                   "%s differs from that of the booster of warm_start, whose trees may break it; "
                   "fit afresh, or keep '%s'",
                   hr_boost_options.rows[option].info.name, before);
}

hr_status hr_boost_constrain(hr_context *ctx, hr_boost_setup *setup) {
    const char *groups = setup->values[HR_BOOST_INTERACTION_CST].text;
    HR_CHECK(set_directions(ctx, setup));
    if (setup->plan.is_monotone) HR_CHECK(check_earlier(ctx, setup, HR_BOOST_MONOTONIC_CST));
    if (strcmp(groups, "none") == 0) return HR_OK;
    HR_CHECK(set_groups(ctx, setup, groups));
    return check_earlier(ctx, setup, HR_BOOST_INTERACTION_CST);
}
