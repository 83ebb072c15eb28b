/* Stretches of a file's bytes: whether they are text, and how a message shows them. */
#include "io/token.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <wctype.h>

enum { INVALID = -1, LONGEST_QUOTE = 48 };

hr_token hr_token_of(const char *text) { return (hr_token){text, text + strlen(text)}; }

bool hr_token_has(hr_token token, const char *set) {
    for (const char *p = token.first; p < token.last; p++)
        for (const char *member = set; *member; member++)
            if (*p == *member) return true;
    return false;
}

/* Takes a code point off the front of `token`, or else one INVALID byte. The C library's decoders
 * follow the locale, or need a descriptor for each thread. */
static int32_t take_character(hr_token *token) {
    static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)*token->first++;
    if (lead < 0x80) return lead;
    const int n_more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead > 0xf4 || hr_token_size(*token) < n_more) return INVALID;
    int32_t code = lead & (0x3f >> n_more);
    for (int i = 0; i < n_more; i++) {
        const uint8_t next = (uint8_t)token->first[i];
        if ((next & 0xc0) != 0x80) return INVALID;
        code = code << 6 | (next & 0x3f);
    }
    if (code < least[n_more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return INVALID;
    token->first += n_more;
    return code;
}

/* Loaded with the library, and kept. If memory runs short while glibc loads a locale, it takes that
 * locale to be missing for the rest of the process. */
static locale_t unicode;

__attribute__((constructor)) static void load_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

int64_t hr_token_fold(hr_token token, int32_t *codes) {
    int64_t n = 0;
    while (token.first < token.last) {
        const int32_t code = take_character(&token);
        codes[n++] = unicode ? (int32_t)towlower_l(code, unicode) : hr_ascii_lower(code);
    }
    return n;
}

static bool is_control(int32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

/* Spaces other than the plain one, marks of direction, and the like. */
static bool is_unseen(int32_t code) {
    return code == 0xa0 || code == 0xad || code == 0x61c || (code >= 0x2000 && code < 0x2010) ||
           (code >= 0x2028 && code < 0x2030) || (code >= 0x205f && code < 0x2070) ||
           code == 0x3000 || code == 0xfeff;
}

int64_t hr_token_fold_loosely(hr_token token, int32_t *codes) {
    enum { FIRST_WIDE = 0xff01, LAST_WIDE = 0xff5e };
    const int64_t n_folded = hr_token_fold(token, codes);
    int64_t n = 0;
    for (int64_t i = 0; i < n_folded; i++) {
        const int32_t code = codes[i];
        if (code == ' ' || code == '\t' || is_unseen(code)) continue;
        codes[n++] = code >= FIRST_WIDE && code <= LAST_WIDE ? code - FIRST_WIDE + '!' : code;
    }
    return n - (n > 1 && codes[n - 1] == '.');
}

bool hr_token_is_text(hr_token token) {
    while (token.first < token.last)
        if (take_character(&token) <= 0) return false;
    return true;
}

bool hr_token_is_printable(hr_token token) {
    while (token.first < token.last)
        if (is_control(take_character(&token))) return false;
    return true;
}

hr_quoted hr_quote(hr_token token) {
    hr_quoted quoted = {"'"};
    size_t n = 1;
    while (token.first < token.last && n <= LONGEST_QUOTE) {
        const char *start = token.first;
        const int32_t code = take_character(&token);
        char *out = quoted.text + n;
        const size_t room = sizeof quoted.text - n;
        if (code < 0x20) n += snprintf(out, room, "\\x%02x", (uint8_t)*start);
        else if (is_control(code) || is_unseen(code)) n += snprintf(out, room, "\\u%04x", code);
        else n += snprintf(out, room, "%.*s", (int)(token.first - start), start);
    }
    (void)snprintf(quoted.text + n, sizeof quoted.text - n, "%s'",
                   token.first < token.last ? "..." : "");
    return quoted;
}

hr_quoted_list hr_quote_list(const hr_strings *names) {
    hr_quoted_list list = {""};
    const size_t limit = sizeof list.text - sizeof(hr_quoted) - sizeof " and 1234567890 more";
    size_t n = 0;
    int64_t i = 0;
    for (; i < names->n && n < limit; i++)
        n += snprintf(list.text + n, sizeof list.text - n, "%s%s", i > 0 ? ", " : "",
                      hr_quote(hr_token_of(hr_strings_at(names, i))).text);
    if (i < names->n)
        (void)snprintf(list.text + n, sizeof list.text - n, " and %" PRId64 " more", names->n - i);
    return list;
}
