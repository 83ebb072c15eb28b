/* A small table with every kind of column, and gaps in each feature. */
#pragma once

#include "fuzz/fuzzer.h"
#include "support/fit.h"

#define HOUSES                                                                                     \
    "a,b,c,w,g,y\n"                                                                                \
    "80.5,Oslo,2019-12-31,1,7,1\n"                                                                 \
    ",Lima,2020-03-14 15:09,2,7,0\n"                                                               \
    "120,,2020-06-15,1,8,2\n"                                                                      \
    "61,Oslo,,0.5,8,1\n"                                                                           \
    "99,\"A, B\",2021-01-02,1,9,0\n"                                                               \
    "75,Lima,2021-02-03,1,9,2\n"

/* `settings` are the reader's. */
static inline hr_data *houses(hr_context *ctx, const char *settings) {
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_read(ctx, input_file("houses.csv", BLOB(HOUSES)),
                                learner_options(ctx, "reader", settings), &data));
    return keep_data(data);
}
