/* Taking a command line apart. A word that is missing or is no number quits with the usage. */
#pragma once

#include "tool.h"

/* Takes the next word if it is a flag, and returns what follows its dash; otherwise NULL. */
const char *words_flag(words *w);

const char *words_text(words *w);
double words_real(words *w);
int words_int(words *w);

/* As words_real(), but "a/b" is a number too. */
double words_ratio(words *w);

/* The value of -v. */
int words_n_folds(words *w);

/* Takes one of the flags by which ThunderSVM is given hardware: -u, -o or -m. Otherwise false. */
bool words_thundersvm_hardware(words *w, char flag);

/* Quits, for a flag that the tool lacks. `complaint` is the original's wording. */
noreturn void words_refuse(const char *complaint, const char *flag);
