/* Finding a table's delimiter and its header from the shapes of its first records. */
#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "io/numbers.h"
#include "io/table/table.h"

enum { MOST_RECORDS = 128, FIRST_HEAD = 1 << 16, LONGEST_HEAD = 1 << 24 };

/* A column takes some hundred bytes, though its text may be one delimiter. */
enum { MOST_COLUMNS = 1 << 22 };

typedef struct shape {
    hr_cursor start;
    int64_t n_fields, n_filled, n_numbers;
    int64_t reach; /* The fields up to the last that is filled. */
    bool faulty, has_known;
} shape;

/* The first records that are not blank. */
typedef struct outline {
    shape records[MOST_RECORDS];
    int64_t n;
} outline;

static shape take_shape(hr_cursor *cursor, const char *known) {
    cursor->fault = HR_QUOTES_FINE;
    shape s = {.start = *cursor};
    do {
        const hr_token field = hr_trim(hr_field_next(cursor));
        s.n_fields++;
        if (field.first == field.last) continue;
        s.n_filled++;
        s.reach = s.n_fields;
        s.n_numbers += hr_number_styles(field) != 0;
        s.has_known = s.has_known || (known && hr_skip_word(field.first, known) == field.last);
    } while (!cursor->record_over);
    s.faulty = cursor->fault != HR_QUOTES_FINE;
    return s;
}

static void trace(hr_cursor cursor, const char *known, outline *o) {
    for (o->n = 0; o->n < MOST_RECORDS && cursor.at < cursor.last;) {
        if (hr_record_is_blank(cursor.dialect, cursor.at)) hr_record_skip(&cursor);
        else o->records[o->n++] = take_shape(&cursor, known);
    }
}

static int64_t width_of(const shape *s) { return s->n_fields; }
static int64_t reach_of(const shape *s) { return s->reach; }

/* The commonest value of a measure, and of equally common ones the largest. */
static int64_t usual(const outline *o, int64_t (*measure)(const shape *), int64_t *n_alike) {
    int64_t best = 0;
    *n_alike = 0;
    for (int64_t i = 0; i < o->n; i++) {
        const int64_t value = measure(&o->records[i]);
        int64_t n = 0;
        for (int64_t j = 0; j < o->n; j++)
            n += measure(&o->records[j]) == value && !o->records[j].faulty;
        if (n < *n_alike || (n == *n_alike && value <= best)) continue;
        best = value;
        *n_alike = n;
    }
    return best;
}

/* How well a delimiter parts the records. One that leaves most of them whole must at least part the
 * one with the known name; titles can outnumber the rows of a short table. */
static int64_t score(const outline *o) {
    outline parted = {.n = 0};
    bool has_known = false;
    for (int64_t i = 0; i < o->n; i++) {
        if (o->records[i].n_fields == 1) continue;
        parted.records[parted.n++] = o->records[i];
        has_known = has_known || o->records[i].has_known;
    }
    int64_t n_alike = 0;
    usual(&parted, width_of, &n_alike);
    if (has_known) return MOST_RECORDS + n_alike;
    return 2 * parted.n >= o->n ? n_alike : 0;
}

/* Commas come last, since they are the likeliest to occur in every row as something else. */
static char choose_delimiter(hr_cursor cursor, const char *known, bool prefers_tabs) {
    char best = prefers_tabs ? '\t' : ',';
    int64_t best_score = 0;
    for (const char *candidate = "\t;|,"; *candidate; candidate++) {
        outline o;
        cursor.dialect.delimiter = *candidate;
        trace(cursor, known, &o);
        const int64_t points = score(&o);
        if (points <= best_score) continue;
        best = *candidate;
        best_score = points;
    }
    return best;
}

static bool is_mostly_filled(const shape *s, int64_t reach) {
    return 2 * s->n_filled > reach || (s->reach >= reach && s->n_filled + 1 >= reach);
}

/* A title is shorter or emptier than the rows. */
static const shape *choose_header(const outline *o) {
    int64_t n_alike = 0;
    const int64_t reach = usual(o, reach_of, &n_alike);
    const shape *end = o->records + o->n;
    const shape *header = o->records;
    while (header < end && (header->reach < reach || !is_mostly_filled(header, reach))) header++;
    if (header == end) header = o->records;
    if (header->has_known) return header;
    /* Below a row of the full width, only a second row of names can be the header. */
    for (const shape *s = o->records; s < end && s <= header + 1; s++)
        if (s->has_known && (s < header || s->n_numbers == 0)) return s;
    /* A header with too few names must not make the first row pass for one. */
    const bool after_names = header > o->records && is_mostly_filled(header - 1, reach);
    return after_names && header->n_numbers > 0 ? header - 1 : header;
}

/* A field without a name goes by its number. */
static hr_status add_name(hr_context *ctx, hr_table_reader *in, hr_token name) {
    hr_strings *names = &in->field_names;
    if (name.first == name.last)
        return hr_strings_add(ctx, names, hr_format_real((double)names->n + 1).text);
    HR_CHECK(hr_text_refuse_binary(ctx, &in->text, in->header_line, name));
    return hr_strings_add_span(ctx, names, name.first, hr_token_size(name));
}

static hr_status check_width(hr_context *ctx, const hr_table_reader *in) {
    if (in->n_fields <= MOST_COLUMNS) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s, line %" PRId64 ": a table may have at most %d columns, and there are "
                   "%" PRId64,
                   in->name, in->header_line, MOST_COLUMNS, in->n_fields);
}

/* Whether the names are 0, 1, 2 and so on, as pandas writes for an array. */
static bool counts_from_zero(const hr_strings *names) {
    for (int64_t i = 0; i < names->n; i++)
        if (strcmp(hr_strings_at(names, i), hr_format_real((double)i).text) != 0) return false;
    return true;
}

/* A row with numbers may be data, unless it has a name that is known. A target given as a number
 * is no such name, since it may mean a column's position. */
static bool is_sure_header(const hr_table_reader *in, const shape *header, const char *known) {
    if (header->n_numbers == 0 || in->header_stated || counts_from_zero(&in->field_names))
        return true;
    return header->has_known && (in->has_schema || !hr_number_styles(hr_token_of(known)));
}

static hr_status take_header(hr_context *ctx, hr_table_reader *in, const shape *header,
                             const char *known, hr_cursor *cursor) {
    *cursor = header->start;
    in->n_fields = header->reach;
    HR_CHECK(check_width(ctx, in));
    for (int64_t f = 0; f < header->n_fields; f++) {
        const hr_token name = hr_trim(hr_field_next(cursor));
        if (f < in->n_fields) HR_CHECK(add_name(ctx, in, name));
    }
    if (header->faulty) return hr_table_refuse_quotes(ctx, in, in->header_line, cursor->fault);
    if (is_sure_header(in, header, known)) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s, line %" PRId64 ": the first row has numbers in it; give --no-header if it "
                   "is data, or --header if it names the columns",
                   in->name, in->header_line);
}

static hr_status number_fields(hr_context *ctx, hr_table_reader *in, const outline *o) {
    for (const shape *s = o->records; s < o->records + o->n; s++)
        if (s->n_fields == in->usual_width) in->n_fields = hr_max(in->n_fields, s->reach);
    /* To a model, empty cells at the end may be gaps. */
    if (in->usual_width <= in->trained_width) in->n_fields = in->usual_width;
    HR_CHECK(check_width(ctx, in));
    for (int64_t f = 0; f < in->n_fields; f++) HR_CHECK(add_name(ctx, in, (hr_token){0}));
    return HR_OK;
}

/* Passes a byte-order mark, and the line "sep=;" that tells Excel the delimiter. */
static void take_preamble(hr_cursor *cursor) {
    if (!strncmp(cursor->at, "\xef\xbb\xbf", 3)) cursor->at += 3;
    const char *mark = hr_skip_word(cursor->at, "sep=");
    if (!mark || !*mark || !strchr(",;\t|", *mark) || (mark[1] != '\n' && mark[1] != '\r')) return;
    if (!cursor->dialect.delimiter) cursor->dialect.delimiter = *mark;
    hr_field_leave(cursor, mark + 1);
}

static hr_status find_in_head(hr_context *ctx, hr_table_reader *in, const char *known,
                              hr_cursor *cursor) {
    take_preamble(cursor);
    if (!cursor->dialect.delimiter)
        cursor->dialect.delimiter = choose_delimiter(*cursor, known, in->prefers_tabs);
    in->dialect = cursor->dialect;
    outline o;
    trace(*cursor, known, &o);
    if (o.n == 0) return hr_fail(ctx, HR_ERR_DATA, "%s has no rows", in->name);
    const shape *first = in->has_header ? choose_header(&o) : o.records;
    in->header_line = first->start.line;
    int64_t n_alike = 0;
    in->usual_width = usual(&o, width_of, &n_alike);
    HR_CHECK(in->has_header ? take_header(ctx, in, first, known, cursor)
                            : number_fields(ctx, in, &o));
    if (in->n_fields > 0) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA, "%s, line %" PRId64 ": the first row has only blanks",
                   in->name, in->header_line);
}

/* Takes lines enough for an outline, with some to spare for blank ones and for quotes. */
static hr_status take_head(hr_context *ctx, hr_text *text, hr_token *head) {
    for (int64_t size = FIRST_HEAD;; size *= 2) {
        HR_CHECK(hr_text_next(ctx, text, size, head));
        int64_t n_lines = 0;
        for (const char *p = head->first; p < head->last; p = hr_next_line(p)) n_lines++;
        if (n_lines / 2 >= MOST_RECORDS || size >= LONGEST_HEAD || hr_text_is_over(text))
            return HR_OK;
        hr_text_give_back(text, hr_token_size(*head));
    }
}

/* Other formats, compressed data and UTF-16 show in the first bytes. */
static hr_status refuse_other_formats(hr_context *ctx, const hr_text *text, hr_token head) {
    enum { TELLING_BYTES = 16 };
    const hr_token start = {head.first, head.first + hr_min(hr_token_size(head), TELLING_BYTES)};
    const bool has_zero = memchr(start.first, 0, hr_token_size(start)) != NULL;
    return has_zero ? hr_text_refuse_binary(ctx, text, 1, start) : HR_OK;
}

hr_status hr_table_find_layout(hr_context *ctx, hr_table_reader *in, const char *known) {
    hr_token head = {0};
    HR_CHECK(take_head(ctx, &in->text, &head));
    if (head.first == head.last) return hr_fail(ctx, HR_ERR_DATA, "%s has no rows", in->name);
    HR_CHECK(refuse_other_formats(ctx, &in->text, head));
    char *spare = NULL;
    HR_CHECK(HR_ALLOC(ctx, &spare, hr_token_size(head)));
    hr_cursor cursor = {head.first, head.last, in->dialect, .line = 1, .spare = spare};
    const hr_status status = find_in_head(ctx, in, known, &cursor);
    hr_text_give_back(&in->text, head.last - cursor.at);
    in->text.line = cursor.line;
    hr_free(ctx, spare);
    return status;
}
