/* Stretches of a file's bytes: whether they are text, and how a message shows them. */
#pragma once

#include "core/base.h"

/* The bytes [first, last). */
typedef struct hr_token {
    const char *first, *last;
} hr_token;

static inline int64_t hr_token_size(hr_token token) { return token.last - token.first; }

hr_token hr_token_of(const char *text);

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
