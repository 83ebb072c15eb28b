/* The compression libraries behind one interface. */
#pragma once

#include "io/bytes.h"

/* What is left of the input and of the room for output; a step counts both down. */
typedef struct hr_flow {
    const char *in;
    char *out;
    uint32_t n_in, n_out;
} hr_flow;

typedef enum hr_unpacking {
    HR_UNPACK_MORE,
    HR_UNPACK_END, /* One compressed stream is complete, and its checksum is right. */
    HR_UNPACK_INVALID,
    HR_UNPACK_NO_MEMORY,
    HR_UNPACK_WIDE_WINDOW, /* The stream asks to keep more of its output than it may. */
} hr_unpacking;

typedef struct hr_codec {
    const char *name, *suffix, *magic;
    int64_t state_size;
    bool (*start)(void *state, int64_t most_window); /* On zeros; false for lack of memory. */
    hr_unpacking (*step)(void *state, hr_flow *flow);
    void (*stop)(void *state);
} hr_codec;

/* Whether the first `length` bytes of `path` end in `suffix`, in either case. */
bool hr_has_suffix(const char *path, int64_t length, const char *suffix);

/* The codec that a file's name asks for, or that its first bytes betray; else NULL. */
const hr_codec *hr_codec_by_suffix(const char *path);
const hr_codec *hr_codec_by_magic(const hr_bytes *bytes);
