/* The formats that a model can be exported in. */
#include "model/exchange/export.h"

#include <string.h>

#include "core/memory.h"
#include "io/output.h"
#include "model/exchange/scan.h"

static const struct format {
    const char *name, *learners[2];
    bool has_variants;
    hr_status (*write)(hr_export *out);
} formats[] = {
    {"libsvm", {"svm"}, false, hr_libsvm_write},
    {"liblinear", {"linear"}, true, hr_liblinear_write},
    {"xgboost", {"forest", "boost"}, true, hr_xgboost_write},
};

static bool is_for(const struct format *format, const char *learner) {
    for (int64_t i = 0; i < HR_COUNT_OF(format->learners) && format->learners[i]; i++)
        if (strcmp(format->learners[i], learner) == 0) return true;
    return false;
}

static hr_status refuse_format(hr_context *ctx, const char *format) {
    hr_explain(ctx, "unknown format %s; the formats are: %s", hr_quote(hr_token_of(format)).text,
               formats[0].name);
    for (int64_t i = 1; i < HR_COUNT_OF(formats); i++)
        hr_explain(ctx, "%s, %s", hr_context_message(ctx), formats[i].name);
    return HR_ERR_OPTION;
}

static hr_status refuse_learner(hr_context *ctx, const struct format *asked, const char *learner) {
    const char *second = asked->learners[1];
    hr_explain(ctx, "the format %s is for the learner %s%s%s, and this model's is %s", asked->name,
               asked->learners[0], second ? " or " : "", second ? second : "", learner);
    for (int64_t i = 0; i < HR_COUNT_OF(formats); i++)
        if (is_for(&formats[i], learner))
            hr_explain(ctx, "%s; use the format %s", hr_context_message(ctx), formats[i].name);
    return HR_ERR_UNSUPPORTED;
}

static hr_status write_text(hr_export *out, const char *format) {
    const hr_token name = {format, strchrnul(format, ':')};
    const char *learner = hr_model_learner(out->model);
    out->variant = *name.last ? name.last + 1 : NULL;
    for (const struct format *f = formats; f < formats + HR_COUNT_OF(formats); f++) {
        if (!hr_word_is(name, f->name) || (out->variant && !f->has_variants)) continue;
        if (!is_for(f, learner)) return refuse_learner(out->ctx, f, learner);
        HR_CHECK(f->write(out));
        return out->status;
    }
    return refuse_format(out->ctx, format);
}

hr_status hr_model_export(hr_context *ctx, const hr_model *model, const char *format,
                          const char *path) {
    HR_REQUIRE(ctx, model && format && path);
    hr_export out = {.ctx = ctx, .model = model};
    hr_enter(ctx);
    hr_status status = write_text(&out, format);
    if (status == HR_OK)
        status = hr_output_write(ctx, path, &(hr_piece){out.text.data, out.text.size}, 1);
    hr_free(ctx, out.text.data);
    return hr_leave(ctx, status);
}
