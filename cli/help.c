/* A command's help. */
#include "help.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flag_help.h"
#include "process.h"

char *learner_names(void) {
    char *names = formatted("%s", hr_learner_name(0));
    for (int64_t i = 1; hr_learner_name(i); i++) {
        char *longer = formatted("%s, %s", names, hr_learner_name(i));
        free(names);
        names = longer;
    }
    return names;
}

/* Once a learner is named, the examples of the others are left out. */
static void print_details(const command *cmd, const char *title) {
    static const char example[] = "  hedgerow ";
    for (const char *line = cmd->details; *line; line = strchr(line, '\n') + 1) {
        const bool is_example = strncmp(line, example, strlen(example)) == 0;
        if (!is_example || strncmp(line + 2, title, strlen(title)) == 0)
            printf("%.*s\n", (int)strcspn(line, "\n"), line);
    }
}

char *operands_of(const command *cmd, const char *learner) {
    return formatted("%s%s%s%s%s", (cmd->takes & TAKES_LEARNER) && !learner ? " LEARNER" : "",
                     cmd->takes & TAKES_MODEL ? " MODEL" : "",
                     cmd->takes & TAKES_DATA ? " DATA" : "", cmd->needs_output ? " -o " : "",
                     cmd->needs_output ? cmd->output_name : "");
}

void show_help(const command *cmd, const char *learner, const char *title,
               const flag_table *flags) {
    const bool lacks_learner = (cmd->takes & TAKES_LEARNER) && !learner;
    char *operands = operands_of(cmd, learner);
    printf("Usage: %s%s [OPTION...]\n%s.\n\n", title, operands, cmd->summary);
    free(operands);
    if (lacks_learner)
        printf("The learners are: %s. '%s LEARNER --help' lists the options of one.\n\n",
               learner_names(), title);
    print_flags(flags);
    putchar('\n');
    print_details(cmd, title);
    finish();
}
