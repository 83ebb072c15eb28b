/* libFuzzer's entry points, for any target. */
#include "fuzz/fuzzer.h"

#include "core/context.h"

static hr_context *context;
static char folder[] = "/dev/shm/hedgerow-fuzz-XXXXXX";
static char seeds[sizeof folder + sizeof "/seeds"];
static int64_t n_seeds, n_inputs, n_accepted;
static blob last_accepted;

/* Freed memory that is soon used again costs far fewer page faults. */
/* NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "quarantine_size_mb=16";
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

blob mutate_bytes(blob bytes, bool may_resize) {
    enum { MOST_GROWTH = 32 };
    const int64_t capacity = bytes.size + (may_resize ? MOST_GROWTH : 0);
    uint8_t *copy = memcpy(SCRATCH(uint8_t, capacity), bytes.bytes, bytes.size);
    const size_t size = capacity > 0 ? LLVMFuzzerMutate(copy, bytes.size, capacity) : 0;
    return (blob){(char *)copy, may_resize ? (int64_t)size : bytes.size};
}

void forget_message(hr_context *ctx) { hr_explain(ctx, "%s", ""); }

bool has_succeeded(const hr_context *ctx, hr_status status) {
    if (status != HR_OK) assert_string_not_equal(hr_context_message(ctx), "");
    return status == HR_OK;
}

const char *input_file(const char *name, blob contents) {
    return write_blob(scratch_text("%s/%s", folder, name), contents);
}

blob take_until(blob *rest, const char *mark) {
    const char *found = memmem(rest->bytes, rest->size, mark, strlen(mark));
    const blob taken = {rest->bytes, found ? found - rest->bytes : rest->size};
    const int64_t n_passed = taken.size + (found ? (int64_t)strlen(mark) : 0);
    *rest = (blob){rest->bytes + n_passed, rest->size - n_passed};
    return taken;
}

char *blob_text(blob bytes) { return keep(strndup(bytes.bytes, bytes.size), free); }

void sow(hr_context *ctx, blob seed) {
    if (!fuzz(ctx, seed))
        fail_msg("seed %" PRId64 " is refused: %s", n_seeds, hr_context_message(ctx));
    write_blob(scratch_text("%s/%" PRId64, seeds, n_seeds++), seed);
}

blob any_seed(uint64_t *seed) {
    return read_blob(scratch_text("%s/%" PRId64, seeds, random_below(seed, n_seeds)));
}

static void finish(void) {
    fprintf(stderr, "%" PRId64 " of %" PRId64 " inputs were accepted\n", n_accepted, n_inputs);
    remove_folder(folder);
}

/* Our flags come first, so that the user's overrule them. The seeds are one more corpus, unless the
 * last argument is a file whose fault is to be shown. */
static void add_arguments(int *argc, char ***argv) {
    static char *const flags[] = {"-mutate_depth=1", "-timeout=60"};
    static char **all;
    struct stat last;
    all = calloc(*argc + HR_COUNT_OF(flags) + 2, sizeof *all);
    if (!all) abort();
    all[0] = (*argv)[0];
    char **end =
        mempcpy(mempcpy(all + 1, flags, sizeof flags), *argv + 1, (*argc - 1) * sizeof *all);
    if (stat(end[-1], &last) != 0 || !S_ISREG(last.st_mode)) *end++ = seeds;
    *argc = (int)(end - all);
    *argv = all;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    setenv("CMOCKA_TEST_ABORT", "1", true);
    assert_non_null(mkdtemp(folder));
    snprintf(seeds, sizeof seeds, "%s/seeds", folder);
    assert_int_equal(mkdir(seeds, S_IRWXU), 0);
    assert_int_equal(atexit(finish), 0);

    assert_int_equal(hr_context_new(&context), HR_OK);
    assert_ok(context, hr_context_set(context, "device", "cpu"));
    assert_ok(context, hr_context_set(context, "threads", "1"));
    assert_ok(context, hr_context_set(context, "max_memory", "16M"));
    set_up(context);
    release_kept();
    add_arguments(argc, argv);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    n_inputs++;
    if (fuzz(context, (blob){(char *)bytes, (int64_t)size})) {
        n_accepted++;
        free(last_accepted.bytes);
        last_accepted = (blob){malloc(size + 1), (int64_t)size};
        if (!last_accepted.bytes) abort();
        memcpy(last_accepted.bytes, bytes, size);
    }
    release_kept();
    return 0;
}

/* Most of a corpus is refused, and stays so when changed. So half of the changes go on from the
 * last accepted input instead, which also lets many harmless ones add up. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned int start) {
    uint64_t seed = start;
    const blob input = last_accepted.bytes && random_below(&seed, 2)
                           ? joined(last_accepted, BLOB(""))
                           : (blob){(char *)bytes, (int64_t)size};
    const blob changed = mutate(context, input, &seed);
    size = hr_min(changed.size, (int64_t)capacity);
    memmove(bytes, changed.bytes, size);
    release_kept();
    return size;
}
