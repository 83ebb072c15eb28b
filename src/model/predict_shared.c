/* Sharing the rows of a prediction among ranks, or among GPUs. */
#include "model/predict_shared.h"

#include "core/gang.h"
#include "core/joint.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "model/accord.h"
#include "model/answer.h"
#include "model/wanted.h"

enum { LEAST_GPU_ROWS = 4096 }; /* Fewer would not repay another GPU's copy of the model. */

typedef struct job {
    const hr_model *model;
    hr_prediction prediction;
} job;

/* All answers are as wide as a double. */
static int64_t count_row_bytes(const job *j) {
    return hr_model_n_answers(j->model, j->prediction.wanted) * (int64_t)sizeof(double);
}

static int64_t share_start(hr_context *ctx, const job *j, int rank) {
    return j->prediction.data->matrix.n_rows * rank / hr_context_n_ranks(ctx);
}

static hr_status predict_share(hr_context *ctx, void *user) {
    const job *j = user;
    const int rank = hr_context_rank(ctx);
    const hr_span rows = {share_start(ctx, j, rank), share_start(ctx, j, rank + 1)};
    hr_data *view = NULL;
    if (rows.last == rows.first) return HR_OK;
    HR_CHECK(hr_data_view_span(ctx, j->prediction.data, rows, &view));
    hr_prediction own = j->prediction;
    own.data = view;
    own.out = (char *)own.out + rows.first * count_row_bytes(j);
    const hr_status status = hr_model_answer_raw(ctx, j->model, &own);
    hr_data_free(view);
    return status;
}

static hr_status predict_on_ranks(hr_context *ctx, job *j) {
    hr_status status = HR_OK;
    int64_t *starts = NULL;
    HR_TRY(hr_accord_on(ctx, hr_model_fingerprint(j->model), "the model"));
    HR_TRY(hr_accord_on_options(ctx, j->model->options));
    HR_TRY(hr_accord_on(ctx, j->prediction.wanted + (uint64_t)(j->prediction.coverage * 0x1p60),
                        "the kind of answer"));
    HR_TRY(hr_accord_on_rows(ctx, j->prediction.data, "prediction"));
    HR_TRY(HR_ALLOC(ctx, &starts, hr_context_n_ranks(ctx) + 1));
    for (int r = 0; r <= hr_context_n_ranks(ctx); r++)
        starts[r] = share_start(ctx, j, r) * count_row_bytes(j);
    HR_TRY(predict_share(ctx, j));
    hr_confer(ctx);
    status = hr_ranks_complete(ctx, j->prediction.out, starts);
done:
    hr_free(ctx, starts);
    return status;
}

static hr_status predict_on_gpus(hr_context *ctx, job *j) {
    const hr_matrix *m = &j->prediction.data->matrix;
    const int size = hr_gang_size(ctx, m->gpu, m->n_rows / LEAST_GPU_ROWS);
    return size > 1 ? hr_gang_run(ctx, size, predict_share, j)
                    : hr_model_answer_raw(ctx, j->model, &j->prediction);
}

/* A part, or rows that are on a GPU, are this rank's business alone. */
hr_status hr_predict_shared(hr_context *ctx, const hr_model *model, hr_prediction prediction) {
    job j = {model, prediction};
    const hr_data *data = prediction.data;
    if (data->is_part || data->matrix.gpu != HR_ON_HOST) return predict_on_gpus(ctx, &j);
    const hr_sharing outer = hr_joint_begin(ctx, HR_BY_TASKS);
    const bool is_shared = hr_sharing_of(ctx) != HR_ALONE && data->matrix.n_rows > 0;
    return hr_joint_end(ctx, outer,
                        is_shared ? predict_on_ranks(ctx, &j) : predict_on_gpus(ctx, &j));
}
