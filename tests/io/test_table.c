/* Reading CSV and TSV. test_tables.py checks the fields of generated files against Python's. */
#include <time.h>

#include "reading.h"
#include "support/random.h"

/* As "a:date,b:number>y; 0,2>yes; ...", with categories in quotes and _ for a gap. */
static const char *table_text(const hr_data *data) {
    static const char *const kinds[] = {"", ":category", ":date"};
    const hr_target *target = &data->target;
    const int64_t n_cols = data->matrix.n_cols;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (int64_t c = 0; c < n_cols; c++)
        fprintf(out, "%s%s%s", c ? "," : "", hr_data_column_name(data, c),
                kinds[hr_data_column_kind(data, c)]);
    for (int64_t t = 0; t < target->n_targets; t++)
        fprintf(out, ">%s", hr_data_target_name(data, t));
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        for (int64_t c = 0; c < n_cols; c++) {
            const double x = hr_matrix_at(&data->matrix, row, c);
            fputs(c ? "," : "; ", out);
            if (isnan(x)) fputc('_', out);
            else if (hr_data_column_kind(data, c) != HR_COLUMN_CATEGORY) fprintf(out, "%.15g", x);
            else fprintf(out, "'%s'", hr_data_category(data, c, (int64_t)x));
        }
        for (int64_t i = row * target->n_targets; i < (row + 1) * target->n_targets; i++) {
            if (target->numbers) fprintf(out, ">%.15g", target->numbers[i]);
            else fprintf(out, ">'%s'", hr_strings_at(&target->text, i));
        }
    }
    fclose(out);
    return keep(text, free);
}

static const char *csv(const char *text) { return named_file("a.csv", text_blob(text)); }

typedef struct example {
    const char *text, *settings, *want;
} example;

static void assert_examples(hr_context *ctx, const example *examples, int64_t n) {
    for (const example *e = examples; e < examples + n; e++)
        assert_string_equal(table_text(read_data(ctx, csv(e->text), e->settings)), e->want);
}

static void a_table_is_the_same_however_it_was_saved(void **state) {
    static const char *const saved[] = {
        "x,town,y\n1.5,Köln,no\n,a b,yes\n1200,,no\n",
        "x,town,y\r\n1.5,Köln,no\r\nNA,a b,yes\r\n1.2e3,?,no",
        "x,town,y\r1.5,Köln,no\rnan,a b,yes\r+1200,NULL,no\r",
        "\uFEFF\"x\",\"town\",\"y\"\n\"1.5\",\"Köln\",\"no\"\n\"\",\"a b\",yes\n1200,\"\",no\n",
        "x;town;y\n1,5;Köln;no\n;a b;yes\n1 200;;no\n",
        "sep=;\nx;town;y\n1,5;Köln;no\n;a b;yes\n1.200,0;;no\n",
        "x\ttown\ty\n1.5\tKöln\tno\n\ta b\tyes\n1,200.0\t\tno\n",
        "x | town | y\n1.5 | Köln | no\n | a b | yes\n1'200 | | no\n",
        " x , town , y \n 1.5 ,\u00a0Köln, no\n , \"a b\" ,yes\n1200\t,,no\n",
        "Sales, by town\nMade 2020\n\nx,town,y\n\n1.5,Köln,no\n,,\n,a b,yes\n1200,,no\n\n \n",
        "Sales,,,\n,,,\nx,town,y,\n1.5,Köln,no,\n,a b,yes,\n1200,,no,\n",
        "inputs,inputs,answer\nx,town,y\n1.5,Köln,no\n,a b,yes\n1200,,no\n",
    };
    for (int64_t i = 0; i < HR_COUNT_OF(saved); i++)
        assert_string_equal(table_text(read_data(*state, csv(saved[i]), "target=Y")),
                            "x,town:category>y; 1.5,'Köln'>'no'; _,'a b'>'yes'; 1200,_>'no'");
}

static void kinds_and_roles(void **state) {
    static const example examples[] = {
        {"zip,n\n01234,7\n99999,0\n", "", "zip:category,n; '01234',7; '99999',0"},
        {"id\n9007199254740993\n5\n", "", "id:category; '9007199254740993'; '5'"},
        {"a\nx\ny\n3\n", "", "a:category; 'x'; 'y'; '3'"},
        {"a,b\n,1\n,2\n", "", "a,b; _,1; _,2"},
        {"a\n\"say \"\"hi\"\",\r\nthen\"\n5\" pipe\n", "",
         "a:category; 'say \"hi\",\nthen'; '5\" pipe'"},
        {",a\n0,5\n", "", "1,a; 0,5"},
        {"0,1\n5,6\n", "", "0,1; 5,6"},
        {"land,2019\nfr,6\n", "target=land", "2019>land; 6>'fr'"},
        {"a,b,c,d\n1,2,3,4\n", "target=d,a ignore=b", "c>d>a; 3>4>1"},
        {"a,y\n1,2\n", "target=y categorical=a,y", "a:category>y; '1'>'2'"},
        {"a,A,É\n1,2,3\n", "target=A ignore=é", "a>A; 1>2"},
        {"\"a,b\",c,d\n1,2,3\n", "ignore=a\\,b,c", "d; 3"},
        {"a,a,b\n1,2,3\n", "ignore=a", "b; 3"},
        {"a,b\nNA,-99\nEU,NA\n", "na_values=-99", "a:category,b; 'NA',_; 'EU',_"},
        {"a;b\n1,234;2,5\n", "", "a,b; 1.234,2.5"},
        {"a,b\n\"12,34,567.5\",\u22123\n", "", "a,b; 1234567.5,-3"},
        {"a,b\n03/04/1970,13/01/1970\n", "", "a:date,b:date; 7948800,1036800"},
        {"a b\n1 2\n", "ignore=", "a b:category; '1 2'"},
        {"a:b\n1:2\n", "delimiter=:", "a,b; 1,2"},
        {"a,b\nTotal,1\nx,2\nTotal,3\n", "", "a:category,b; 'Total',1; 'x',2; 'Total',3"},
    };
    assert_examples(*state, examples, HR_COUNT_OF(examples));
}

static void what_is_ambiguous_names_the_flag_that_settles_it(void **state) {
    static const struct {
        const char *text, *place, *flag, *settings, *want;
    } cases[] = {
        {"a\n7\n\"1,234\"\n", "line 3: '1,234'", "--thousands ,", "thousands=,", "a; 7; 1234"},
        {"a;b\n1,234;5\n", "line 2: '1,234'", "--decimal ,", "decimal=,", "a,b; 1.234,5"},
        {"a;b\n1.234;2,5\n", "line 2: '1.234'", "--thousands .", "thousands=.", "a,b; 1234,2.5"},
        {"a\n03/04/1970\n", "line 2: '03/04/1970'", "--date-order month-first",
         "date_order=month-first", "a:date; 5356800"},
        {"a\n1\nsoon\n3\n", "line 3: 'soon'", "--na-values", "na_values=soon", "a; 1; _; 3"},
        {"a\n$5\n", "line 2: '$5'", "--categorical 'a'", "categorical=a", "a:category; '$5'"},
        {"a\nK\xf6ln\n", "line 2: 'K\\xf6ln'", "--encoding", "encoding=CP1252",
         "a:category; 'Köln'"},
        {"1,2\n3,4\n", "line 1", "--no-header", "header=false target=2", "1>2; 1>2; 3>4"},
        {"x,2019\ny,4\n", "line 1", "--header", "header=true", "x:category,2019; 'y',4"},
        {"a,b\nx,1\nTotal,1\n", "line 3", "--totals skip", "totals=skip", "a:category,b; 'x',1"},
        {"a\n\"x\ny\n", "line 2: a quote", "--no-quoting", "quoting=false",
         "a:category; '\"x'; 'y'"},
        {"a,a,b\n1,2,3\n", "line 1: columns 1 and 2", "--ignore 'a'", "ignore=a", "b; 3"},
    };
    hr_context *ctx = *state;
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const char *path = csv(cases[i].text);
        assert_fails(ctx, try_read(ctx, path, ""), HR_ERR_DATA, cases[i].place, cases[i].flag);
        assert_string_equal(table_text(read_data(ctx, path, cases[i].settings)), cases[i].want);
    }
}

static void faults_are_named(void **state) {
    static const example faults[] = {
        {"", "", "has no rows"},
        {"a,b\n", "", "has no rows"},
        {"a,b\n1,2\n\n3\n4,5\n", "", "line 4: the row has 1 field where 2"},
        {"a,b\n\"x\ny\",2\n3,4,5\n", "", "line 4: the row has 3 fields where 2"},
        {"a,b\n1,\n2,\n3,4,\n", "", "line 4: the row has 3 fields"},
        {"a,b\n\"x\"y,2\nz,3\n", "", "line 2: a field goes on after its closing quote"},
        {"a;b\n1.5;0\n2,5;0\n", "", "line 3: '2,5' in the column 'a' has another decimal mark"},
        {"a\n13/01/2020\n01/13/2020\n", "", "line 3: '01/13/2020' in the column 'a' has its month"},
        {"a\n2020-02-28\n2021-02-29\n", "", "line 3: '2021-02-29' in the column 'a' is not a date"},
        {"a\n-\n-\n-\n-\n-\n-\n-\n-\n-\n-\n1\n2\n3\n4\n5\n6\n7\n8\n9\n", "", "line 2: '-'"},
        {"a,y\n1,x\n2,\n", "target=y", "line 3: the cell in the target column 'y' is empty"},
        {"a,w\n1,1\n2,-1\n", "weight=w", "line 3: the weight is -1"},
        {"1,x\n2,y\n", "target=1", "give --no-header"},
        {"a,b\nx,u\nx,v\nx,yes\nx,w\n", "target=yes", "'yes', but the columns are 'a', 'b'"},
        {"a,b\n1,2\n", "target=a ignore=a", "cannot be both ignored and a target"},
        {"a,b\n1,2\n", "target=a labels=y.txt", "either labels"},
        {"a,b\n1,2\n", "target=a format=libsvm", "--format csv"},
        {"a,b\n1,2\n", "delimiter=ab", "delimiter is 'ab'"},
        {"a,b\n1,2\n", "decimal=, thousands=,", "cannot both be"},
    };
    hr_context *ctx = *state;
    for (const example *e = faults; e < faults + HR_COUNT_OF(faults); e++) {
        assert_int_not_equal(try_read(ctx, csv(e->text), e->settings), HR_OK);
        assert_contains(hr_context_message(ctx), e->want);
    }
    assert_fails(ctx,
                 try_read(ctx,
                          named_file("a.csv", BLOB("\xff\xfe"
                                                   "a\0\n\0")),
                          ""),
                 HR_ERR_DATA, "--encoding UTF-16");
}

static void remember(void *user, hr_warning kind, const char *message) {
    assert_int_equal(kind, HR_WARN_DATA);
    *(const char **)user = scratch_text("%s", message);
}

/* More rows than the sample that settles most columns. */
static const char *long_file(const char *first_rows, const char *ending) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("a,b\n", out);
    for (int i = 0; i < 70000; i++) fputs(first_rows, out);
    fputs(ending, out);
    fclose(out);
    return csv(keep(text, free));
}

static void late_rows_are_never_misread(void **state) {
    hr_context *ctx = *state;
    assert_fails(ctx, try_read(ctx, long_file("1,2\n", "3,x\n"), ""), HR_ERR_DATA,
                 "line 70002: 'x'");
    assert_fails(ctx, try_read(ctx, long_file("1,2\n", "3,007\n"), ""), HR_ERR_DATA,
                 "--categorical");
    assert_fails(ctx, try_read(ctx, long_file("1,2\n", "3,\"1,234\"\n"), ""), HR_ERR_DATA,
                 "ambiguous");
    const hr_data *data = read_data(ctx, long_file("02/01/1970,\n", "13/01/1970,x\n"), "");
    assert_near(hr_matrix_at(&data->matrix, 0, 0), 86400.0, 0.0);
    assert_string_equal(hr_data_category(data, 1, 0), "x");

    const char *warning = "";
    hr_context_on_warning(ctx, remember, (void *)&warning);
    read_data(ctx, long_file("-,0\n", "1,0\n2,0\n3,0\n4,0\n5,0\n6,0\n7,0\n8,0\n9,0\n"), "");
    assert_contains(warning, "'a' is read as categories, as its first rows have words");
    read_data(ctx, csv("a\n5 kg\n7 kg\n"), "");
    assert_contains(warning, "numbers with a unit");
    read_data(ctx, csv("a\nEU\nNA\n"), "");
    assert_contains(warning, "NA in the column 'a' is read as a gap");
}

static hr_status read_like(hr_context *ctx, const hr_data *schema, const char *text,
                           hr_data **data) {
    hr_options *options = reader_options(ctx, "");
    assert_ok(ctx, hr_options_set_data(ctx, options, "schema", schema));
    const hr_status status = hr_data_read(ctx, csv(text), options, data);
    keep_data(*data);
    return status;
}

static void a_schema_finds_columns_and_keeps_their_kinds(void **state) {
    hr_context *ctx = *state;
    const hr_data *schema = read_data(ctx, csv("n,c,d,y\n1,x,13/01/1970,u\n"), "target=y");
    hr_data *data = NULL;
    assert_ok(ctx, read_like(ctx, schema, "Y,more,D,C,N\n1,z,02/01/1970,5,007\n", &data));
    assert_string_equal(table_text(data), "n,c:category,d:date>y; 7,'5',86400>'1'");
    assert_fails(ctx, read_like(ctx, schema, "n,e\n1,2\n", &data), HR_ERR_SHAPE,
                 "columns 'c', 'd'");
    assert_fails(ctx, read_like(ctx, schema, "n,c,d\nx,x,\n", &data), HR_ERR_DATA, "line 2: 'x'");

    /* Rows to predict often have the target's column, empty. */
    assert_ok(ctx, read_like(ctx, schema, "n,c,d,y\n1,x,,\n", &data));
    assert_string_equal(table_text(data), "n,c:category,d:date; 1,'x',_");
    assert_fails(ctx, hr_data_refuse_no_target(ctx, data, "target"), HR_ERR_DATA,
                 "line 2: the cell in the target column 'y'");

    schema = read_data(ctx, csv("u,1,x\n"), "header=false target=1");
    assert_ok(ctx, read_like(ctx, schema, "v,2,z\n", &data));
    assert_string_equal(table_text(data), "2,3:category>1; 2,'z'>'v'");
    assert_ok(ctx, read_like(ctx, schema, "2,z\n", &data));
    assert_string_equal(table_text(data), "2,3:category; 2,'z'");
}

static void weights_groups_and_kept_cells(void **state) {
    hr_context *ctx = *state;
    const char *path = csv("id,w,g,a\n007,2,ann,1\n\" =x\",0.5,12,2\n3,1,ann,3\n");
    const hr_data *data = read_data(ctx, path, "keep=id ignore=id weight=w group=g");
    assert_string_equal(table_text(data), "a; 1; 2; 3");
    assert_memory_equal(data->weights, ((const double[]){2, 0.5, 1}), 3 * sizeof(double));
    assert_true(data->groups[0] == data->groups[2] && data->groups[0] != 12);
    assert_int_equal(data->groups[1], 12);
    assert_string_equal(hr_data_kept_text(data, 0, 0), "007");
    assert_string_equal(hr_data_kept_text(data, 1, 0), " =x");

    const char *rows = scratch_file("1 qid:5 1:2\n0 qid:5 1:3\n");
    assert_any_split_gives(ctx, rows, scratch_text("groups=%s", scratch_file("7\n9\n")),
                           "0@1 1=1 q7 1:2;1@2 0=0 q9 1:3;");
    assert_fails(ctx, try_read(ctx, rows, scratch_text("groups=%s", scratch_file("7\n"))),
                 HR_ERR_SHAPE, "1 groups");
}

static void any_chunk_size_and_any_range_give_the_same_rows(void **state) {
    const char *path =
        csv("Title\r\nnote;a;y\r\n\"x\n1;2;3\n\"\"\";1,5;u\r\n\r\n;;\nq\"r;;v\n\";\";3;u");
    assert_any_split_gives(*state, path, "target=y ignore=note", "0@3 u 1.5;1@8 v nan;2@9 u 3;");
}

/* Slices begin inside quoted text that looks like rows. libc is the oracle for the values. */
static void generated_rows_are_exact_on_any_number_of_threads(void **state) {
    enum { N_ROWS = 6000 };
    static const char *const date_forms[] = {"%FT%TZ", "%d/%m/%Y %H:%M:%S",
                                             "\"%b %d, %Y %I:%M:%S %p\"", "%d %B %Y %T",
                                             "%Y/%m/%d %T +00:00"};
    hr_context *ctx = *state;
    double *want = SCRATCH(double, 2L * N_ROWS);
    uint64_t seed = 1;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("note,x,when,c\n", out);
    for (int64_t row = 0; row < N_ROWS; row++) {
        char cell[64];
        fputc('"', out);
        for (int64_t n = row % 1500 ? random_below(&seed, 4) : 20000; n > 0; n--)
            fputs("\"\",2,,c\n", out);
        snprintf(cell, sizeof cell, "%.*g", 1 + (int)random_below(&seed, 17),
                 ldexp(random_between(&seed, -1, 1), (int)random_below(&seed, 60) - 30));
        want[2 * row] = strtod(cell, NULL);
        fprintf(out, "\",%s,", cell);
        const time_t when = (time_t)random_between(&seed, -5e9, 9e9);
        want[2 * row + 1] = (double)when;
        strftime(cell, sizeof cell, date_forms[row % HR_COUNT_OF(date_forms)], gmtime(&when));
        fprintf(out, "%s,c%" PRId64 "\n", cell, row / 3);
    }
    fclose(out);
    const char *path = csv(keep(text, free));
    for (int n_threads = 1; n_threads <= 5; n_threads += 2) {
        assert_ok(ctx, hr_context_set(ctx, "threads", scratch_text("%d", n_threads)));
        const hr_data *data =
            read_data(ctx, n_threads == 3 ? piped(path) : path, "format=csv ignore=note");
        assert_int_equal(data->matrix.n_rows, N_ROWS);
        for (int64_t row = 0; row < N_ROWS; row++) {
            assert_near(hr_matrix_at(&data->matrix, row, 0), want[2 * row], 0.0);
            assert_near(hr_matrix_at(&data->matrix, row, 1), want[2 * row + 1], 0.0);
            const char *name =
                hr_data_category(data, 2, (int64_t)hr_matrix_at(&data->matrix, row, 2));
            assert_int_equal(strtol(name + 1, NULL, 10), row / 3);
        }
    }
}

/* Past the sample, a number of up to seven characters is read as one word. */
static void short_numbers_of_every_shape_are_exact(void **state) {
    enum { N_CELLS = 200000, MOST_DIGITS = 9 };
    double *want = SCRATCH(double, N_CELLS);
    uint64_t seed = 1;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("a,b\n", out);
    for (int64_t i = 0; i < N_CELLS; i++) {
        char cell[MOST_DIGITS + 8] = "-";
        char *end = cell + (random_below(&seed, 8) == 0);
        const int64_t n_digits = 1 + random_below(&seed, MOST_DIGITS);
        const int64_t point = random_below(&seed, n_digits + 1);
        for (int64_t d = 0; d < n_digits; d++) {
            *end++ = (char)('0' + random_below(&seed, 10));
            if (d == point) *end++ = '.';
        }
        stpcpy(end, random_below(&seed, 8) == 0 ? "e-2" : "");
        want[i] = strtod(cell, NULL);
        fprintf(out, "%s%c", cell, i % 2 ? '\n' : ',');
    }
    fclose(out);
    const hr_data *data = read_data(*state, csv(keep(text, free)), "format=csv decimal=.");
    assert_int_equal(data->matrix.n_rows, N_CELLS / 2);
    for (int64_t i = 0; i < N_CELLS; i++)
        assert_near(hr_matrix_at(&data->matrix, i / 2, i % 2), want[i], 0.0);
}

static void chunks_fit_a_budget_that_the_whole_exceeds(void **state) {
    hr_context *ctx = *state;
    const char *path = long_file("1,2\n3,4\n5,6\n7,8\n9,10\n11,12\n13,14\n15,16\n", "");
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "8M"));
    assert_fails(ctx, try_read(ctx, path, ""), HR_ERR_MEMORY, "max_memory");
    hr_reader *reader = NULL;
    assert_ok(ctx, hr_reader_open(ctx, path, NULL, &reader));
    int64_t n_rows = 0;
    for (hr_data *chunk = NULL; hr_reader_next(ctx, reader, &chunk) == HR_OK && chunk;
         hr_data_free(chunk))
        n_rows += chunk->matrix.n_rows;
    hr_reader_free(reader);
    assert_int_equal(n_rows, 8 * 70000);
}

/* Under the sanitizers this looks for reads out of bounds. */
static void any_bytes_are_read_or_refused_and_inspect_agrees(void **state) {
    static const char *const pieces[] = {
        ",", ",", ",", "\n", "\n", "\r", ";", "\t",         "\"", " ",    "1",    "0",    "234",
        ".", "-", "a", "y",  "NA", "e",  "/", "2020-01-02", ":",  "\xc2", "\xa0", "Total"};
    static const char *const settings[] = {"", "target=y keep=a", "header=false weight=1",
                                           "group=a totals=skip na_values=1"};
    hr_context *ctx = *state;
    const char *path = csv("");
    uint64_t seed = 2;
    int64_t n_read = 0;
    for (int i = 0; i < 3000; i++) {
        char text[512] = "a,y\n";
        char *end = text + (i % 5 ? strlen(text) : 0);
        for (int64_t n = random_below(&seed, 20); n > 0; n--)
            end = stpcpy(end, pieces[random_below(&seed, HR_COUNT_OF(pieces))]);
        write_blob(path, (blob){text, end - text});
        const char *chosen = settings[i % HR_COUNT_OF(settings)];
        hr_arrays *report = NULL;
        const bool clean =
            hr_data_inspect(ctx, path, reader_options(ctx, chosen), &report) == HR_OK &&
            *(const int64_t *)hr_arrays_find(report, "n_problems")->values == 0;
        hr_arrays_free(report);
        assert_int_equal(try_read(ctx, path, chosen) == HR_OK, clean);
        n_read += clean;
    }
    assert_in_range(n_read, 100, 2900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_table_is_the_same_however_it_was_saved),
        TEST(kinds_and_roles),
        TEST(what_is_ambiguous_names_the_flag_that_settles_it),
        TEST(faults_are_named),
        TEST(late_rows_are_never_misread),
        TEST(a_schema_finds_columns_and_keeps_their_kinds),
        TEST(weights_groups_and_kept_cells),
        TEST(any_chunk_size_and_any_range_give_the_same_rows),
        TEST(generated_rows_are_exact_on_any_number_of_threads),
        TEST(short_numbers_of_every_shape_are_exact),
        TEST(chunks_fit_a_budget_that_the_whole_exceeds),
        TEST(any_bytes_are_read_or_refused_and_inspect_agrees),
    };
    return RUN_TESTS(tests);
}
