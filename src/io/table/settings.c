/* The options that say how a table's cells are written, and what a schema adds to them. */
#include "core/context.h"
#include "io/names.h"
#include "io/numbers.h"
#include "io/table/table.h"

static const char *const usual_gaps[] = {"NA",  "?",    "N/A",  "n/a",  "NaN",  "nan",
                                         "NAN", "NULL", "null", "#N/A", "<NA>", "\\N"};

bool hr_table_is_gap(const hr_table_reader *in, hr_cell_kind kind, hr_token cell) {
    if (cell.first == cell.last || hr_levels_find(&in->gap_words, cell) != HR_NO_LEVEL) return true;
    /* Among numbers or dates, the usual words can mean nothing else. */
    for (int64_t i = 0; in->own_gap_words && kind != HR_WORDS && i < HR_COUNT_OF(usual_gaps); i++)
        if (hr_tokens_equal(cell, hr_token_of(usual_gaps[i]))) return true;
    return false;
}

static hr_status set_gap_words(hr_context *ctx, const hr_option_value *option,
                               const hr_table *trained, hr_table_reader *in) {
    hr_table *table = &in->like->table;
    hr_strings *own = &table->gap_words;
    in->own_gap_words = option->word == HR_NO_WORD || trained->reading.own_gap_words;
    table->reading.own_gap_words = in->own_gap_words;
    if (option->word == HR_NO_WORD) HR_CHECK(hr_split_names(ctx, option->text, own));
    else
        HR_CHECK(
            hr_strings_add_packed(ctx, own, trained->gap_words.bytes, trained->gap_words.n_bytes));

    for (int64_t i = 0; i < (in->own_gap_words ? own->n : HR_COUNT_OF(usual_gaps)); i++) {
        const char *word = in->own_gap_words ? hr_strings_at(own, i) : usual_gaps[i];
        int64_t level = 0;
        HR_CHECK(hr_levels_add(ctx, &in->gap_words, hr_token_of(word), &level));
    }
    return HR_OK;
}

/* Leaves the delimiter 0 if the text is to show it. */
static hr_status set_delimiter(hr_context *ctx, const hr_option_value *option, char *delimiter) {
    const char *text = option->text;
    if (!strcmp(text, "auto")) return HR_OK;
    if (!strcmp(text, "tab") || !strcmp(text, "\\t")) text = "\t";
    *delimiter = *text;
    if (strlen(text) == 1 && strchr(",;\t|: ~^!#$%&*/=@\x01\x1f", *text)) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION,
                   "delimiter is %s; it must be auto, tab, a space or one mark such as , ; or |",
                   hr_quote(hr_token_of(text)).text);
}

static int32_t mark_of(const hr_option_value *option) {
    return option->word == 0 ? 0 : *option->text;
}

static unsigned styles_of(const hr_reading *reading) {
    unsigned styles = HR_ALL_STYLES;
    if (reading->decimal) styles &= reading->decimal == '.' ? HR_POINT_STYLES : HR_COMMA_STYLES;
    if (reading->thousands)
        styles &= reading->thousands == ',' ? HR_POINT_GROUPED : HR_COMMA_GROUPED;
    return styles;
}

hr_status hr_table_configure(hr_context *ctx, const hr_options *options, hr_table_reader *in) {
    const hr_option_value *values = options->values;
    const hr_data *schema = values[HR_READER_SCHEMA].data;
    const hr_table *trained = schema ? &schema->table : &(const hr_table){0};
    hr_reading *reading = &in->like->table.reading;
    reading->decimal = mark_of(&values[HR_READER_DECIMAL]);
    reading->thousands = mark_of(&values[HR_READER_THOUSANDS]);
    in->allowed_styles = styles_of(reading);
    in->trained_styles = styles_of(&trained->reading);
    if (!in->allowed_styles)
        return hr_fail(ctx, HR_ERR_OPTION, "decimal and thousands cannot both be '%c'",
                       reading->decimal);
    in->date_order = (hr_date_order)values[HR_READER_DATE_ORDER].word;
    in->trained_order = (hr_date_order)trained->reading.date_order;

    const hr_option_value *header = &values[HR_READER_HEADER];
    in->header_stated = header->word == HR_NO_WORD;
    in->has_header = in->header_stated ? header->number != 0.0 : trained->reading.n_fields == 0;
    in->has_schema = schema && schema->names.n > 0;
    in->trained_width = trained->reading.n_fields;
    in->totals = (hr_totals)values[HR_READER_TOTALS].word;
    in->dialect.quoting = values[HR_READER_QUOTING].number != 0.0;
    HR_CHECK(set_delimiter(ctx, &values[HR_READER_DELIMITER], &in->dialect.delimiter));
    return set_gap_words(ctx, &values[HR_READER_NA_VALUES], trained, in);
}
