/* What a shell may put next on a command line, by the tables that the parser goes by. */
#include "completion.h"

#include <stdio.h>
#include <string.h>

#include "dropin/dropin.h"
#include "dropin/tool.h"
#include "flags.h"

static void offer_commands(const command *const *commands) {
    for (const command *const *cmd = commands; *cmd; cmd++) puts((*cmd)->name);
    for (const tool *const *t = dropin_tools; *t; t++) puts((*t)->name);
}

static void offer_learners(void) {
    for (int64_t i = 0; hr_learner_name(i); i++) puts(hr_learner_name(i));
}

static void offer_flags(const flag_table *flags) {
    for (int i = 0; i < flags->n_rows; i++)
        if (flags->rows[i].name) printf("--%s\n", flags->rows[i].name);
}

/* Offers the words of the option that `word` names, as "--kernel" or "--kernel=r" does. Returns
 * whether it names a flag that takes a value. */
static bool offer_values(const flag_table *flags, const char *word) {
    if (strncmp(word, "--", 2) != 0) return false;
    const struct argp_option *flag = flags_find(flags, word + 2, strcspn(word + 2, "="));
    if (!flag || !flag->arg) return false;
    const hr_option_info *option = flags->settings[flag - flags->rows].option;
    if (!option || !option->words) return true;
    for (const char *c = option->words; *c; c++) putchar(*c == '|' ? '\n' : *c);
    putchar('\n');
    return true;
}

static bool is_learner(const char *word) {
    for (int64_t i = 0; hr_learner_name(i); i++)
        if (strcmp(word, hr_learner_name(i)) == 0) return true;
    return false;
}

/* `line` starts with the command's name. */
static void offer_arguments(const command *cmd, int n_words, char *const *line) {
    const char *typed = line[n_words - 1];
    const char *previous = line[n_words - 2];
    const bool takes_learner = cmd->takes & TAKES_LEARNER;
    if (takes_learner && n_words == 2) {
        offer_learners();
        return;
    }
    if (takes_learner && !is_learner(line[1])) return;

    const flag_table flags = flags_of(cmd, takes_learner ? line[1] : NULL);
    if (!strchr(previous, '=') && offer_values(&flags, previous)) return;
    if (strchr(typed, '=')) offer_values(&flags, typed);
    else if (typed[0] == '-') offer_flags(&flags);
}

void print_completions(const command *const *commands, int n_words, char *const *line) {
    if (n_words == 0) return;
    if (n_words == 1 && line[0][0] == '-') puts("--help\n--man\n--version");
    else if (n_words == 1 || (n_words == 2 && !strcmp(line[0], "help"))) offer_commands(commands);
    else
        for (const command *const *cmd = commands; *cmd; cmd++)
            if (strcmp(line[0], (*cmd)->name) == 0) offer_arguments(*cmd, n_words, line);
}
