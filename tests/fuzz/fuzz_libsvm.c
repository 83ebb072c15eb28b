/* LIBSVM text, and text files of labels, weights and groups. */
#include "fuzz/data_file.h"

static const data_format format = {
    .name = "data.svm",
    .settings = (const char *const[]){"labels", "weights", "groups", "index_base=0", "index_base=1",
                                      "encoding=UTF-16", "encoding=CP1252", NULL},
    .is_text = true};

bool fuzz(hr_context *ctx, blob input) {
    const data_file file = data_file_of(ctx, &format, input);
    return read_every_way(ctx, &file) != NULL;
}

blob mutate(hr_context *ctx, blob input, uint64_t *seed) {
    (void)ctx;
    return mutate_text(input, seed);
}

void set_up(hr_context *ctx) {
    static const char *const seeds[][3] = {
        {"", "+1 1:0.5 7:-2e3\n-1 2:1 3:nan 4:inf\n1.0\n", ""},
        {"", "\xef\xbb\xbf# rows\r\n2 qid:4 9:1 0:.25\t# a comment\r\n\r\n3 qid:-7 2147483647:1",
         ""},
        {"index_base=1", "cat 1:1\rC# 2:0.12345678901234567890\rK\xc3\xb6ln 3:1e-310\r", ""},
        {"", "1 1:1\n2 \v2:2\n3 3:3\n", ""},
        {"labels", "1:1\n2:1\n3:1\n", "# kinds\nred wine\n\nbeer: dark\nred wine\n"},
        {"labels weights", "0 1:1\n0 2:1\n", "1.5\n+2\n"},
        {"weights index_base=0", "a 0:1\nb 1:1\nc 2:1\n", "1\n0\n2e3\n"},
        {"groups", "1 qid:1 1:1\n0 qid:2 1:2\n", "first\nsecond\n"},
        {"groups encoding=CP1252", "\xe9t\xe9 1:1\nhiver 1:2\n", "7\n-8\n"},
    };
    for (int64_t i = 0; i < HR_COUNT_OF(seeds); i++)
        sow_data(ctx, &format, seeds[i][0], text_blob(seeds[i][1]), text_blob(seeds[i][2]));
    sow_data(ctx, &format, "encoding=UTF-16",
             BLOB("\xff\xfe"
                  "1\0 \0"
                  "2\0:\0"
                  "3\0\n\0"),
             BLOB(""));
}
