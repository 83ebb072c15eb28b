/* The run settings of a context. */
#include <math.h>
#include <string.h>

#include "core/context_state.h"

static const hr_option setting_rows[HR_N_SETTINGS] = {
    [HR_SET_DEVICE] = {.info = {.name = "device",
                                .type = HR_OPT_TEXT,
                                .default_text = "auto",
                                .flags = HR_OPTION_UNSAVED | HR_OPTION_PREDICTION,
                                .help = "Where to work: cpu, cuda, cuda:N, or auto, which takes a "
                                        "GPU when the job is large enough to gain from it. A list "
                                        "such as cuda:0,cuda:1, or all, shares the work out."}},
    [HR_SET_THREADS] = {.info = {.name = "threads",
                                 .alias = "n_jobs",
                                 .type = HR_OPT_INT,
                                 .default_text = "-1",
                                 .flags = HR_OPTION_UNSAVED | HR_OPTION_PREDICTION,
                                 .help = "CPU threads. -1 or 0 is every usable core, -2 all but "
                                         "one, and so on."},
                        .min = -1024,
                        .max = 1024},
    [HR_SET_MAX_MEMORY] = {.info = {.name = "max_memory",
                                    .type = HR_OPT_BYTES,
                                    .words = "auto",
                                    .default_text = "auto",
                                    .flags = HR_OPTION_UNSAVED | HR_OPTION_PREDICTION,
                                    .help = "The most memory to use, on the host and on the GPU "
                                            "each, such as 4G. auto is 90% of what is free."},
                           .min = 1,
                           .max = 0x1p62},
    [HR_SET_TIME_LIMIT] = {.info = {.name = "time_limit",
                                    .type = HR_OPT_REAL,
                                    .words = "none",
                                    .default_text = "none",
                                    .flags = HR_OPTION_UNSAVED,
                                    .help = "Seconds after which training stops and keeps the "
                                            "model it has reached."},
                           .min = 0,
                           .min_open = true,
                           .max = INFINITY},
};

const hr_option_table hr_context_options = {"context", setting_rows, HR_N_SETTINGS};

void hr_settle_threads(hr_context *ctx) {
    const int64_t asked = (int64_t)ctx->settings->values[HR_SET_THREADS].number;
    ctx->n_threads = (int)(asked > 0 ? asked : hr_max(1, ctx->n_cores + hr_min(0, asked + 1)));
}

hr_status hr_context_set(hr_context *ctx, const char *name, const char *value) {
    HR_REQUIRE(ctx, name && value);
    hr_device_list devices = ctx->asked;
    if (strcmp(name, setting_rows[HR_SET_DEVICE].info.name) == 0)
        HR_CHECK(hr_device_list_parse(ctx, value, &devices));
    HR_CHECK(hr_options_set(ctx, ctx->settings, name, value));
    ctx->asked = devices;
    hr_settle_threads(ctx);
    return HR_OK;
}
