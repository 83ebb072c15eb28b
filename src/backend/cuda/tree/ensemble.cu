/* An ensemble in device memory: one block, which the worker keeps for the next query. */
#include "backend/cuda/tree/ensemble.cuh"

#include "backend/cuda/transfer.cuh"

/* Calls visit(&array, count) for each array that prediction reads. */
template <class Visit> static hr_status each_array(hr_ensemble *trees, Visit visit) {
    const hr_tree_start end = trees->starts[trees->n_trees];
    const bool has_classes = trees->n_classes > 0;
    HR_CHECK(visit(&trees->class_starts, has_classes ? trees->n_outputs + 1 : 0));
    HR_CHECK(visit(&trees->categorical, trees->categorical ? trees->n_cols : 0));
    HR_CHECK(visit(&trees->starts, trees->n_trees + 1));
    HR_CHECK(visit(&trees->roots, trees->n_trees));
    HR_CHECK(visit(&trees->splits, end.split));
    HR_CHECK(visit(&trees->values, end.value));
    HR_CHECK(visit(&trees->classes, has_classes ? end.value : 0));
    return visit(&trees->sets, end.set_word);
}

template <class T> static int64_t bytes_of(const T *, int64_t count) {
    return hr_round_up(count * sizeof(T), alignof(hr_split));
}

hr_status hr_device_ensemble(hr_job *job, const hr_tree_query *query, hr_ensemble *trees) {
    *trees = *query->trees;
    trees->gains = trees->covers = nullptr;
    int64_t n_bytes = 0;
    const auto measure = [&](auto array, int64_t count) {
        n_bytes += bytes_of(*array, count);
        return HR_OK;
    };
    HR_CHECK(each_array(trees, measure));

    char *next = (char *)hr_job_recall(job, query->identity);
    const bool is_new = !next;
    const auto place = [&](auto array, int64_t count) {
        if (is_new && count > 0)
            HR_CHECK(hr_upload_bytes(job, next, *array, count * sizeof **array));
        *array = count > 0 ? (decltype(+*array))next : nullptr;
        next += bytes_of(*array, count);
        return HR_OK;
    };
    if (is_new) HR_CHECK(hr_job_alloc(job, &next, n_bytes));
    HR_CHECK(each_array(trees, place));
    if (is_new) hr_job_keep(job, query->identity);
    return HR_OK;
}
