#include "fuzz/mutate_arrays.h"

#include <float.h>

enum { MOST_VALUES = 4096 };

static hr_array *any_array(draft *d, uint64_t *seed) {
    return &d->arrays[random_below(seed, d->n)];
}

static int64_t integer_near(int64_t value, uint64_t *seed) {
    static const int64_t edges[] = {0,         1,         -1,        2,         64,
                                    513,       1 << 16,   1 << 24,   1 << 30,   INT32_MAX,
                                    INT32_MIN, 1LL << 31, 1LL << 32, INT64_MAX, INT64_MIN};
    if (random_below(seed, 2)) return ANY_OF(edges, seed);
    return (int64_t)((uint64_t)value + random_below(seed, 5) - 2);
}

static void change_value(draft *d, uint64_t *seed) {
    static const double edges[] = {0.0,     -0.0,   1.0,     -1.0,     0.5,      1e-45,    1e20,
                                   FLT_MIN, 5e-324, FLT_MAX, -FLT_MAX, DBL_MAX,  -DBL_MAX, 1e-300,
                                   NAN,     2.0,    -1e20,   1e300,    INFINITY, -INFINITY};
    const hr_array *a = any_array(d, seed);
    void *values = array_blob(a).bytes;
    const int64_t first = a->n_values ? random_below(seed, a->n_values) : 0;
    const int64_t last = hr_min(a->n_values, random_below(seed, 4) ? first + 1 : INT64_MAX);
    const double real = ANY_OF(edges, seed);
    for (int64_t i = first; i < last; i++) {
        if (a->dtype == HR_I32)
            ((int32_t *)values)[i] = (int32_t)integer_near(((int32_t *)values)[i], seed);
        else if (a->dtype == HR_I64)
            ((int64_t *)values)[i] = integer_near(((int64_t *)values)[i], seed);
        else if (a->dtype != HR_U8) hr_set_real(values, a->dtype, i, real);
    }
}

static hr_array text_array(const char *name, blob text) {
    return (hr_array){name, text.bytes, text.size, {text.size}, 1, HR_U8};
}

static void change_bytes(draft *d, uint64_t *seed) {
    hr_array *a = any_array(d, seed);
    const blob bytes = mutate_bytes(array_blob(a), a->dtype == HR_U8);
    if (a->dtype == HR_U8) *a = text_array(a->name, bytes);
    a->values = bytes.bytes;
}

/* Gives `a` the type and shape of `like`, unless that is large. Its bytes repeat to fill it. */
static void refill(hr_array *a, hr_array like) {
    const blob old = array_blob(a);
    like.n_values = 1;
    for (int32_t i = 0; i < like.n_dims; i++)
        like.n_values = hr_product(like.n_values, like.shape[i]);
    if (like.n_values > MOST_VALUES) return;
    char *bytes = scratch(like.n_values, hr_dtype_size(like.dtype));
    like.values = bytes;
    for (int64_t i = 0; old.size > 0 && i < array_blob(&like).size; i++)
        bytes[i] = old.bytes[i % old.size];
    *a = like;
}

static int64_t size_near(int64_t size, uint64_t *seed) {
    return hr_min(hr_max(0, integer_near(size, seed)), INT64_MAX / 4);
}

static void change_form(draft *d, uint64_t *seed) {
    hr_array *a = any_array(d, seed);
    hr_array like = *a;
    int64_t *size = &like.shape[random_below(seed, hr_max(1, like.n_dims))];
    switch (random_below(seed, 4)) {
    case 0: like.dtype = (hr_dtype)random_below(seed, HR_U8 + 1); break;
    case 1: like.n_dims = (int32_t)random_below(seed, HR_MAX_DIMS + 1); break;
    default: *size = size_near(*size, seed);
    }
    refill(a, like);
}

static int64_t count_strings(blob text) {
    int64_t n = 0;
    for (int64_t i = 0; i < text.size; i++) n += text.bytes[i] == '\0';
    return n;
}

static blob numerals(int64_t n) {
    blob text = BLOB("");
    for (int64_t i = 0; i < n; i++) {
        const char *numeral = scratch_text("%" PRId64, i);
        text = joined(text, (blob){(char *)numeral, (int64_t)strlen(numeral) + 1});
    }
    return text;
}

static void recount(hr_array *a, int64_t from, int64_t to) {
    if (a->dtype == HR_U8) {
        if (from > 1 && to <= MOST_ARRAYS && count_strings(array_blob(a)) == from)
            *a = text_array(a->name, numerals(to));
        return;
    }
    int64_t *values = (int64_t *)a->values;
    for (int64_t i = 0; a->dtype == HR_I64 && i < a->n_values; i++)
        if (values[i] == from) values[i] = to;
    hr_array like = *a;
    for (int32_t i = 0; i < like.n_dims; i++)
        if (like.shape[i] == from) like.shape[i] = to;
    refill(a, like);
}

/* Changes a count, such as that of the columns, nearly wherever it occurs. */
static void change_count(draft *d, uint64_t *seed) {
    const hr_array *a = any_array(d, seed);
    const int64_t from = a->n_dims > 0        ? a->shape[random_below(seed, a->n_dims)]
                         : a->dtype == HR_I64 ? *(const int64_t *)a->values
                                              : 1;
    const int64_t to = size_near(from, seed);
    for (int64_t i = 0; i < d->n; i++)
        if (random_below(seed, 16)) recount(&d->arrays[i], from, to);
}

static const char *any_word(const char *words, uint64_t *seed) {
    const char *chosen = NULL;
    char *rest = scratch_text("%s", words);
    for (int64_t n = 1; rest; n++) {
        const char *word = strsep(&rest, "|");
        if (random_below(seed, n) == 0) chosen = word;
    }
    return chosen;
}

static const char *learner_of(const draft *d) {
    for (const hr_array *a = d->arrays; a < d->arrays + d->n; a++)
        if (strcmp(a->name, "learner_name") == 0) return blob_text(array_blob(a));
    return "";
}

/* Sets an option, or the array in which a model keeps what training made of it. */
static void change_option(draft *d, uint64_t *seed) {
    static const char *const parts[] = {"options", "options", "learner", "transform"};
    const char *learner = learner_of(d);
    int64_t n_options = 0;
    while (hr_option_describe(learner, n_options)) n_options++;
    if (n_options == 0) return;
    const hr_option_info *option = hr_option_describe(learner, random_below(seed, n_options));
    const char *value = any_word(option->words ? option->words : "0|1|2|0.5|1e9|1e-300", seed);
    draft_put(d, text_array(scratch_text("%s/%s", ANY_OF(parts, seed), option->name),
                            (blob){(char *)value, (int64_t)strlen(value) + 1}));
}

static void drop_array(draft *d, uint64_t *seed) {
    if (d->n > 1) draft_remove(d, random_below(seed, d->n));
}

void mutate_arrays(draft *d, uint64_t *seed) {
    static void (*const changes[])(draft *, uint64_t *) = {
        change_value, change_value, change_value, change_bytes,  change_bytes,
        change_form,  change_count, change_count, change_option, drop_array};
    do ANY_OF(changes, seed)(d, seed);
    while (random_below(seed, 3) == 0);
}

static bool is_within(const char *name, const char *part, bool is_prefix) {
    return is_prefix ? strncmp(name, part, strlen(part)) == 0 : strcmp(name, part) == 0;
}

void graft(draft *d, const draft *other, uint64_t *seed) {
    char *part = scratch_text("%s", other->arrays[random_below(seed, other->n)].name);
    char *slash = random_below(seed, 2) ? strrchr(part, '/') : NULL;
    if (slash) slash[1] = '\0';
    for (int64_t i = d->n - 1; i >= 0; i--)
        if (is_within(d->arrays[i].name, part, slash)) draft_remove(d, i);
    for (int64_t i = 0; i < other->n; i++)
        if (is_within(other->arrays[i].name, part, slash)) draft_put(d, other->arrays[i]);
}
