/* NumPy's .npy, as data and as labels, weights and groups. */
#include "fuzz/data_file.h"
#include "io/reading.h"

static const data_format format = {
    .name = "data.npy", .settings = (const char *const[]){"labels", "weights", "groups", NULL}};

bool fuzz(hr_context *ctx, blob input) {
    const data_file file = data_file_of(ctx, &format, input);
    hr_arrays *report = NULL;
    if (!read_every_way(ctx, &file)) return false;
    if (succeeds(ctx, hr_data_inspect(ctx, file.path, file.options, &report))) keep_arrays(report);
    return true;
}

/* Bytes that are a positive number of any type, and a letter as text. */
static blob values(int64_t size) { return (blob){memset(SCRATCH(char, size), 'A', size), size}; }

/* A header and an array have lengths to keep to. */
blob mutate(hr_context *ctx, blob input, uint64_t *seed) {
    (void)ctx;
    return random_below(seed, 2) ? mutate_text(input, seed) : mutate_bytes(input, false);
}

void set_up(hr_context *ctx) {
    static const char *const types[] = {"<f8", ">f8", "<f4", ">f4", "<f2", "|b1", "|i1",
                                        "<i2", ">i4", "<i8", "|u1", ">u2", "<u4", "<u8"};
    for (int64_t t = 0; t < HR_COUNT_OF(types); t++) {
        const int64_t size = types[t][2] - '0';
        const blob data = npy_blob(types[t], t % 2, "(3, 2)", values(6 * size));
        sow_data(ctx, &format, "", data, BLOB(""));
        sow_data(ctx, &format, size < 8 && t % 3 ? "labels" : "weights", data,
                 npy_blob(types[t], false, t % 2 ? "(3,)" : "(3, 1)", values(3 * size)));
    }
    const blob data = npy_blob("|u1", false, "(2L, 1L)", values(2));
    sow_data(ctx, &format, "labels", data, npy_blob("<i2", true, "(2, 3)", values(12)));
    sow_data(ctx, &format, "groups", data, npy_blob("<i4", false, "(2,)", values(8)));
    sow_data(ctx, &format, "labels groups", data, npy_blob("|S3", false, "(2,)", values(6)));
    sow_data(ctx, &format, "labels", data,
             npy_blob("<U2", false, "(2,)", BLOB("a\0\0\0\0\0\0\0\xac\x20\0\0\0\xf6\1\0")));
    sow_data(ctx, &format, "",
             BLOB("\x93NUMPY\2\0\x33\0\0\0{'descr':'|u1','fortran_order':False,'shape':(1,2)}AB"),
             BLOB(""));
}
