/* Answers requests with a model of a table, as a service would: one raw row at a time.
 *
 *     cc serve.c $(pkg-config --cflags --libs hedgerow) -o serve
 *     printf 'age=52\teducation=Masters\n' | ./serve adult.hr
 *
 * A request is a line of NAME=VALUE with tabs between, and a column that it leaves out is a gap.
 * A service with several threads gives each a `desk` of its own, and they share the model. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hedgerow.h>

/* All the memory that a request needs. */
typedef struct desk {
    const hr_model *model;
    hr_row_predictor *predictor;
    double *numbers, *answers;
    const char **texts;
} desk;

static void *need(void *pointer, const char *what) {
    if (pointer) return pointer;
    perror(what);
    exit(EXIT_FAILURE);
}

static void check(const hr_context *ctx, hr_status status) {
    if (status == HR_OK) return;
    fprintf(stderr, "hedgerow: %s\n", hr_context_message(ctx));
    exit(EXIT_FAILURE);
}

/* The bytes could as well come from a database, or be linked into the program. */
static hr_model *load(hr_context *ctx, const char *path) {
    FILE *file = need(fopen(path, "rb"), path);
    char *bytes = NULL;
    size_t size = 0;
    for (size_t room = BUFSIZ; !feof(file) && !ferror(file); room *= 2) {
        bytes = need(realloc(bytes, room), "realloc");
        size += fread(bytes + size, 1, room - size, file);
    }
    fclose(file);
    hr_model *model = NULL;
    const hr_status status = hr_model_load_buffer(ctx, bytes, (int64_t)size, &model);
    free(bytes);
    check(ctx, status);
    return model;
}

/* Returns what is wrong with the field, or NULL. */
static const char *read_field(const desk *d, char *field) {
    const hr_data *schema = hr_model_schema(d->model);
    char *value = strchr(field, '=');
    if (!value) return "is not NAME=VALUE";
    *value++ = '\0';
    for (int64_t c = 0; c < hr_data_n_cols(schema); c++) {
        if (strcmp(field, hr_data_column_name(schema, c)) != 0) continue;
        char *end = NULL;
        if (hr_data_column_kind(schema, c) == HR_COLUMN_CATEGORY) d->texts[c] = value;
        else if (*value) d->numbers[c] = strtod(value, &end);
        return end && *end ? "needs a number" : NULL;
    }
    return "is no column of the model";
}

static void answer(const desk *d, char *request) {
    for (int64_t c = 0; c < hr_model_n_cols(d->model); c++) {
        d->numbers[c] = NAN;
        d->texts[c] = NULL;
    }
    for (char *field = NULL; (field = strsep(&request, "\t\r\n"));) {
        const char *fault = *field ? read_field(d, field) : NULL;
        if (!fault) continue;
        printf("error: '%s' %s\n", field, fault);
        return;
    }
    if (hr_row_predict(d->predictor, d->numbers, d->texts, d->answers) != HR_OK) {
        printf("error: %s\n", hr_row_predictor_message(d->predictor));
        return;
    }
    for (int64_t i = 0; i < hr_row_predictor_n_answers(d->predictor); i++) {
        if (i > 0) putchar('\t');
        if (hr_model_task(d->model) != HR_TASK_CLASSIFY) printf("%.17g", d->answers[i]);
        else fputs(hr_model_class_name(d->model, (int64_t)d->answers[i]), stdout);
    }
    putchar('\n');
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: serve MODEL < REQUESTS\n", stderr);
        return EXIT_FAILURE;
    }
    hr_context *ctx = NULL;
    if (hr_context_new(&ctx) != HR_OK) return EXIT_FAILURE;
    hr_model *model = load(ctx, argv[1]);
    desk d = {.model = model};
    check(ctx, hr_row_predictor_new(ctx, model, HR_ANSWER_PREDICTION, &d.predictor));
    hr_context_free(ctx); /* Nothing needs it from here on. */
    d.numbers = need(calloc(hr_model_n_cols(model), sizeof *d.numbers), "calloc");
    d.texts = need(calloc(hr_model_n_cols(model), sizeof *d.texts), "calloc");
    d.answers = need(calloc(hr_row_predictor_n_answers(d.predictor), sizeof *d.answers), "calloc");

    char *request = NULL;
    for (size_t room = 0; getline(&request, &room, stdin) >= 0; fflush(stdout)) answer(&d, request);

    free(request);
    free(d.answers);
    free(d.texts);
    free(d.numbers);
    hr_row_predictor_free(d.predictor);
    hr_model_free(model);
    return EXIT_SUCCESS;
}
