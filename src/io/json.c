/* A recursive descent through JSON text. Each step also passes the spaces after what it takes. */
#include "io/json.h"

typedef struct cursor {
    const char *at, *last;
    const char *taken; /* Where those spaces began. */
    int depth;
    bool is_too_deep;
} cursor;

static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

static bool is_in_word(char c) {
    const int32_t lower = hr_ascii_lower(c);
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '+' || c == '-' ||
           c == '.';
}

static bool pass_spaces(cursor *c) {
    c->taken = c->at;
    while (c->at < c->last && is_space(*c->at)) c->at++;
    return true;
}

static bool is_at(const cursor *c, char mark) { return c->at < c->last && *c->at == mark; }

static bool take_mark(cursor *c, char mark) {
    if (!is_at(c, mark)) return false;
    c->at++;
    return pass_spaces(c);
}

static bool take_string(cursor *c) {
    if (!is_at(c, '"')) return false;
    for (c->at++; c->at < c->last && *c->at != '"'; c->at++)
        if (*c->at == '\\' && c->at + 1 < c->last) c->at++;
    return take_mark(c, '"');
}

static bool take_word(cursor *c) {
    const char *first = c->at;
    while (c->at < c->last && is_in_word(*c->at)) c->at++;
    return c->at > first && pass_spaces(c);
}

/* NOLINTNEXTLINE(misc-no-recursion): to HR_JSON_DEEPEST. */
static bool take_value(cursor *c) {
    const bool is_object = take_mark(c, '{');
    if (!is_object && !take_mark(c, '[')) return is_at(c, '"') ? take_string(c) : take_word(c);
    const char closing = is_object ? '}' : ']';
    c->is_too_deep = c->depth == HR_JSON_DEEPEST;
    if (c->is_too_deep) return false;
    if (take_mark(c, closing)) return true;
    c->depth++;
    do {
        if (is_object && !(take_string(c) && take_mark(c, ':'))) return false;
        if (!take_value(c)) return false;
    } while (take_mark(c, ','));
    c->depth--;
    return take_mark(c, closing);
}

hr_json_extent hr_json_scan(hr_token text) {
    cursor c = {.at = text.first, .last = text.last};
    pass_spaces(&c);
    const char *first = c.at;
    const hr_token value = take_value(&c) ? (hr_token){first, c.taken} : (hr_token){0};
    return (hr_json_extent){value, c.at, c.is_too_deep};
}

hr_token hr_json_inside(hr_token value, char opening) {
    if (!value.first || *value.first != opening) return (hr_token){0};
    return (hr_token){value.first + 1, value.last - 1};
}

bool hr_json_next(hr_token *rest, hr_token *value) {
    if (!rest->first) return false;
    const hr_json_extent found = hr_json_scan(*rest);
    rest->first = found.end + (found.end < rest->last); /* Past a comma or a colon. */
    *value = found.value;
    return value->first != NULL;
}

bool hr_json_next_member(hr_token *rest, hr_token *name, hr_token *value) {
    if (!hr_json_next(rest, name)) return false;
    *name = (hr_token){name->first + 1, name->last - 1};
    return hr_json_next(rest, value);
}

hr_token hr_json_member(hr_token object, const char *name) {
    hr_token found;
    hr_token value;
    for (hr_token rest = hr_json_inside(object, '{'); hr_json_next_member(&rest, &found, &value);)
        if (hr_tokens_equal(found, hr_token_of(name))) return value;
    return (hr_token){0};
}
