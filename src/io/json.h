/* Finding values in JSON text, without allocating: json-c crashes or loses text when memory is
 * short. A value is the stretch of the text that spells it. All but hr_json_scan() take a value
 * that it has accepted, a part of one, or the empty token, which stands for none. */
#pragma once

#include "io/token.h"

enum { HR_JSON_DEEPEST = 32 };

typedef struct hr_json_extent {
    hr_token value;  /* Empty if the text does not start with a whole one. */
    const char *end; /* Past the spaces after the value, or else at the fault. */
    bool is_too_deep;
} hr_json_extent;

/* Checks the punctuation of the value that `text` starts with. The spelling of a number, a word or
 * an escape is left to whoever reads it. */
hr_json_extent hr_json_scan(hr_token text);

/* What lies between a value's delimiters if the first is `opening`: '{', '[' or '"'. Otherwise its
 * `first` is NULL. Escapes stay as they are. */
hr_token hr_json_inside(hr_token value, char opening);

/* Take the next element or member from the inside of a list or an object. False past the last. */
bool hr_json_next(hr_token *rest, hr_token *value);
bool hr_json_next_member(hr_token *rest, hr_token *name, hr_token *value);

/* The first member of that name, if `object` is an object and has one. */
hr_token hr_json_member(hr_token object, const char *name);
