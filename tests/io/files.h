/* Files for tests to read and write, in a folder that is removed when the test ends. */
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/harness.h"
#include "support/scratch.h"

typedef struct blob {
    char *bytes;
    int64_t size;
} blob;

/* A string literal, which may hold zero bytes. */
#define BLOB(literal) ((blob){(char *)(literal), sizeof(literal) - 1})

static inline int remove_entry(const char *path, const struct stat *info, int type,
                               struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static inline void remove_folder(void *path) { nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

static inline const char *scratch_folder(void) {
    char *path = scratch_text("%s/hedgerow-test-XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(path));
    return keep(path, remove_folder);
}

static inline const char *write_blob(const char *path, blob contents) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(contents.bytes, 1, contents.size, file), contents.size);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* The path of a new file with that name. */
static inline const char *named_file(const char *name, blob contents) {
    return write_blob(scratch_text("%s/%s", scratch_folder(), name), contents);
}

static inline blob text_blob(const char *text) {
    return (blob){(char *)text, (int64_t)strlen(text)};
}

static inline blob joined(blob a, blob b) {
    const blob both = {SCRATCH(char, a.size + b.size), a.size + b.size};
    memcpy(mempcpy(both.bytes, a.bytes, a.size), b.bytes, b.size);
    return both;
}

static inline blob read_blob(const char *path) {
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    const blob contents = {SCRATCH(char, info.st_size + 1), info.st_size};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(contents.bytes, 1, contents.size, file), contents.size);
    fclose(file);
    return contents;
}

static inline void assert_same_blob(blob got, blob want) {
    assert_int_equal(got.size, want.size);
    assert_memory_equal(got.bytes, want.bytes, want.size);
}

static inline void close_pipe(void *pipe) { pclose(pipe); }

/* A path that reads as a pipe, into which another process writes the file. */
static inline const char *piped(const char *path) {
    FILE *pipe = popen(scratch_text("cat '%s'", path), "r"); /* NOLINT(cert-env33-c) */
    assert_non_null(pipe);
    return scratch_text("/dev/fd/%d", fileno(keep(pipe, close_pipe)));
}
