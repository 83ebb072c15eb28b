/* What each field of a table is for, by the options and by the schema. */
#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "io/names.h"
#include "io/numbers.h"
#include "io/table/table.h"

typedef struct casting {
    hr_context *ctx;
    hr_table_reader *in;
    const hr_options *options;
    const hr_data *schema; /* NULL unless it has names. */
    hr_name_index index;
    bool *ignored;
} casting;

static const char *const role_names[] = {"nothing", "a feature", "a target", "the weight",
                                         "the group"};

static const char *name_of(const casting *c, int64_t field) {
    return hr_strings_at(&c->in->field_names, field);
}

static hr_status check_unique(const casting *c, int64_t field) {
    const int64_t twin = c->index.twin[field];
    if (twin < 0) return HR_OK;
    const hr_quoted name = hr_quote(hr_token_of(name_of(c, field)));
    return hr_faults_add(c->ctx, c->in->faults, c->in->name, c->in->header_line,
                         "columns %" PRId64 " and %" PRId64 " are both named %s; rename one, or "
                         "leave both out with --ignore %s",
                         field + 1, twin + 1, name.text, name.text);
}

static hr_status cast(const casting *c, int64_t field, hr_role role, const char *name) {
    hr_table_reader *in = c->in;
    hr_table *table = &in->like->table;
    hr_table_column *column = &in->columns[field];
    if (column->role != HR_ROLE_NONE || c->ignored[field])
        return hr_fail(c->ctx, HR_ERR_OPTION, "the column %s of %s cannot be both %s and %s",
                       hr_column_quote(in, column).text, in->name,
                       c->ignored[field] ? "ignored" : role_names[column->role], role_names[role]);
    hr_strings *lists[] = {NULL, &in->like->names, &table->targets, &table->weight, &table->group};
    if (role >= HR_ROLE_WEIGHT && lists[role]->n > 0)
        return hr_fail(c->ctx, HR_ERR_OPTION, "only one column can be %s", role_names[role]);
    column->role = role;
    column->slot = role == HR_ROLE_FEATURE ? in->n_features++ : in->n_answers++;
    if (role == HR_ROLE_TARGET) column->label_slot = in->n_targets++;
    if (role == HR_ROLE_WEIGHT) column->kind = HR_NUMBERS;
    if (role == HR_ROLE_GROUP) column->kind = HR_WORDS;
    HR_CHECK(hr_strings_add(c->ctx, lists[role], name));
    return check_unique(c, field);
}

static hr_status apply(const casting *c, int option, int64_t field) {
    hr_table_reader *in = c->in;
    hr_table_column *column = &in->columns[field];
    switch (option) {
    case HR_READER_TARGET: return cast(c, field, HR_ROLE_TARGET, name_of(c, field));
    case HR_READER_WEIGHT: return cast(c, field, HR_ROLE_WEIGHT, name_of(c, field));
    case HR_READER_GROUP: return cast(c, field, HR_ROLE_GROUP, name_of(c, field));
    case HR_READER_IGNORE:
        for (; field >= 0; field = c->index.twin[field]) c->ignored[field] = true;
        return HR_OK;
    case HR_READER_CATEGORICAL: column->kind = HR_WORDS; return HR_OK;
    default:
        if (column->kept_slot != HR_NOWHERE) return HR_OK;
        column->kept_slot = in->n_kept++;
        HR_CHECK(hr_strings_add(c->ctx, &in->like->table.kept_names, name_of(c, field)));
        return check_unique(c, field);
    }
}

static hr_status refuse_unknown(const casting *c, int option, const char *name) {
    const hr_table_reader *in = c->in;
    double number = 0.0;
    const bool numbered = in->has_header && hr_parse_real(name, &number);
    return hr_fail(c->ctx, HR_ERR_OPTION,
                   "%s, line %" PRId64 ": --%s names %s, but the columns are %s%s", in->name,
                   in->header_line, c->options->table->rows[option].info.name,
                   hr_quote(hr_token_of(name)).text, hr_quote_list(&in->field_names).text,
                   numbered ? "; columns go by number only with --no-header" : "");
}

/* Applies an option to each column that it names. One name may have commas without backslashes. */
static hr_status apply_option(const casting *c, int option) {
    const char *list = c->options->values[option].text;
    hr_status status = HR_OK;
    hr_strings names = {0};
    int64_t field = 0;
    HR_TRY(hr_name_index_find(c->ctx, &c->index, list, &field));
    HR_TRY(field < 0 ? hr_split_names(c->ctx, list, &names) : hr_strings_add(c->ctx, &names, list));
    for (int64_t i = 0; i < names.n; i++) {
        const char *name = hr_strings_at(&names, i);
        HR_TRY(hr_name_index_find(c->ctx, &c->index, name, &field));
        /* Training's flags may be given again for a file that lacks what was ignored. */
        if (field < 0 && c->schema && option == HR_READER_IGNORE) continue;
        HR_TRY(field < 0 ? refuse_unknown(c, option, name) : apply(c, option, field));
    }
done:
    hr_strings_clear(&names);
    return status;
}

/* Gives a role to the columns that had it in training, if all are there and no option has. */
static hr_status inherit(const casting *c, hr_role role, int option, const hr_strings *names) {
    if (*c->options->values[option].text) return HR_OK;
    int64_t field = 0;
    for (int64_t i = 0; i < names->n; i++) {
        HR_CHECK(hr_name_index_find(c->ctx, &c->index, hr_strings_at(names, i), &field));
        if (field < 0 || c->ignored[field] || c->in->columns[field].role != HR_ROLE_NONE ||
            c->index.twin[field] >= 0)
            return HR_OK;
    }
    for (int64_t i = 0; i < names->n; i++) {
        HR_CHECK(hr_name_index_find(c->ctx, &c->index, hr_strings_at(names, i), &field));
        HR_CHECK(cast(c, field, role, hr_strings_at(names, i)));
        c->in->columns[field].optional = true;
    }
    return HR_OK;
}

static bool is_free(const casting *c, int64_t field) {
    return !c->ignored[field] && c->in->columns[field].role == HR_ROLE_NONE;
}

static hr_status cast_as_trained(const casting *c, int64_t field, int64_t col) {
    static const hr_cell_kind kinds[] = {[HR_COLUMN_NUMBER] = HR_NUMBERS,
                                         [HR_COLUMN_CATEGORY] = HR_WORDS,
                                         [HR_COLUMN_DATE] = HR_DATES};
    c->in->columns[field].kind = kinds[hr_data_column_kind(c->schema, col)];
    c->in->columns[field].trained = true;
    return cast(c, field, HR_ROLE_FEATURE, hr_data_column_name(c->schema, col));
}

static hr_status match_by_name(const casting *c) {
    const hr_table_reader *in = c->in;
    hr_status status = HR_OK;
    hr_strings missing = {0};
    for (int64_t col = 0; col < c->schema->names.n; col++) {
        const char *name = hr_data_column_name(c->schema, col);
        int64_t field = 0;
        HR_TRY(hr_name_index_find(c->ctx, &c->index, name, &field));
        if (field >= 0 && in->columns[field].role != HR_ROLE_FEATURE)
            HR_TRY(cast_as_trained(c, field, col));
        else HR_TRY(hr_strings_add(c->ctx, &missing, name));
    }
    if (missing.n > 0)
        status =
            hr_fail(c->ctx, HR_ERR_SHAPE,
                    "%s, line %" PRId64 ": the model needs the column%s %s, but the file has %s",
                    in->name, in->header_line, missing.n > 1 ? "s" : "",
                    hr_quote_list(&missing).text, hr_quote_list(&in->field_names).text);
done:
    hr_strings_clear(&missing);
    return status;
}

/* Without a header, the fields that have no other use are the model's columns in their order. */
static hr_status match_by_position(const casting *c) {
    const hr_table_reader *in = c->in;
    int64_t n_free = 0;
    for (int64_t f = 0; f < in->n_fields; f++) n_free += is_free(c, f);
    if (n_free != c->schema->names.n)
        return hr_fail(c->ctx, HR_ERR_SHAPE,
                       "%s has %" PRId64 " columns to predict from, and the model needs %" PRId64
                       "; name any others by number in --target or --ignore",
                       in->name, n_free, c->schema->names.n);
    for (int64_t f = 0; f < in->n_fields; f++)
        if (is_free(c, f)) HR_CHECK(cast_as_trained(c, f, in->n_features));
    return HR_OK;
}

static hr_status follow_schema(const casting *c) {
    hr_table_reader *in = c->in;
    const hr_table *trained = &c->schema->table;
    const bool by_name = in->has_header || in->n_fields == in->trained_width;
    if (by_name) HR_CHECK(inherit(c, HR_ROLE_TARGET, HR_READER_TARGET, &trained->targets));
    if (by_name) HR_CHECK(inherit(c, HR_ROLE_WEIGHT, HR_READER_WEIGHT, &trained->weight));
    if (by_name) HR_CHECK(inherit(c, HR_ROLE_GROUP, HR_READER_GROUP, &trained->group));
    for (int64_t f = 0; trained->targets.n > 0 && f < in->n_fields; f++)
        if (in->columns[f].role == HR_ROLE_TARGET)
            in->columns[f].kind = trained->reading.text_target ? HR_WORDS : HR_NUMBERS;
    return by_name ? match_by_name(c) : match_by_position(c);
}

static hr_status cast_all(const casting *c) {
    static const int options[] = {HR_READER_IGNORE, HR_READER_CATEGORICAL, HR_READER_KEEP,
                                  HR_READER_TARGET, HR_READER_WEIGHT,      HR_READER_GROUP};
    hr_table_reader *in = c->in;
    for (int64_t i = 0; i < HR_COUNT_OF(options); i++) HR_CHECK(apply_option(c, options[i]));
    if (c->schema) return follow_schema(c);
    for (int64_t f = 0; f < in->n_fields; f++)
        if (is_free(c, f)) HR_CHECK(cast(c, f, HR_ROLE_FEATURE, name_of(c, f)));
    return HR_OK;
}

hr_status hr_table_assign_roles(hr_context *ctx, const hr_options *options, hr_table_reader *in) {
    const hr_data *schema = options->values[HR_READER_SCHEMA].data;
    casting c = {ctx, in, options, .schema = in->has_schema ? schema : NULL};
    hr_status status = HR_OK;
    HR_TRY(HR_ALLOC_ZERO(ctx, &in->columns, in->n_fields));
    for (int64_t f = 0; f < in->n_fields; f++)
        in->columns[f] = (hr_table_column){
            .kept_slot = HR_NOWHERE, .styles = in->allowed_styles, .style = HR_ALL_STYLES};
    HR_TRY(HR_ALLOC_ZERO(ctx, &c.ignored, in->n_fields));
    HR_TRY(hr_name_index_open(ctx, &in->field_names, &c.index));
    HR_TRY(cast_all(&c));
    in->like->matrix.n_cols = in->n_features;
    in->like->table.reading.n_fields = in->has_header ? 0 : (int32_t)in->n_fields;
    status = HR_ALLOC_ZERO(ctx, &in->like->table.is_date, in->n_features);
done:
    hr_name_index_close(ctx, &c.index);
    hr_free(ctx, c.ignored);
    return status;
}
