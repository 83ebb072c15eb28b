/* The option `task` of the learners that also detect outliers. */
#include "data/task_option.h"

#include "core/context.h"

hr_status hr_task_check(hr_context *ctx, const hr_options *options, int task_row, int row,
                        hr_task_kind asked) {
    const hr_option_value *task = &options->values[task_row];
    if (!hr_task_is_named(task) || task->word == (int)asked) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION, "the %s %s is not for the task %s; leave one of them out",
                   options->table->rows[row].info.name, options->values[row].text, task->text);
}
