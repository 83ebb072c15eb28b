/* The drop-in tools' own readers: LIBSVM text and then, after an @, svm-scale's ranges. */
#include <stdio.h>
#include <stdlib.h>

#include "../../cli/dropin/lines.h"
#include "../../cli/dropin/ranges.h"
#include "../../cli/dropin/tool.h"
#include "../../cli/output.h"
#include "fuzz/fuzzer.h"

/* ---- The rest of the command, in which quitting comes back to fuzz(). ---- */

static jmp_buf quitting;
static char *saved_text;
static size_t saved_size;

void tell(const char *format, ...) { (void)format; }
void quit(const char *format, ...) { longjmp(quitting, *format); }
void quit_with_status(int status) { longjmp(quitting, status); }
void stop_if_signalled(void) {}

void *need(void *memory) {
    assert_non_null(memory);
    return memory;
}

output output_open(const char *path) {
    return (output){.stream = need(open_memstream(&saved_text, &saved_size)), .name = path};
}

void output_commit(output *out) { assert_int_equal(fclose(out->stream), 0); }

/* ---- The target ---- */

/* Outside fuzz(), so that a jump leaves them as they were. */
static lines text;
static ranges found, again;

static void read_rows(void) {
    while (lines_next(&text)) {
        double value = 0.0;
        if (!lines_label(&text, &value)) lines_refuse(&text);
        for (int64_t index = 0, last = -1; lines_entry(&text, &index, &value); last = index) {
            assert_true(last < index && index <= INT32_MAX && isfinite(value));
            ranges_column(&found, index)->from = (range){fmin(value, 0.0), fmax(value, 0.0)};
        }
    }
}

/* What was read is saved, and must then be read the same. */
static void assert_round_trip(void) {
    ranges_save(&found, "ranges");
    FILE *file = need(fmemopen(saved_text, saved_size, "r"));
    if (setjmp(quitting) != 0) fail_msg("saved ranges were refused");
    ranges_restore(&again, file, "ranges", "rows");
    column **list = ranges_list(&found);
    for (column **c = list; *c; c++) {
        if ((*c)->index == 0 || !range_varies((*c)->from)) continue;
        const range restored = ranges_column(&again, (*c)->index)->from;
        assert_true(restored.low == (*c)->from.low && restored.high == (*c)->from.high);
    }
    free(list);
    free(saved_text);
    fclose(file);
    ranges_clear(&again);
}

static bool is_accepted(FILE *range_file) {
    if (setjmp(quitting) != 0) return false;
    read_rows();
    if (range_file) ranges_restore(&found, range_file, "ranges", "rows");
    return true;
}

bool fuzz(hr_context *ctx, blob input) {
    (void)ctx;
    const blob rows = take_until(&input, "@");
    FILE *range_file = input.size > 0 ? need(fopen(input_file("ranges", input), "re")) : NULL;
    text = (lines){.file = need(fopen(input_file("rows", rows), "re")), .path = "rows"};
    const bool accepted = is_accepted(range_file);
    if (accepted) assert_round_trip();
    if (range_file) fclose(range_file);
    fclose(text.file);
    free(text.text);
    ranges_clear(&found);
    return accepted;
}

blob mutate(hr_context *ctx, blob input, uint64_t *seed) {
    (void)ctx;
    return mutate_text(input, seed);
}

void set_up(hr_context *ctx) {
    sow(ctx, BLOB("\xEF\xBB\xBF+1 0:1 3:-2.5e3 # note\r\n-1\t2:0x1p-2 2147483647:1\n0"));
    sow(ctx, BLOB("1 1:2 2:3\n2 4:1\n@x\n-1 1\n1 0 2\n7 -1e300 1e300\n"));
    sow(ctx, BLOB("0.5 1:2\n@y\n0 1\n-3 3\nx\n0 1\n2147483647 0 1\n"));
}
