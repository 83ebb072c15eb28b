/* Reading the words that follow a command's name. */
#include "parse.h"

#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "flags.h"
#include "help.h"
#include "process.h"

typedef struct parser {
    const command *cmd;
    char title[64]; /* "hedgerow train svm". */
    flag_table flags;
    arguments args;
} parser;

bool is_help_flag(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* The learner decides which flags there are, so it comes before them all. */
static const char *find_learner(const command *cmd, const char *word) {
    if (!word || word[0] == '-')
        fail(EXIT_USAGE, "'%s' must be followed by a learner: %s", cmd->name, learner_names());
    for (int64_t i = 0; hr_learner_name(i); i++)
        if (strcmp(word, hr_learner_name(i)) == 0) return word;
    fail(EXIT_USAGE, "unknown learner '%s'; the learners are: %s", word, learner_names());
}

static const struct argp_option *find_short_flag(const flag_table *flags, char letter) {
    for (int i = 0; i < flags->n_rows; i++)
        if (flags->rows[i].key == letter) return &flags->rows[i];
    return NULL;
}

/* Refuses a flag that is unknown or malformed. Returns whether its value is the next word. */
static bool check_flag(const parser *p, const char *word) {
    const bool is_long = word[1] == '-';
    const char *name = word + (is_long ? 2 : 1);
    const size_t length = strcspn(name, "=");
    const int n_shown = (int)(name + length - word);
    const bool has_value = name[is_long ? length : 1] != '\0';
    const struct argp_option *flag =
        is_long ? flags_find(&p->flags, name, length) : find_short_flag(&p->flags, *name);

    if (flag && has_value && !flag->arg)
        fail(EXIT_USAGE, "'%s': the option --%s takes no value", word, flag->name);
    if (flag) return flag->arg && !has_value;
    const char *guess = flags_suggest(&p->flags, name, length);
    if (guess) fail(EXIT_USAGE, "unknown option '%.*s'; did you mean --%s?", n_shown, word, guess);
    fail(EXIT_USAGE, "unknown option '%.*s'; see '%s --help'", n_shown, word, p->title);
}

/* argp would take any unambiguous prefix for a flag, and a script that relied on one would break
 * when a later version adds an option. So every flag is checked here first, by its full name. */
static void check_flags(const parser *p, int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const char *word = argv[i];
        const bool is_flag = word[0] == '-' && word[1] != '\0';
        if (is_flag && check_flag(p, word) && ++i == argc)
            fail(EXIT_USAGE, "the option %s needs a value", word);
    }
}

static void take_operand(parser *p, const char *word) {
    if ((p->cmd->takes & TAKES_MODEL) && !p->args.model) p->args.model = word;
    else if ((p->cmd->takes & TAKES_DATA) && !p->args.data) p->args.data = word;
    else fail(EXIT_USAGE, "unexpected argument '%s'; see '%s --help'", word, p->title);
}

static void take_setting(parser *p, int row, const char *value) {
    setting *taken = &p->args.settings[p->args.n_settings++];
    *taken = p->flags.settings[row];
    if (value) taken->value = value;
}

static void take_interval(parser *p, const char *value) {
    p->args.interval = true;
    if (!hr_parse_real(value, &p->args.coverage) || !(p->args.coverage > 0 && p->args.coverage < 1))
        fail(EXIT_USAGE, "--interval needs a share between 0 and 1, such as 0.9, not '%s'", value);
}

static error_t take(int key, char *value, struct argp_state *state) {
    parser *p = state->input;
    switch (key) {
    case KEY_HELP: show_help(p->cmd, p->args.learner, p->title, &p->flags);
    case KEY_OUTPUT: p->args.output = value; return 0;
    case KEY_FORMAT: p->args.format = value; return 0;
    case KEY_REPORT: p->args.report = value; return 0;
    case KEY_JSON: p->args.json = true; return 0;
    case KEY_MPI: p->args.mpi = true; return 0;
    case KEY_DECISION: p->args.decision = true; return 0;
    case KEY_PROBA: p->args.proba = true; return 0;
    case KEY_INTERVAL: take_interval(p, value); return 0;
    case KEY_IMPORTANCES: p->args.importances = true; return 0;
    case ARGP_KEY_ARG: take_operand(p, value); return 0;
    default:
        if (key < KEY_SETTING || key >= KEY_SETTING + p->flags.n_rows) return ARGP_ERR_UNKNOWN;
        take_setting(p, key - KEY_SETTING, value);
        return 0;
    }
}

static void check_complete(const parser *p) {
    const command *cmd = p->cmd;
    if ((cmd->takes & TAKES_MODEL) && !p->args.model)
        fail(EXIT_USAGE, "MODEL is missing; see '%s --help'", p->title);
    if ((cmd->takes & TAKES_DATA) && !p->args.data)
        fail(EXIT_USAGE, "DATA is missing; see '%s --help'", p->title);
    if (cmd->needs_output && !p->args.output)
        fail(EXIT_USAGE, "-o %s is missing; see '%s --help'", cmd->output_name, p->title);
    if (p->args.output && !*p->args.output) fail(EXIT_USAGE, "the file name after -o is empty");
    if (p->args.report && !*p->args.report)
        fail(EXIT_USAGE, "the file name after --report is empty");
    if ((cmd->takes & TAKES_PROBA) && p->args.proba && !p->args.output)
        fail(EXIT_USAGE, "--proba needs -o FILE to write to");
    if (p->args.decision && p->args.proba)
        fail(EXIT_USAGE, "--decision and --proba cannot be given together");
    if (p->args.interval && (p->args.decision || p->args.proba))
        fail(EXIT_USAGE, "--interval cannot be given with --decision or --proba");
}

static parser parser_of(const command *cmd, const char *learner) {
    parser p = {.cmd = cmd, .flags = flags_of(cmd, learner), .args.learner = learner};
    snprintf(p.title, sizeof p.title, "hedgerow %s%s%s", cmd->name, learner ? " " : "",
             learner ? learner : "");
    return p;
}

void show_command_help(const command *cmd, const char *learner) {
    const bool names_learner = (cmd->takes & TAKES_LEARNER) && learner;
    const parser p = parser_of(cmd, names_learner ? find_learner(cmd, learner) : NULL);
    show_help(cmd, p.args.learner, p.title, &p.flags);
}

arguments parse_arguments(const command *cmd, int argc, char **argv) {
    if (argc > 1 && is_help_flag(argv[1])) show_command_help(cmd, argv[2]);
    const char *learner = NULL;
    if (cmd->takes & TAKES_LEARNER) {
        learner = find_learner(cmd, argv[1]);
        argc--;
        argv++;
    }
    parser p = parser_of(cmd, learner);
    p.args.settings = need(calloc(argc, sizeof *p.args.settings));

    check_flags(&p, argc, argv);
    const struct argp argp = {.options = p.flags.rows, .parser = take};
    const error_t error = argp_parse(&argp, argc, argv, ARGP_SILENT | ARGP_IN_ORDER, NULL, &p);
    if (error) fail(EXIT_USAGE, "cannot read the command line: %s", strerror(error));
    check_complete(&p);
    return p.args;
}
