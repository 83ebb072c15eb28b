/* The flags of a command, as a table for argp. */
#include "flags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"

static void add_row(flag_table *flags, struct argp_option row, setting meaning) {
    const int n = ++flags->n_rows;
    flags->rows = need(reallocarray(flags->rows, n + 1, sizeof *flags->rows));
    flags->settings = need(reallocarray(flags->settings, n, sizeof *flags->settings));
    flags->rows[n - 1] = row;
    flags->rows[n] = (struct argp_option){0};
    flags->settings[n - 1] = meaning;
}

static void add_heading(flag_table *flags, const char *text) {
    add_row(flags, (struct argp_option){.doc = text}, (setting){0});
}

static void add_own(flag_table *flags, const char *name, int key, const char *value_name,
                    const char *help) {
    const struct argp_option row = {.name = name, .key = key, .arg = value_name, .doc = help};
    add_row(flags, row, (setting){0});
}

static const char *type_name(hr_option_type type) {
    switch (type) {
    case HR_OPT_INT: return "N";
    case HR_OPT_REAL: return "NUMBER";
    case HR_OPT_AMOUNT: return "N|SHARE";
    case HR_OPT_MODEL: return "MODEL";
    case HR_OPT_DATA: return "FILE";
    case HR_OPT_BYTES: return "SIZE";
    case HR_OPT_ARRAY: return "X,Y,...";
    case HR_OPT_MAP: return "LABEL:X,...";
    default: return "TEXT";
    }
}

/* What the flag takes, as "NUMBER|scale|auto"; NULL if nothing. */
static const char *value_name_of(const hr_option_info *option) {
    if (option->type == HR_OPT_BOOL) return NULL;
    if (option->type == HR_OPT_WORD) return option->words;
    if (!option->words) return type_name(option->type);
    return formatted("%s|%s", type_name(option->type), option->words);
}

static const char *help_of(const hr_option_info *option) {
    if (!option->default_text || !*option->default_text) return option->help;
    return formatted("%s Default: %s.", option->help, option->default_text);
}

static int hyphenated(char c) { return c == '_' ? '-' : c; }

/* Adds one flag for an option. The first carries the help, and the others are listed with it. */
static void add_spelling(flag_table *flags, const char *prefix, const char *name, setting meaning) {
    char *flag = formatted("%s%s", prefix, name);
    for (char *c = flag; *c; c++) *c = (char)hyphenated(*c);
    if (flags_find(flags, flag, strlen(flag))) { /* Learners may share an option. */
        free(flag);
        return;
    }
    struct argp_option row = {.name = flag, .key = KEY_SETTING + flags->n_rows};
    row.arg = value_name_of(meaning.option);
    if (flags->settings[flags->n_rows - 1].option == meaning.option) row.flags = OPTION_ALIAS;
    else row.doc = help_of(meaning.option);
    add_row(flags, row, meaning);
}

static void add_name(flag_table *flags, option_owner owner, const hr_option_info *option,
                     const char *name) {
    if (option->type == HR_OPT_BOOL) {
        add_spelling(flags, "", name, (setting){owner, option, "true"});
        add_spelling(flags, "no-", name, (setting){owner, option, "false"});
    } else {
        add_spelling(flags, "", name, (setting){owner, option, NULL});
    }
}

static void add_option(flag_table *flags, option_owner owner, const hr_option_info *option) {
    add_name(flags, owner, option, option->name);
    if (option->alias) add_name(flags, owner, option, option->alias);
}

/* Adds the options of `group` that a command line can give and have all of the `required` flags. */
static void add_group(flag_table *flags, option_owner owner, const char *group, uint32_t required) {
    const hr_option_info *option = NULL;
    for (int64_t i = 0; (option = hr_option_describe(group, i)); i++) {
        if (option->type == HR_OPT_CALLBACK) continue;
        if (owner == OWNER_READER && option->type == HR_OPT_DATA) continue; /* From the model. */
        if ((option->flags & required) != required) continue;
        add_option(flags, owner, option);
    }
}

static bool takes_valid_file(const char *learner) {
    const hr_option_info *option = NULL;
    for (int64_t i = 0; (option = hr_option_describe(learner, i)); i++)
        if (option->type == HR_OPT_DATA) return true;
    return false;
}

const hr_option_info *option_find(const char *group, const char *name) {
    for (int64_t i = 0;; i++) {
        const hr_option_info *option = hr_option_describe(group, i);
        if (strcmp(option->name, name) == 0) return option;
    }
}

bool option_names_answer_file(const hr_option_info *option) {
    const char *name = option->name;
    return !strcmp(name, "labels") || !strcmp(name, "weights") || !strcmp(name, "groups");
}

static void add_valid_reader(flag_table *flags) {
    add_heading(flags, "Reading the file of --valid, which is written as DATA is:");
    const hr_option_info *option = NULL;
    for (int64_t i = 0; (option = hr_option_describe("reader", i)); i++)
        if (option_names_answer_file(option))
            add_spelling(flags, "valid-", option->name,
                         (setting){OWNER_VALID_READER, option, NULL});
}

/* `cv` sets `out_of_fold` by its -o, and the learner's --seed serves the folds too. */
static void add_search(flag_table *flags, bool has_grid) {
    add_heading(flags, "Folds and scores (--seed also shuffles the folds):");
    const hr_option_info *option = NULL;
    for (int64_t i = 0; (option = hr_option_describe("search", i)); i++) {
        const char *name = option->name;
        if (!strcmp(name, "out_of_fold") || !strcmp(name, "seed")) continue;
        if (!has_grid && !strcmp(name, "narrow")) continue;
        add_option(flags, OWNER_SEARCH, option);
    }
}

flag_table flags_of(const command *cmd, const char *learner) {
    flag_table flags = {0};
    add_own(&flags, "help", KEY_HELP, NULL, "Show this help.");
    if (cmd->output_name) add_own(&flags, "output", KEY_OUTPUT, cmd->output_name, cmd->output_help);
    if (cmd->takes & TAKES_FORMAT)
        add_own(&flags, "format", KEY_FORMAT, "FORMAT",
                "libsvm for a kernel SVM, which ThunderSVM reads too, or liblinear for a linear "
                "model. liblinear:TYPE chooses among the types of -s that fit. xgboost for "
                "a forest or boosted trees; xgboost:codes leaves out the names of categories, as "
                "Treelite needs. Required.");
    if (cmd->takes & TAKES_JSON)
        add_own(&flags, "json", KEY_JSON, NULL, "Print the report as one JSON object.");
    if (cmd->takes & TAKES_MPI)
        add_own(&flags, "mpi", KEY_MPI, NULL,
                "Share the work among the processes that mpirun has started.");
    if (cmd->takes & TAKES_REPORT)
        add_own(&flags, "report", KEY_REPORT, "FILE.html",
                "Also write the report as one web page, with plots.");
    if (cmd->takes & TAKES_ANSWER_KIND) {
        add_own(&flags, "decision", KEY_DECISION, NULL, "Write decision values instead.");
        add_own(&flags, "proba", KEY_PROBA, NULL,
                "Write a line of class names, then each row's probabilities, separated by tabs. "
                "An SVM must have been trained with --probability, and a linear model with "
                "--loss logistic.");
        add_own(&flags, "interval", KEY_INTERVAL, "SHARE",
                "Write a low and a high bound, separated by a tab, that hold this share of "
                "targets, such as 0.9. For boosted regression.");
    }
    if (cmd->takes & TAKES_PROBA)
        add_own(&flags, "proba", KEY_PROBA, NULL,
                "Write probabilities to that file instead, as 'predict --proba' does.");
    if (cmd->takes & TAKES_IMPORTANCES)
        add_own(&flags, "importances", KEY_IMPORTANCES, NULL,
                "Add each column's share of what the trees' splits gain and, for boosting, of "
                "their cover and of their count.");
    if (!(cmd->takes & TAKES_DATA)) return flags;

    if (cmd->takes & TAKES_FOLDS) add_search(&flags, cmd->takes & TAKES_GRID);
    if (cmd->takes & TAKES_METHODS) {
        add_heading(&flags, "Explaining:");
        add_group(&flags, OWNER_EXPLAIN, "explain", 0);
    }
    if (learner) {
        add_heading(&flags, "The learner:");
        add_group(&flags, OWNER_LEARNER, learner, 0);
    } else if (cmd->takes & TAKES_TASK) {
        add_option(&flags, OWNER_SEARCH, option_find("search", "seed"));
        add_heading(&flags, "The learners:");
        add_option(&flags, OWNER_LEARNER, option_find(TASK_GROUP, "task"));
    } else if (cmd->takes & TAKES_MODEL) {
        add_heading(&flags, "Prediction (a flag that is left out is as in training):");
        for (int64_t i = 0; hr_learner_name(i); i++)
            add_group(&flags, OWNER_LEARNER, hr_learner_name(i), HR_OPTION_PREDICTION);
    }
    add_heading(&flags, "Reading DATA:");
    add_group(&flags, OWNER_READER, "reader", 0);
    if (learner && takes_valid_file(learner)) add_valid_reader(&flags);
    add_heading(&flags, "Running:");
    add_group(&flags, OWNER_CONTEXT, "context",
              cmd->takes & (TAKES_LEARNER | TAKES_TASK) ? 0 : HR_OPTION_PREDICTION);
    return flags;
}

const struct argp_option *flags_find(const flag_table *flags, const char *name, size_t length) {
    for (int i = 0; i < flags->n_rows; i++) {
        const char *known = flags->rows[i].name;
        if (known && strlen(known) == length && memcmp(known, name, length) == 0)
            return &flags->rows[i];
    }
    return NULL;
}

static int folded(char c) { return tolower((unsigned char)hyphenated(c)); }

const char *flags_suggest(const flag_table *flags, const char *name, size_t length) {
    const char *best = NULL;
    size_t most_shared = length / 2; /* More than half of it must be right. */
    for (int i = 0; i < flags->n_rows; i++) {
        const char *known = flags->rows[i].name;
        if (!known) continue;
        size_t shared = 0;
        while (shared < length && folded(known[shared]) == folded(name[shared])) shared++;
        if (shared == length && known[shared] == '\0') return known;
        if (shared > most_shared && shared > 1) {
            best = known;
            most_shared = shared;
        }
    }
    return best;
}
