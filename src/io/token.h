/* Stretches of a file's bytes: whether they are text, and how a message shows them. */
#pragma once

#include <string.h>

#include "core/string_list.h"

/* The bytes [first, last). */
typedef struct hr_token {
    const char *first, *last;
} hr_token;

static inline int64_t hr_token_size(hr_token token) { return token.last - token.first; }

hr_token hr_token_of(const char *text);

static inline bool hr_tokens_equal(hr_token a, hr_token b) {
    return hr_token_size(a) == hr_token_size(b) && !memcmp(a.first, b.first, hr_token_size(a));
}

static inline int32_t hr_ascii_lower(int32_t c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

/* Writes the token's characters in lower case, at most one for each byte, and counts them. Where
 * the system lacks the locale C.UTF-8, only ASCII letters have cases. */
int64_t hr_token_fold(hr_token token, int32_t *codes);

/* As hr_token_fold(), and blind to more ways of typing one word: spaces, characters that cannot be
 * seen and a final full stop are left out, and full-width characters become ASCII. */
int64_t hr_token_fold_loosely(hr_token token, int32_t *codes);

/* Whether any byte of the token is one of `set`. */
bool hr_token_has(hr_token token, const char *set);

/* Whether the token is valid UTF-8 without a zero byte. */
bool hr_token_is_text(hr_token token);

/* Whether it is that, and has no control character either. */
bool hr_token_is_printable(hr_token token);

typedef struct hr_quoted {
    char text[80];
} hr_quoted;

/* The token in quotes, fit for any terminal: cut short if long, and with escapes for invalid
 * bytes and for characters that act or cannot be seen. */
hr_quoted hr_quote(hr_token token);

typedef struct hr_quoted_list {
    char text[560];
} hr_quoted_list;

/* As many of the names as fit, each as above, and how many more there are. */
hr_quoted_list hr_quote_list(const hr_strings *names);
