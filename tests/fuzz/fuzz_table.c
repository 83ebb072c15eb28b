/* CSV and TSV: read for training, inspected, and read with a model's schema and then predicted. */
#include "fuzz/data_file.h"
#include "fuzz/houses.h"

static const data_format format = {.name = "data.csv",
                                   .settings = (const char *const[]){"format=tsv",
                                                                     "target=y",
                                                                     "target=y,A",
                                                                     "target=1",
                                                                     "weight=w",
                                                                     "group=g",
                                                                     "ignore=b",
                                                                     "ignore=2",
                                                                     "categorical=a,y",
                                                                     "keep=b,c",
                                                                     "header=true",
                                                                     "header=false",
                                                                     "delimiter=;",
                                                                     "delimiter=,",
                                                                     "delimiter= ",
                                                                     "quoting=false",
                                                                     "decimal=.",
                                                                     "decimal=,",
                                                                     "thousands=,",
                                                                     "thousands=.",
                                                                     "date_order=day-first",
                                                                     "date_order=month-first",
                                                                     "na_values=-,0",
                                                                     "totals=skip",
                                                                     "totals=keep",
                                                                     "labels",
                                                                     "weights",
                                                                     "groups",
                                                                     "encoding=CP1252",
                                                                     NULL},
                                   .is_text = true};

enum { N_MODELS = 3 };
static hr_model *models[N_MODELS];

static void inspect(hr_context *ctx, const data_file *file, const hr_data *data) {
    hr_arrays *report = NULL;
    if (!succeeds(ctx, hr_data_inspect(ctx, file->path, file->options, &report))) return;
    const hr_array *n_rows = hr_arrays_find(keep_arrays(report), "n_rows");
    if (data) assert_int_equal(*(const int64_t *)n_rows->values, hr_data_n_rows(data));
}

static bool predict_file(hr_context *ctx, const data_file *file, const hr_model *model) {
    assert_ok(ctx, hr_options_set_data(ctx, file->options, "schema", hr_model_schema(model)));
    const hr_data *data = read_every_way(ctx, file);
    return data &&
           succeeds(ctx, hr_model_predict(ctx, model, data, SCRATCH(double, hr_data_n_rows(data))));
}

/* The first byte chooses a model, or none. */
bool fuzz(hr_context *ctx, blob input) {
    if (input.size == 0) return false;
    const uint8_t model = (uint8_t)(input.bytes[0] - '0');
    const data_file file = data_file_of(ctx, &format, input);
    if (model < N_MODELS) return predict_file(ctx, &file, models[model]);
    const hr_data *data = read_every_way(ctx, &file);
    inspect(ctx, &file, data);
    return data != NULL;
}

static void train(hr_context *ctx, const char *learner, const char *reading, hr_model **model) {
    const char *settings = strcmp(learner, "forest") == 0 ? "n_estimators=1" : "";
    assert_ok(ctx,
              hr_train(ctx, learner_options(ctx, learner, settings), houses(ctx, reading), model));
}

blob mutate(hr_context *ctx, blob input, uint64_t *seed) {
    (void)ctx;
    return mutate_text(input, seed);
}

void set_up(hr_context *ctx) {
    static const char *const seeds[][3] = {
        {"target=y weight=w group=g keep=b,c", HOUSES, ""},
        {"target=y,A categorical=a,y ignore=b", "a,b,c,y\n1,x,2,3\n4,y,5,6\n", ""},
        {"", "\xef\xbb\xbfsep=;\r\nSales\r\na;b\r\n1.234,5;1 234\r\n-2,5e-3;1'234\r\n;\r\n", ""},
        {"format=tsv header=false target=1", "yes\t12,34,567.5\tTrue\nno\tN/A\tFalse\n", ""},
        {"", "a|b\r\"say \"\"hi\"\"\nagain\"|5\" pipe\r\xc2\xa0x |01234\r", ""},
        {"", "a,b\n\"one\v\nx,y\n\",1\ntwo,2\n", ""},
        {"", "c,d\n14/03/2020 3:09 PM,14-Mar-2020\n1/2/20,\"March 14, 2020\"\n", ""},
        {"date_order=month-first",
         "c,d\n03/04/2020,2020-03-14T15:09:26.5+01:00\n?,2020/3/14 1:02Z\n", ""},
        {"totals=skip thousands=,", "b,a\nx,\"1,234\"\nTotal,2\n", ""},
        {"na_values=-,0 quoting=false", "b,a\nNA,12 kg\nEU,3 kg\n-,\"\n", ""},
        {"labels groups encoding=CP1252", "a,b\n1,\xe9\n9007199254740993,e\n", "x\ny\n"},
    };
    train(ctx, "forest", "target=y weight=w group=g", &models[0]);
    train(ctx, "linear", "target=y categorical=y na_values=- decimal=.", &models[1]);
    train(ctx, "forest", "header=false target=6 categorical=1,4,5,6 ignore=3", &models[2]);
    for (int64_t i = 0; i < HR_COUNT_OF(seeds); i++)
        sow_data(ctx, &format, seeds[i][0], text_blob(seeds[i][1]), text_blob(seeds[i][2]));
    for (int m = 0; m < N_MODELS; m++) sow(ctx, text_blob(scratch_text("%d\n%s", m, HOUSES)));
    sow(ctx, BLOB("0\nC;id;B;A\n14.03.2020;1;Bern;1,5\n;2;oslo;True\n"));
}
