/* The `hedgerow` command: finds the subcommand and runs it. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "completion.h"
#include "dropin/dropin.h"
#include "help.h"
#include "manual.h"
#include "parse.h"
#include "process.h"

static const command *const commands[] = {
    &train_command, &predict_command, &eval_command,    &cv_command,
    &tune_command,  &compare_command, &explain_command, &inspect_command,
    &info_command,  &export_command,  &devices_command, NULL,
};

static void print_help(FILE *out) {
    fputs("Usage: hedgerow COMMAND [ARGUMENT...]\n"
          "Classical machine learning on GPUs and CPUs.\n\n"
          "Commands:\n",
          out);
    for (const command *const *cmd = commands; *cmd; cmd++)
        fprintf(out, "  %-9s %s\n", (*cmd)->name, (*cmd)->summary);
    dropin_list(out);
    char *learners = learner_names();
    fprintf(out, "\nLearners: %s\n\n", learners);
    free(learners);
    fputs("Options:\n"
          "  -h, --help     Show this help. After a command, show that command's.\n"
          "      --man      Write the manual page, for 'man -l -'.\n"
          "      --version  Show the version.\n\n"
          "Examples:\n"
          "  hedgerow train svm train.svm -o model.hr --C 10 --gamma 0.05\n"
          "  hedgerow train forest train.svm -o model.hr --oob-score\n"
          "  hedgerow train boost train.svm -o model.hr --budget 1.5\n"
          "  hedgerow train linear train.svm -o model.hr --loss logistic\n"
          "  hedgerow tune svm train.svm -o model.hr\n"
          "  hedgerow compare houses.csv --target price\n"
          "  hedgerow cv forest train.svm\n"
          "  hedgerow eval model.hr test.svm\n"
          "  hedgerow predict model.hr new.svm -o labels.txt\n"
          "  hedgerow train svm --help\n",
          out);
}

static const command *find_command(const char *word) {
    for (const command *const *cmd = commands; *cmd; cmd++)
        if (strcmp(word, (*cmd)->name) == 0) return *cmd;
    fail(EXIT_USAGE, "unknown %s '%s'; see 'hedgerow --help'",
         word[0] == '-' ? "option" : "command", word);
}

int main(int argc, char **argv) {
    hold_closed_streams();
    /* The library's text is UTF-8 in every locale, and numbers stay in the C locale's form. */
    setlocale(LC_CTYPE, "C.UTF-8");
    dropin_dispatch(argv);
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (is_help_flag(argv[1]) || strcmp(argv[1], "help") == 0) {
        if (argc > 2) show_command_help(find_command(argv[2]), argv[3]);
        print_help(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        printf("hedgerow %s\n", hr_version());
    } else if (strcmp(argv[1], "--man") == 0) {
        print_manual(commands);
    } else if (strcmp(argv[1], "--complete") == 0) {
        print_completions(commands, argc - 2, argv + 2);
    } else {
        const command *cmd = find_command(argv[1]);
        const arguments args = parse_arguments(cmd, argc - 1, argv + 1);
        cmd->run(&args);
    }
    finish();
}
