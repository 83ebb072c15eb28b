/* Encoding a model's support vectors once, on first use, so that later predictions are cheap. */
#include "core/memory.h"
#include "svm/model.h"

static const hr_svm_prepared *find(const hr_svm_prepared *list, const hr_encoding_request *wanted) {
    for (; list; list = list->next) {
        const hr_svm_layout_rule *rule = &list->request.rule;
        if (list->request.layout == wanted->layout && list->request.wide == wanted->wide &&
            rule->layout == wanted->rule.layout && rule->dense_above == wanted->rule.dense_above &&
            rule->widest == wanted->rule.widest &&
            rule->frequent_above == wanted->rule.frequent_above)
            break;
    }
    return list;
}

static hr_status make(hr_context *ctx, const hr_svm_model *model, hr_encoding_request request,
                      hr_svm_prepared **prepared) {
    HR_CHECK(HR_ALLOC_ZERO(ctx, prepared, 1));
    hr_svm_prepared *made = *prepared;
    made->request = request;
    HR_CHECK(hr_encoding_new(ctx, &model->vectors, request, &made->encoding));
    made->machine = model->machine;
    made->machine.vectors = *hr_encoding_source(made->encoding);
    made->machine.cpu_layout = &made->cpu_layout;
    return HR_OK;
}

/* Adds `made` to the list, unless another thread has just added its like. Returns the one there. */
static const hr_svm_prepared *publish(hr_svm_model *model, hr_svm_prepared *made) {
    hr_svm_prepared *head = atomic_load(&model->prepared);
    do {
        const hr_svm_prepared *rival = find(head, &made->request);
        made->next = rival ? NULL : head;
        if (rival) return rival;
    } while (!atomic_compare_exchange_weak(&model->prepared, &head, made));
    return made;
}

hr_status hr_svm_prepare(hr_context *ctx, const hr_svm_model *model, hr_encoding_request request,
                         const hr_svm_prepared **prepared) {
    hr_svm_model *shared = (hr_svm_model *)model; /* Its list is the one part that changes. */
    *prepared = find(atomic_load(&shared->prepared), &request);
    if (*prepared) return HR_OK;
    hr_svm_prepared *made = NULL;
    const hr_status status = make(ctx, model, request, &made);
    if (status == HR_OK) *prepared = publish(shared, made);
    if (*prepared != made) hr_svm_prepared_free(ctx, made);
    return status;
}

void hr_svm_prepared_free(hr_context *ctx, hr_svm_prepared *list) {
    while (list) {
        hr_svm_prepared *next = list->next;
        hr_free(ctx, list->cpu_layout);
        hr_encoding_free(ctx, list->encoding);
        hr_free(ctx, list);
        list = next;
    }
}
