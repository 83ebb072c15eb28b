/* Warning of columns that a model should probably not learn from.
 *
 * A sample of the rows is sorted by each column in turn. In an identifier no two neighbours are
 * equal. In a column that gives the target away, neighbours have nearly the same target: the sum of
 * their differences is a tiny share of what it would be in a random order. Values count by rank, so
 * neither the shape of the relation nor an outlier matters. */
#include "transform/suspects.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/random.h"
#include "core/ranks.h"
#include "data/digest.h"
#include "io/dates.h"
#include "transform/match.h"

enum {
    LEAST_ROWS = 50,
    SAMPLE_CELLS = 1 << 21,
    LEAST_SAMPLE = 256,
    MOST_SAMPLE = 4096,
    LEAST_EVIDENCE = 20, /* Pairs of neighbours that would differ by chance. */
    MOST_WARNINGS = 5
};

static const double distinct_share = 0.95; /* At least, in an identifier. */
static const double leak_share = 0.01;     /* At most, in a column that gives the target away. */

typedef struct item {
    double key;
    int64_t row;
    double answer; /* The class, or the rank of the value. */
} item;

typedef struct sample {
    item *items;
    int64_t n, n_classes;
    hr_span own_rows; /* Rows count through all ranks, each of which has the whole sample. */
    int64_t n_all_rows;
    double chance; /* The mean difference between the answers of two rows. */
} sample;

/* Gaps come last. Ties are in a random order, since a file may be sorted by its target. */
static int by_key(const void *left, const void *right) {
    const item *a = left;
    const item *b = right;
    if (!isnan(a->key) != !isnan(b->key)) return isnan(a->key) ? 1 : -1;
    if (a->key < b->key || a->key > b->key) return a->key < b->key ? -1 : 1;
    return (hr_random(0, a->row) > hr_random(0, b->row)) -
           (hr_random(0, a->row) < hr_random(0, b->row));
}

static double difference(const sample *s, const item *a, const item *b) {
    const double gap = a->answer - b->answer;
    return s->n_classes > 0 ? gap != 0.0 : gap * gap;
}

static bool is_own(const sample *s, int64_t row) {
    return row >= s->own_rows.first && row < s->own_rows.last;
}

/* Sorts by the keys that each rank has set for its own rows. */
static hr_status sort(hr_context *ctx, const sample *s) {
    for (item *it = s->items; it < s->items + s->n; it++)
        if (!is_own(s, it->row)) it->key = 0.0;
    HR_CHECK(hr_ranks_merge(ctx, s->items, s->n * (int64_t)sizeof *s->items));
    qsort(s->items, s->n, sizeof *s->items, by_key);
    return HR_OK;
}

/* Sorted by answer, rows of one class or value are a run. */
static hr_status take_answers(hr_context *ctx, const hr_training *training, sample *s) {
    for (item *it = s->items; it < s->items + s->n; it++) {
        const int64_t at = (it->row - s->own_rows.first) * training->n_outputs;
        if (is_own(s, it->row))
            it->key = training->classes ? training->row_class[at] : training->targets[at];
    }
    HR_CHECK(sort(ctx, s));
    for (int64_t first = 0, last = 0; first < s->n; first = last) {
        while (last < s->n && s->items[last].key == s->items[first].key) last++;
        const double share = (double)(last - first) / (double)s->n;
        const double rank = (double)(first + last) / (double)(2 * s->n) - 0.5;
        for (int64_t i = first; i < last; i++) s->items[i].answer = rank;
        s->chance += training->classes ? share * (1.0 - share) : 2.0 * share * rank * rank;
        s->n_classes += training->classes != NULL;
    }
    return HR_OK;
}

/* One row from each of so many equal stretches, if it has weight. */
static hr_status take_sample(hr_context *ctx, const hr_data *table, sample *s) {
    HR_CHECK(hr_ranks_place(ctx, table->matrix.n_rows, &s->own_rows.first, &s->n_all_rows));
    s->own_rows.last = s->own_rows.first + table->matrix.n_rows;
    const int64_t n_rows = s->n_all_rows;
    const int64_t size = hr_max(LEAST_SAMPLE, SAMPLE_CELLS / table->matrix.n_cols);
    const int64_t n = hr_min(n_rows, hr_min(size, MOST_SAMPLE));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &s->items, n));
    for (int64_t i = 0; i < n; i++) {
        const int64_t first = i * n_rows / n;
        const int64_t length = (i + 1) * n_rows / n - first;
        const int64_t row = first + (int64_t)hr_random_below(hr_random(1, i), length);
        if (is_own(s, row) && hr_row_counts(table, row - s->own_rows.first))
            s->items[s->n++].row = row;
    }
    return HR_GATHER(ctx, &s->items, &s->n);
}

/* "id", "user_id" or "UserID", but not "paid". */
static bool is_named_id(const char *name) {
    const size_t n = strlen(name);
    if (n < 2 || strcasecmp(name + n - 2, "id") != 0) return false;
    return n == 2 || strchr("_ .-", name[n - 3]) || (name[n - 2] == 'I' && name[n - 3] >= 'a');
}

/* Whole numbers must also count the rows, more or less, or be named as identifiers. */
static bool is_identifier(const hr_data *table, int64_t column, hr_column_kind kind,
                          const sample *s) {
    int64_t n_distinct = 1;
    bool are_whole = true;
    for (const item *it = s->items + 1; it < s->items + s->n; it++) {
        n_distinct += it->key > it[-1].key;
        are_whole &= it->key == trunc(it->key);
    }
    if (kind == HR_COLUMN_DATE || (double)n_distinct < distinct_share * (double)s->n) return false;
    if (kind == HR_COLUMN_CATEGORY) return true;
    const double range = s->items[s->n - 1].key - s->items[0].key;
    const double n_rows = (double)s->n_all_rows;
    const bool counts_rows = n_distinct == s->n && range > 0.9 * n_rows && range < 2.0 * n_rows;
    return are_whole && (counts_rows || is_named_id(hr_data_column_name(table, column)));
}

/* Categories have no order, so only rows of one level are neighbours. Along a column of numbers
 * even perfect classes must meet somewhere. */
static bool gives_away(hr_column_kind kind, const sample *s) {
    const bool by_level = kind == HR_COLUMN_CATEGORY;
    int64_t n_pairs = 0;
    double sum = by_level || s->n_classes == 0 ? 0.0 : (double)(1 - s->n_classes);
    for (const item *it = s->items + 1; it < s->items + s->n; it++) {
        if (by_level && it->key != it[-1].key && !isnan(it[-1].key)) continue;
        sum += difference(s, it, it - 1);
        n_pairs++;
    }
    const double by_chance = s->chance * (double)n_pairs;
    const double evidence = s->n_classes > 0 ? by_chance : 6.0 * by_chance; /* Ranks: 1/6 a pair. */
    return 2 * n_pairs >= s->n && evidence >= LEAST_EVIDENCE && sum <= leak_share * by_chance;
}

/* A file's reader would have taken them for dates, unless it was told not to. */
static bool holds_dates_as_text(const hr_data *table, int64_t column) {
    enum { N_TRIED = 20 };
    const hr_categories *given = table->origin.name ? NULL : hr_categories_of(table, column);
    hr_date_order shown = HR_ORDER_UNKNOWN;
    int64_t n = 0;
    while (given && n < hr_min(N_TRIED, given->names.n) &&
           hr_date_fits(hr_token_of(hr_strings_at(&given->names, n)), &shown))
        n++;
    return n == N_TRIED;
}

/* Ranks number their categories differently, so those go by their names. */
static hr_status sort_by_column(hr_context *ctx, const hr_data *table, int64_t column,
                                const sample *s) {
    const hr_categories *levels = hr_categories_of(table, column);
    for (item *it = s->items; it < s->items + s->n; it++) {
        if (!is_own(s, it->row)) continue;
        it->key = hr_matrix_at(&table->matrix, it->row - s->own_rows.first, column);
        if (levels && !isnan(it->key))
            it->key = (double)hr_text_digest(hr_strings_at(&levels->names, (int64_t)it->key));
    }
    return sort(ctx, s);
}

static bool warn_of_column(hr_context *ctx, const hr_data *table, int64_t column, const sample *s) {
    if (holds_dates_as_text(table, column))
        hr_warn(ctx, HR_WARN_DATA,
                "column %s holds dates as text, which count as categories; convert them to dates",
                hr_column_label(table, column).text);
    const hr_column_kind kind = hr_data_column_kind(table, column);
    if (is_identifier(table, column, kind, s)) {
        hr_warn(ctx, HR_WARN_DATA,
                "column %s looks like an identifier, since its values hardly ever repeat; if it "
                "is one, ignore it",
                hr_column_label(table, column).text);
        return true;
    }
    if (!gives_away(kind, s)) return false;
    hr_warn(ctx, HR_WARN_DATA,
            "column %s by itself all but gives the target away; if new rows will not have it, "
            "ignore it",
            hr_column_label(table, column).text);
    return true;
}

hr_status hr_suspects_warn(hr_context *ctx, const hr_data *table, const hr_training *training) {
    hr_status status = HR_OK;
    sample s = {0};
    HR_TRY(take_sample(ctx, table, &s));
    if (s.n < LEAST_ROWS) goto done;
    if (training->classes || training->targets) HR_TRY(take_answers(ctx, training, &s));
    for (int64_t c = 0, n_warned = 0; c < table->matrix.n_cols && n_warned < MOST_WARNINGS; c++) {
        HR_TRY(hr_poll(ctx));
        HR_TRY(sort_by_column(ctx, table, c, &s));
        n_warned += warn_of_column(ctx, table, c, &s);
    }
done:
    hr_free(ctx, s.items);
    return status;
}
