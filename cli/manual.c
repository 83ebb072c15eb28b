/* The manual page, made of the tables that the help and the parser go by. */
#include "manual.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dropin/dropin.h"
#include "dropin/tool.h"
#include "flags.h"
#include "help.h"
#include "process.h"

static const char description[] =
    ".SH NAME\n"
    "hedgerow \\- classical machine learning on GPUs and CPUs\n"
    ".SH SYNOPSIS\n"
    ".B hedgerow\n"
    ".IR \"COMMAND \" [ ARGUMENT ...]\n"
    ".br\n"
    ".B hedgerow\n"
    ".BR \\-\\-help \" | \" \\-\\-version \" | \" \\-\\-man\n"
    ".SH DESCRIPTION\n"
    "hedgerow trains kernel SVMs, linear models, random forests and gradient boosting.\n"
    "It uses an NVIDIA GPU where that is faster, and otherwise all cores.\n"
    ".PP\n"
    "A learner's name comes straight after the command's.\n"
    "After that, flags and file names mix in any order.\n"
    "Flags must be spelt in full.\n";

static const char ending[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nSuccess, even with warnings.\n"
    ".TP\n1\nBad data, a bad model, a device that cannot be had, or a failed read or write.\n"
    ".TP\n2\nA mistake on the command line. The drop-in tools give 1 for that too.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B HEDGEROW_DEVICE\nThe device of the drop-in tools: cpu, cuda or cuda:N.\n"
    ".TP\n.B HEDGEROW_CUDA_MODULE\n"
    "The path of libhedgerow_cuda.so, if it is not beside the library.\n";

/* A heading in a table of flags, with the rows under it. */
typedef struct section {
    const struct argp_option *rows;
    int n_rows;
    const char *command; /* In whose part of the page it was printed. */
} section;

/* Many commands have the same sections, and the page has each only once. */
typedef struct printed {
    section *sections;
    int n_sections;
} printed;

/* Prints text so that roff takes none of it for a request, and may break a line after a bar. */
static void print_plain(const char *text, size_t length) {
    if (*text == '.' || *text == '\'') fputs("\\&", stdout);
    for (const char *c = text; c < text + length; c++) {
        switch (*c) {
        case '\\': fputs("\\e", stdout); break;
        case '-': fputs("\\-", stdout); break;
        case '^': fputs("\\(ha", stdout); break;
        case '|': fputs("|\\:", stdout); break;
        default: putchar(*c);
        }
    }
}

static void print_between(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_plain(text, strlen(text));
    fputs(after, stdout);
}

/* Prints whole lines of help. Prose is filled anew, and indented lines stay as they are. */
static void print_lines(const char *text) {
    for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
        const bool is_indented = *line == ' ';
        if (is_indented) puts(".nf");
        print_plain(line, strcspn(line, "\n"));
        puts(*line == '\n' ? ".PP" : "");
        if (is_indented) puts(".fi");
    }
}

static void print_spelling(const char *before, const struct argp_option *row) {
    fputs(before, stdout);
    print_between("\\fB\\-\\-", row->name, "\\fR");
    if (row->arg) print_between("=", row->arg, "");
}

static void print_section(const section *s) {
    for (const struct argp_option *row = s->rows; row < s->rows + s->n_rows; row++) {
        const char *help = row->doc;
        if (!row->name) {
            print_between(".PP\n\\fI", help, "\\fR\n");
            continue;
        }
        puts(".TP");
        if (row->key <= CHAR_MAX) printf("\\fB\\-%c\\fR, ", row->key);
        print_spelling("", row);
        while (row[1].flags & OPTION_ALIAS) print_spelling(", ", ++row);
        print_between("\n", help, "\n");
    }
}

static bool same_text(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

static const section *find_printed(const printed *done, const section *s) {
    for (const section *old = done->sections; old < done->sections + done->n_sections; old++) {
        bool same = old->n_rows == s->n_rows;
        for (int i = 0; same && i < s->n_rows; i++)
            same = same_text(old->rows[i].name, s->rows[i].name) &&
                   same_text(old->rows[i].doc, s->rows[i].doc);
        if (same) return old;
    }
    return NULL;
}

/* The section that starts at row `first`. Only the command's own flags, at 0, have no heading. */
static section section_at(const flag_table *flags, int first, const command *cmd) {
    section s = {.rows = flags->rows + first, .n_rows = 1, .command = cmd->name};
    while (first + s.n_rows < flags->n_rows && s.rows[s.n_rows].name) s.n_rows++;
    return s;
}

static void print_new(printed *done, const section *s) {
    print_section(s);
    done->sections = need(reallocarray(done->sections, done->n_sections + 1, sizeof *s));
    done->sections[done->n_sections++] = *s;
}

static void print_command(printed *done, const command *cmd) {
    printf(".SS hedgerow %s", cmd->name);
    char *operands = operands_of(cmd, NULL);
    print_between("", operands, "\n");
    free(operands);
    print_between("", cmd->summary, ".\n");
    if (cmd->takes & TAKES_LEARNER) puts("It also takes the learner's flags, under LEARNERS.");
    puts(".PP");
    print_lines(cmd->details);

    const flag_table flags = flags_of(cmd, NULL);
    for (int first = 0; first < flags.n_rows;) {
        const section s = section_at(&flags, first, cmd);
        const section *old = first > 0 ? find_printed(done, &s) : NULL;
        if (old) {
            print_between(".PP\n\\fI", s.rows->doc, "\\fR\n");
            printf("as for \\fBhedgerow %s\\fR.\n", old->command);
        } else {
            print_new(done, &s);
        }
        first += s.n_rows;
    }
}

/* The flags that naming a learner adds to a command's. */
static void print_learner(printed *done, const char *learner) {
    printf(".SS %s\n", learner);
    const flag_table flags = flags_of(&train_command, learner);
    for (int first = 0; first < flags.n_rows;) {
        const section s = section_at(&flags, first, &train_command);
        if (!find_printed(done, &s)) print_new(done, &s);
        first += s.n_rows;
    }
}

static void print_tool(const tool *t) {
    const size_t n_operands = strcspn(t->usage, "\n");
    print_between(".SS hedgerow ", t->name, " ");
    print_plain(t->usage, n_operands);
    putchar('\n');
    print_lines(t->usage + n_operands + 1);
}

void print_manual(const command *const *commands) {
    printed done = {0};
    printf(".TH HEDGEROW 1 \"\" \"hedgerow %s\" \"User Commands\"\n.nh\n.ad l\n", hr_version());
    fputs(description, stdout);
    puts(".SH COMMANDS");
    for (const command *const *cmd = commands; *cmd; cmd++) print_command(&done, *cmd);
    puts(".SH LEARNERS");
    for (int64_t i = 0; hr_learner_name(i); i++) print_learner(&done, hr_learner_name(i));
    puts(".SH DROP-IN TOOLS\n"
         "These have the flags and files of the programs of LIBSVM, LIBLINEAR and ThunderSVM.\n"
         "Started through a link that has a tool's name, hedgerow is that tool.\n"
         "The folder libexec/hedgerow/drop\\-in of the installation holds such links.");
    for (const tool *const *t = dropin_tools; *t; t++) print_tool(*t);
    fputs(ending, stdout);
    free(done.sections);
}
