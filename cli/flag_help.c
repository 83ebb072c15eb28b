/* The list of flags in a command's help. argp_help() garbles it after a very long flag. */
#include "flag_help.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 29, LAST_COLUMN = 79 };

/* Continues a line that has reached `column`, and ends it. */
static void print_wrapped(const char *text, int column) {
    bool begun = false;
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (begun ? column + 1 + length > LAST_COLUMN : column + 2 > HELP_COLUMN) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, text);
        text += length + (text[length] == ' ');
        begun = true;
    }
    putchar('\n');
}

static int print_spelling(const char *before, const struct argp_option *row) {
    return printf("%s--%s%s%s", before, row->name, row->arg ? "=" : "", row->arg ? row->arg : "");
}

void print_flags(const flag_table *flags) {
    for (const struct argp_option *row = flags->rows; row < flags->rows + flags->n_rows; row++) {
        const char *help = row->doc;
        if (!row->name) {
            printf("\n %s\n", help);
            continue;
        }
        int column = row->key <= CHAR_MAX ? printf("  -%c, ", row->key) : printf("      ");
        column += print_spelling("", row);
        while (row[1].flags & OPTION_ALIAS) column += print_spelling(", ", ++row);
        print_wrapped(help, column);
    }
}
