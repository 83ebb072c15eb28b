/* What a fuzz_NAME.c defines and may call. A failed assertion aborts, so libFuzzer keeps its input,
 * and scratch memory lasts for one input. */
#pragma once

#include "io/files.h"
#include "support/random.h"

#define ANY_OF(array, seed) ((array)[random_below(seed, HR_COUNT_OF(array))])

/* Defined by each target: calls sow() with each of its seeds, and prepares what fuzz() needs. */
void set_up(hr_context *ctx);

/* Defined by each target. Returns whether the library accepted the input. */
bool fuzz(hr_context *ctx, blob input);

/* Defined by each target: a changed input. It may write to the one that it is given. */
blob mutate(hr_context *ctx, blob input, uint64_t *seed);

/* libFuzzer's own changes, which go by the comparisons that it has seen. */
blob mutate_bytes(blob bytes, bool may_resize);
blob mutate_text(blob text, uint64_t *seed);

/* Adds an input to the corpus. It must be accepted, so that no seed goes stale unnoticed. */
void sow(hr_context *ctx, blob seed);
blob any_seed(uint64_t *seed);

/* Whether a call succeeded. If it did not, it must have left a message. */
#define succeeds(ctx, call) (forget_message(ctx), has_succeeded(ctx, call))
void forget_message(hr_context *ctx);
bool has_succeeded(const hr_context *ctx, hr_status status);

/* The path of a file with these contents, which stands until the name is used again. */
const char *input_file(const char *name, blob contents);

/* Takes off `*rest` all up to the first `mark`, or to the end, and returns it without the mark. */
blob take_until(blob *rest, const char *mark);

/* The bytes before the first zero, as a string. */
char *blob_text(blob bytes);
