/* Finding the tool that a command line names. cli/CMakeLists.txt makes a link for each. */
#include "dropin.h"

#include <string.h>

#include "tool.h"

const tool *const dropin_tools[] = {
    &svm_train_tool,          &svm_predict_tool,
    &svm_scale_tool,          &liblinear_train_tool,
    &liblinear_predict_tool,  &thundersvm_train_tool,
    &thundersvm_predict_tool, NULL,
};

static const tool *find_tool(const char *name) {
    const tool *const *t = dropin_tools;
    while (*t && strcmp(name, (*t)->name) != 0) t++;
    return *t;
}

void dropin_dispatch(char **argv) {
    if (!argv[0]) return;
    const tool *t = find_tool(basename(argv[0]));
    if (t) tool_run(t, argv + 1);
    if (!argv[1]) return;
    t = find_tool(argv[1]);
    if (t) tool_run(t, argv + 2);
    t = strcmp(argv[1], "help") == 0 && argv[2] ? find_tool(argv[2]) : NULL;
    if (t) tool_help(t);
}

void dropin_list(FILE *out) {
    fputs("\nWith the flags and files of the programs of these names:", out);
    for (int i = 0; dropin_tools[i]; i++)
        fprintf(out, "%s  %s", i % 4 ? "" : "\n", dropin_tools[i]->name);
    fputc('\n', out);
}
