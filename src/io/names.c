/* Columns as users name them. */
#include "io/names.h"

#include "core/memory.h"
#include "io/line.h"

hr_status hr_split_names(hr_context *ctx, const char *list, hr_strings *names) {
    hr_status status = HR_OK;
    char *name = NULL;
    HR_TRY(hr_strdup(ctx, list, &name));
    for (const char *p = list; *p; p += *p == ',') {
        char *end = name;
        for (; *p && *p != ','; p++) {
            p += p[0] == '\\' && (p[1] == ',' || p[1] == '\\');
            *end++ = *p;
        }
        const hr_token text = hr_trim((hr_token){name, end});
        if (text.first < text.last)
            HR_TRY(hr_strings_add_span(ctx, names, text.first, hr_token_size(text)));
    }
done:
    hr_free(ctx, name);
    return status;
}

/* A name's characters in lower case, as a key. The caller frees `*codes`. */
static hr_status fold(hr_context *ctx, const char *name, int32_t **codes, hr_token *key) {
    const hr_token text = hr_token_of(name);
    HR_CHECK(HR_ALLOC(ctx, codes, hr_token_size(text)));
    const int64_t n = hr_token_fold(text, *codes);
    *key = (hr_token){(const char *)*codes, (const char *)(*codes + n)};
    return HR_OK;
}

static hr_status add_folded(hr_context *ctx, hr_name_index *index, const char *name,
                            int64_t field) {
    const int64_t n_before = index->folded.texts.n;
    hr_status status = HR_OK;
    int32_t *codes = NULL;
    hr_token key = {0};
    int64_t level = 0;
    HR_TRY(fold(ctx, name, &codes, &key));
    HR_TRY(hr_levels_add(ctx, &index->folded, key, &level));
    index->by_folded[level] = level < n_before ? -1 : field;
done:
    hr_free(ctx, codes);
    return status;
}

hr_status hr_name_index_open(hr_context *ctx, const hr_strings *names, hr_name_index *index) {
    HR_CHECK(HR_ALLOC(ctx, &index->by_spelt, names->n));
    HR_CHECK(HR_ALLOC(ctx, &index->by_folded, names->n));
    HR_CHECK(HR_ALLOC(ctx, &index->twin, names->n));
    /* Backwards, so that each name's chain of twins runs forwards. */
    for (int64_t field = names->n - 1; field >= 0; field--) {
        const char *name = hr_strings_at(names, field);
        const int64_t n_before = index->spelt.texts.n;
        int64_t level = 0;
        HR_CHECK(hr_levels_add(ctx, &index->spelt, hr_token_of(name), &level));
        index->twin[field] = level < n_before ? index->by_spelt[level] : -1;
        index->by_spelt[level] = field;
    }
    for (int64_t level = 0; level < index->spelt.texts.n; level++)
        HR_CHECK(add_folded(ctx, index, hr_strings_at(&index->spelt.texts, level),
                            index->by_spelt[level]));
    return HR_OK;
}

void hr_name_index_close(hr_context *ctx, hr_name_index *index) {
    hr_levels_clear(ctx, &index->spelt);
    hr_levels_clear(ctx, &index->folded);
    hr_free(ctx, index->by_spelt);
    hr_free(ctx, index->by_folded);
    hr_free(ctx, index->twin);
}

hr_status hr_name_index_find(hr_context *ctx, const hr_name_index *index, const char *name,
                             int64_t *field) {
    int64_t level = hr_levels_find(&index->spelt, hr_trim(hr_token_of(name)));
    if (level != HR_NO_LEVEL) {
        *field = index->by_spelt[level];
        return HR_OK;
    }
    int32_t *codes = NULL;
    hr_token key = {0};
    HR_CHECK(fold(ctx, name, &codes, &key));
    level = hr_levels_find(&index->folded, key);
    *field = level == HR_NO_LEVEL ? -1 : index->by_folded[level];
    hr_free(ctx, codes);
    return HR_OK;
}
