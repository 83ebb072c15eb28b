/* A model's answers for rows, on this rank alone. */
#include "model/answer.h"

#include "core/context.h"
#include "core/memory.h"

static int64_t model_bytes(const hr_model *model) {
    int64_t bytes = 0;
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(model->arrays, i)); i++)
        bytes += array->n_values * hr_dtype_size(array->dtype);
    return bytes;
}

hr_status hr_model_answer(hr_context *ctx, const hr_model *model, hr_prediction prediction) {
    prediction.players = (hr_players){model->transform.n_cols, model->transform.sources};
    HR_CHECK(model->learner->predict(ctx, model->predictor, &prediction));
    /* A model that scales its target has one output, and gives only predictions of it. */
    hr_transform_restore(&model->transform, prediction.out, prediction.data->matrix.n_rows);
    return HR_OK;
}

static hr_status transform_and_answer(hr_context *ctx, const hr_model *model,
                                      hr_prediction prediction) {
    hr_status status = HR_OK;
    hr_plain plain = {0};
    HR_TRY(hr_transform_apply(ctx, &model->transform, prediction.data, &plain));
    prediction.data = &plain.data;
    status = hr_model_answer(ctx, model, prediction);
done:
    hr_plain_clear(ctx, &plain);
    return status;
}

/* A cap covers all that the library holds for the call, and not only what the call adds. */
hr_status hr_model_answer_raw(hr_context *ctx, const hr_model *model,
                              const hr_prediction *prediction) {
    const int64_t held = model_bytes(model) + hr_data_owned_bytes(prediction->data);
    HR_CHECK(hr_poll(ctx));
    HR_CHECK(hr_memory_charge(ctx, held));
    const hr_status status = transform_and_answer(ctx, model, *prediction);
    hr_memory_refund(ctx, held);
    return status;
}
