/* Two names are twins if they are the same once loosely folded. */
#include "transform/spellings.h"

#include "core/context.h"
#include "core/memory.h"
#include "io/levels.h"

/* More categories are codes or free text, which resemble each other by chance. */
enum { MOST_CATEGORIES = 1000 };

/* The names of one column's categories, by their loosely folded text. All zeros is empty. */
typedef struct spellings {
    hr_levels keys;
    const char *first[MOST_CATEGORIES]; /* The name that gave each key. */
    const char *name, *twin;            /* Two names of one key, once such are found. */
} spellings;

/* Notes the twin of a name. One without a twin is added if it `is_known`. */
static hr_status look_up(hr_context *ctx, spellings *s, const char *name, bool is_known) {
    const hr_token text = hr_token_of(name);
    hr_status status = HR_OK;
    int32_t *codes = NULL;
    HR_CHECK(HR_ALLOC(ctx, &codes, hr_token_size(text)));
    const int64_t n = hr_token_fold_loosely(text, codes);
    const hr_token key = {(const char *)codes, (const char *)(codes + n)};
    int64_t level = hr_levels_find(&s->keys, key);
    if (level != HR_NO_LEVEL) {
        s->name = name;
        s->twin = s->first[level];
    } else if (is_known) {
        HR_TRY(hr_levels_add(ctx, &s->keys, key, &level));
        s->first[level] = name;
    }
done:
    hr_free(ctx, codes);
    return status;
}

static void end(hr_context *ctx, spellings *s, const char *kind, const char *place) {
    if (s->twin)
        hr_warn(ctx, HR_WARN_DATA,
                "in %s%s, %s is not taken for %s; if they mean the same, spell them alike", kind,
                place, hr_quote(hr_token_of(s->name)).text, hr_quote(hr_token_of(s->twin)).text);
    hr_levels_clear(ctx, &s->keys);
}

hr_status hr_spellings_warn_of_classes(hr_context *ctx, const hr_strings *names) {
    if (names->n > MOST_CATEGORIES) return HR_OK;
    hr_status status = HR_OK;
    spellings s = {0};
    for (int64_t i = 0; i < names->n && status == HR_OK; i++)
        status = look_up(ctx, &s, hr_strings_at(names, i), true);
    end(ctx, &s, "the target", "");
    return status;
}

/* Seeks twins between `known` and what it lacks of `given` or, if that is NULL, within `known`. */
static hr_status warn_of_column(hr_context *ctx, const hr_transform *transform,
                                const hr_dictionary *known, const hr_strings *given,
                                bool *has_twins) {
    if (known->n > MOST_CATEGORIES) return HR_OK;
    hr_status status = HR_OK;
    spellings s = {0};
    for (int64_t i = 0; i < known->n; i++) HR_TRY(look_up(ctx, &s, known->by_name[i].name, true));
    if (given) s.twin = NULL;
    for (int64_t i = 0; given && i < given->n && !s.twin; i++)
        if (!hr_dictionary_find(known, hr_strings_at(given, i)))
            HR_TRY(look_up(ctx, &s, hr_strings_at(given, i), false));
    *has_twins = s.twin;
done:
    end(ctx, &s, "column ", hr_column_label(transform->schema, known->column).text);
    return status;
}

hr_status hr_spellings_warn_of_known(hr_context *ctx, const hr_transform *transform) {
    const hr_dictionaries *all = &transform->dictionaries;
    bool has_twins = false;
    for (int64_t i = 0; i < all->n; i++)
        HR_CHECK(warn_of_column(ctx, transform, &all->columns[i], NULL, &has_twins));
    return HR_OK;
}

static bool has_new(const hr_dictionary *known, const hr_source *source, int64_t n_given) {
    for (int64_t i = 0; i < n_given; i++)
        if (!(source->codes[i] < (double)known->n)) return true;
    return false;
}

/* Where rare levels are pooled, a new one is just another of those. */
static void warn_of_unknown(hr_context *ctx, const hr_data *data, const hr_match *match,
                            int64_t c) {
    const hr_source *source = &match->sources[c];
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double code = hr_matrix_value(&match->matrix, row, source->column);
        if (isnan(code) || !isnan(source->codes[(int64_t)code]) || !hr_row_counts(data, row))
            continue;
        hr_warn(ctx, HR_WARN_DATA,
                "column %s has categories that the model lacks, such as %s; they count as gaps",
                hr_column_label(data, source->column).text,
                hr_quote(hr_token_of(hr_data_category(data, source->column, (int64_t)code))).text);
        return;
    }
}

hr_status hr_spellings_warn_of_new(hr_context *ctx, const hr_transform *transform,
                                   const hr_data *data, const hr_match *match) {
    const hr_dictionaries *all = &transform->dictionaries;
    for (int64_t i = 0; i < all->n; i++) {
        const hr_dictionary *known = &all->columns[i];
        const hr_source *source = &match->sources[known->column];
        if (!source->codes) continue;
        const hr_strings *given = &hr_categories_of(data, source->column)->names;
        if (!has_new(known, source, given->n)) continue;
        bool has_twins = false;
        HR_CHECK(warn_of_column(ctx, transform, known, given, &has_twins));
        /* It is to be expected that a fold lacks some. */
        if (!has_twins && !hr_has_many_fits(ctx)) warn_of_unknown(ctx, data, match, known->column);
    }
    return HR_OK;
}
