/* Sets of named arrays. */
#include "core/arrays.h"

#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"

struct hr_arrays {
    hr_array *items; /* Each owns its name and its values. */
    int64_t n, capacity;
};

hr_status hr_arrays_new(hr_context *ctx, hr_arrays **arrays) {
    return HR_ALLOC_ZERO(ctx, arrays, 1);
}

void hr_arrays_free(hr_arrays *arrays) {
    if (!arrays) return;
    for (int64_t i = 0; i < arrays->n; i++) {
        free((void *)arrays->items[i].name);
        free((void *)arrays->items[i].values);
    }
    free(arrays->items);
    free(arrays);
}

const hr_array *hr_arrays_at(const hr_arrays *arrays, int64_t index) {
    return index >= 0 && index < arrays->n ? &arrays->items[index] : NULL;
}

const hr_array *hr_arrays_find(const hr_arrays *arrays, const char *name) {
    for (int64_t i = 0; i < arrays->n; i++)
        if (strcmp(arrays->items[i].name, name) == 0) return &arrays->items[i];
    return NULL;
}

hr_status hr_arrays_add(hr_context *ctx, hr_arrays *arrays, const char *name, hr_dtype dtype,
                        hr_shape shape, void *pointer) {
    if (arrays->n == arrays->capacity) {
        const int64_t capacity = hr_max(32, 2 * arrays->capacity);
        HR_CHECK(HR_RESIZE(ctx, &arrays->items, capacity));
        arrays->capacity = capacity;
    }
    hr_array array = {.n_values = 1, .n_dims = shape.n_dims, .dtype = dtype};
    for (int32_t d = 0; d < shape.n_dims; d++) {
        array.shape[d] = shape.sizes[d];
        array.n_values = hr_product(array.n_values, shape.sizes[d]);
    }
    char *own_name = NULL;
    void *values = NULL;
    HR_CHECK(hr_strdup(ctx, name, &own_name));
    const hr_status status = hr_alloc(ctx, array.n_values, hr_dtype_size(dtype), false, &values);
    if (status != HR_OK) {
        hr_free(ctx, own_name);
        return status;
    }
    array.name = own_name;
    array.values = values;
    arrays->items[arrays->n++] = array;
    memcpy(pointer, &values, sizeof values);
    return HR_OK;
}

hr_status hr_arrays_put(hr_context *ctx, hr_arrays *arrays, const char *name, hr_dtype dtype,
                        hr_shape shape, const void *values) {
    void *copy = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, name, dtype, shape, &copy));
    const int64_t n_values = arrays->items[arrays->n - 1].n_values;
    if (n_values > 0) memcpy(copy, values, n_values * hr_dtype_size(dtype));
    return HR_OK;
}

hr_status hr_arrays_put_copy(hr_context *ctx, hr_arrays *arrays, const hr_array *array) {
    hr_shape shape = {.n_dims = array->n_dims};
    memcpy(shape.sizes, array->shape, sizeof shape.sizes);
    return hr_arrays_put(ctx, arrays, array->name, array->dtype, shape, array->values);
}

hr_status hr_arrays_put_real(hr_context *ctx, hr_arrays *arrays, const char *name, double value) {
    return hr_arrays_put(ctx, arrays, name, HR_F64, HR_SCALAR, &value);
}

hr_status hr_arrays_put_text(hr_context *ctx, hr_arrays *arrays, const char *name,
                             const char *text) {
    return hr_arrays_put(ctx, arrays, name, HR_U8, HR_VECTOR((int64_t)strlen(text) + 1), text);
}

hr_status hr_arrays_put_strings(hr_context *ctx, hr_arrays *arrays, const char *name,
                                const hr_strings *list) {
    return hr_arrays_put(ctx, arrays, name, HR_U8, HR_VECTOR(list->n_bytes), list->bytes);
}

hr_status hr_arrays_refuse(hr_context *ctx, const char *name, const char *fault) {
    return hr_fail(ctx, HR_ERR_MODEL, "the model is damaged: its array '%s' %s", name, fault);
}

hr_status hr_arrays_need(hr_context *ctx, const hr_arrays *arrays, const char *name, hr_dtype dtype,
                         hr_shape shape, void *pointer) {
    const hr_array *array = hr_arrays_find(arrays, name);
    if (!array) return hr_arrays_refuse(ctx, name, "is missing");
    if (array->dtype != dtype) return hr_arrays_refuse(ctx, name, "has the wrong type");
    bool fits = array->n_dims == shape.n_dims;
    for (int32_t d = 0; fits && d < shape.n_dims; d++)
        fits = shape.sizes[d] == HR_ANY_SIZE || shape.sizes[d] == array->shape[d];
    if (!fits) return hr_arrays_refuse(ctx, name, "has the wrong shape");
    memcpy(pointer, &array->values, sizeof array->values);
    return HR_OK;
}

hr_status hr_arrays_need_text(hr_context *ctx, const hr_arrays *arrays, const char *name,
                              const char **text) {
    HR_CHECK(hr_arrays_need(ctx, arrays, name, HR_U8, HR_VECTOR(HR_ANY_SIZE), text));
    const int64_t n_bytes = hr_arrays_find(arrays, name)->n_values;
    if (n_bytes == 0 || (*text)[n_bytes - 1] != '\0')
        return hr_arrays_refuse(ctx, name, "is not text");
    return HR_OK;
}

hr_status hr_arrays_need_strings(hr_context *ctx, const hr_arrays *arrays, const char *name,
                                 hr_strings *list) {
    const char *bytes = NULL;
    HR_CHECK(hr_arrays_need_text(ctx, arrays, name, &bytes));
    return hr_strings_add_packed(ctx, list, bytes, hr_arrays_find(arrays, name)->n_values);
}
