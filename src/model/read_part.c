/* Reading as much of a file as a learner needs on this rank. */
#include <string.h>

#include "core/joint.h"
#include "io/part.h"
#include "io/reader.h"
#include "io/reader_options.h"
#include "model/accord.h"
#include "model/learners.h"

static hr_status read_for(hr_context *ctx, const char *path, const hr_options *options,
                          const hr_options *learner_options, hr_data **data) {
    const hr_learner *learner = NULL;
    HR_CHECK(hr_learner_of(ctx, learner_options, &learner));
    const hr_purpose purpose = learner->purpose(learner_options);
    const hr_task_kind task =
        purpose.open && purpose.earlier ? hr_model_task(purpose.earlier) : purpose.task;
    if (learner->shares_rows) return hr_read_part(ctx, path, options, task == HR_TASK_RANK, data);
    if (strstr(path, HR_RANK_MARK)) return hr_refuse_part(ctx, learner->options->group);
    hr_share(ctx, HR_ALONE);
    return hr_read_whole(ctx, path, options, NULL, data);
}

hr_status hr_data_read_part(hr_context *ctx, const char *path, const hr_options *options,
                            const hr_options *learner_options, hr_data **data) {
    HR_REQUIRE(ctx, path && learner_options && data);
    HR_REQUIRE(ctx, !options || options->table == &hr_reader_options);
    hr_enter(ctx);
    const hr_sharing outer = hr_joint_begin(ctx, HR_BY_ROWS);
    hr_status status = HR_OK;
    hr_options *defaults = NULL;
    hr_data *made = NULL;
    *data = NULL;
    if (!options) HR_TRY(hr_options_from_table(ctx, &hr_reader_options, &defaults));
    status = read_for(ctx, path, options ? options : defaults, learner_options, &made);
done:
    hr_options_free(defaults);
    return hr_leave(ctx, hr_data_hand_over(made, hr_joint_end(ctx, outer, status), data));
}
