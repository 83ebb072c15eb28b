/* The table of learners, and of the other groups of options. */
#include "model/learners.h"

#include <string.h>

#include "boost/boost.h"
#include "core/context.h"
#include "forest/forest.h"
#include "io/reader_options.h"
#include "linear/linear.h"
#include "model/explain_options.h"
#include "model/search_options.h"
#include "svm/svm.h"

static const hr_learner *const learners[] = {&hr_svm_learner, &hr_linear_learner,
                                             &hr_forest_learner, &hr_boost_learner};
enum { N_LEARNERS = sizeof learners / sizeof(const hr_learner *) };

const char *hr_learner_name(int64_t index) {
    return index >= 0 && index < N_LEARNERS ? learners[index]->options->group : NULL;
}

hr_status hr_learner_of(hr_context *ctx, const hr_options *options, const hr_learner **learner) {
    for (int64_t i = 0; i < N_LEARNERS; i++) {
        *learner = learners[i];
        if (options->table == learners[i]->options) return HR_OK;
    }
    return hr_fail(ctx, HR_ERR_ARGUMENT, "the options are of the group '%s', which is no learner",
                   options->table->group);
}

static const hr_option_table *find_group(const char *group) {
    if (strcmp(group, hr_context_options.group) == 0) return &hr_context_options;
    if (strcmp(group, hr_reader_options.group) == 0) return &hr_reader_options;
    if (strcmp(group, hr_search_options.group) == 0) return &hr_search_options;
    if (strcmp(group, hr_explain_options.group) == 0) return &hr_explain_options;
    for (int64_t i = 0; i < N_LEARNERS; i++)
        if (strcmp(group, hr_learner_name(i)) == 0) return learners[i]->options;
    return NULL;
}

const hr_option_info *hr_option_describe(const char *group, int64_t index) {
    const hr_option_table *table = group ? find_group(group) : NULL;
    return table && index >= 0 && index < table->n_rows ? &table->rows[index].info : NULL;
}

hr_status hr_options_new(hr_context *ctx, const char *group, hr_options **options) {
    HR_REQUIRE(ctx, group && options);
    const hr_option_table *table = find_group(group);
    if (table && table != &hr_context_options) return hr_options_from_table(ctx, table, options);
    hr_explain(ctx, "unknown learner '%s'; the learners are", group);
    for (int64_t i = 0; i < N_LEARNERS; i++)
        hr_explain(ctx, "%s%s %s", hr_context_message(ctx), i ? "," : "", hr_learner_name(i));
    return HR_ERR_OPTION;
}
