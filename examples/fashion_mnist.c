/* Trains an SVM on Fashion-MNIST's 60,000 pictures of clothes and scores it on 10,000 more.
 *
 *     cc fashion_mnist.c $(pkg-config --cflags --libs hedgerow zlib) -o fashion_mnist
 *
 * The four *-ubyte.gz files are read from the folder that FASHION_MNIST names, or else from where
 * Debian's package dataset-fashion-mnist puts them. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <hedgerow.h>
#include <zlib.h>

enum { N_PIXELS = 28 * 28, MAX_PICTURES = 1 << 20 };

/* A data set borrows its features, so the two are kept and freed together. */
typedef struct pictures {
    float *pixels;
    hr_data *data;
} pictures;

static _Noreturn void die(const char *subject, const char *cause) {
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(EXIT_FAILURE);
}

/* Every call that can fail returns a status, and leaves the explanation in the context. */
static void check(const hr_context *ctx, hr_status status) {
    if (status != HR_OK) die("hedgerow", hr_context_message(ctx));
}

static void *allocate(int64_t n_bytes) {
    void *memory = malloc(n_bytes);
    if (!memory) die("malloc", "out of memory");
    return memory;
}

static void read_exactly(gzFile file, const char *path, void *bytes, int64_t n_bytes) {
    if (gzread(file, bytes, (unsigned)n_bytes) != n_bytes) die(path, "damaged or cut short");
}

/* An IDX file is a type, the size of each dimension, and the bytes. Its numbers are big-endian. */
static uint8_t *read_idx(const char *part, const char *kind, int n_dims, int64_t item_bytes,
                         int64_t *n_items) {
    const char *folder = getenv("FASHION_MNIST");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-%s-idx%d-ubyte.gz",
             folder ? folder : "/usr/share/datasets/fashion-mnist", part, kind, n_dims);
    gzFile file = gzopen(path, "rb");
    if (!file) die(path, "cannot be opened");

    uint8_t header[16];
    read_exactly(file, path, header, 4 + 4 * n_dims);
    *n_items = 0;
    for (int i = 4; i < 8; i++) *n_items = *n_items * 256 + header[i];
    if (header[3] != n_dims || *n_items < 1 || *n_items > MAX_PICTURES)
        die(path, "not a Fashion-MNIST file");

    uint8_t *bytes = allocate(*n_items * item_bytes);
    read_exactly(file, path, bytes, *n_items * item_bytes);
    gzclose(file);
    return bytes;
}

static pictures load(hr_context *ctx, const char *part) {
    int64_t n_rows = 0, n_labels = 0;
    uint8_t *grey = read_idx(part, "images", 3, N_PIXELS, &n_rows);
    uint8_t *labels = read_idx(part, "labels", 1, 1, &n_labels);

    float *pixels = allocate(n_rows * N_PIXELS * (int64_t)sizeof(float));
    for (int64_t i = 0; i < n_rows * N_PIXELS; i++) pixels[i] = (float)grey[i] / 255;
    hr_data *data = NULL;
    check(ctx, hr_data_from_dense(ctx, pixels, HR_F32, n_rows, N_PIXELS, N_PIXELS, 1, &data));
    check(ctx, hr_data_set_target(ctx, data, labels, HR_U8, n_labels, 1));
    free(labels);
    free(grey);
    return (pictures){pixels, data};
}

static void unload(pictures p) {
    hr_data_free(p.data);
    free(p.pixels);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The next line of output overwrites this one. Returning non-zero would cancel the call. */
static int show_progress(void *stream, const hr_progress *progress) {
    if (progress->fraction >= 0)
        fprintf(stream, "%s %3.0f%%\r", progress->stage, 100 * progress->fraction);
    return 0;
}

static void show_warning(void *stream, hr_warning kind, const char *message) {
    (void)kind;
    fprintf(stream, "warning: %s\n", message);
}

static hr_model *train(hr_context *ctx, const hr_data *data) {
    hr_options *options = NULL;
    check(ctx, hr_options_new(ctx, "svm", &options));
    check(ctx, hr_options_set(ctx, options, "C", "10"));
    check(ctx, hr_options_set(ctx, options, "gamma", "0.01"));

    printf("Training an RBF SVM on %" PRId64 " pictures\n", hr_data_n_rows(data));
    const double start = seconds();
    hr_model *model = NULL;
    check(ctx, hr_train(ctx, options, data, &model));
    hr_options_free(options);

    const hr_array *support = hr_arrays_find(hr_model_arrays(model), "learner/support");
    printf("Trained in %.2f s: %" PRId64 " classes, %" PRId64 " support vectors\n",
           seconds() - start, hr_model_n_classes(model), support->n_values);
    printf("Device: %s (%s)\n", hr_context_device(ctx), hr_context_device_reason(ctx));
    return model;
}

static void score(hr_context *ctx, const hr_model *model, const hr_data *data) {
    const double start = seconds();
    hr_arrays *scores = NULL;
    check(ctx, hr_model_evaluate(ctx, model, data, &scores));
    const double *accuracy = hr_arrays_find(scores, "accuracy")->values;
    printf("Scored %" PRId64 " other pictures in %.2f s\n", hr_data_n_rows(data),
           seconds() - start);
    printf("Accuracy: %.2f%%\n", 100 * *accuracy);
    hr_arrays_free(scores);
}

int main(void) {
    hr_context *ctx = NULL;
    if (hr_context_new(&ctx) != HR_OK) die("hedgerow", "out of memory");
    hr_context_on_warning(ctx, show_warning, stderr);
    if (isatty(STDERR_FILENO)) hr_context_on_progress(ctx, show_progress, stderr);

    const pictures training = load(ctx, "train");
    hr_model *model = train(ctx, training.data);
    unload(training); /* A model refers to nothing that it was trained on. */

    const pictures test = load(ctx, "t10k");
    score(ctx, model, test.data);
    unload(test);

    hr_model_free(model);
    hr_context_free(ctx);
    return EXIT_SUCCESS;
}
