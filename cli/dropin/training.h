/* What the three trainers share, from their operands to the model's file. */
#pragma once

#include "classes.h"
#include "words.h"

typedef struct class_weight {
    int label;
    double factor;
} class_weight;

typedef struct training {
    class_weight *weights; /* Of -w, as given. */
    int n_weights;
    int n_folds; /* Of -v, or 0. */
    const char *data_path, *model_path;

    rows rows;
    classes classes; /* None, unless the tool has found them. */
    hr_options *options;
    hr_data *data;
} training;

/* Takes -q, -v or -wLABEL. Otherwise false. */
bool training_flag(training *t, words *w, const char *flag);

/* Takes DATA [MODEL], reads the rows, and makes the learner's default options. */
void training_start(training *t, words *w, const char *learner, int64_t min_index);

void training_set(const training *t, const char *name, const char *value);
void training_set_real(const training *t, const char *name, double value);

/* Finds the classes, and gives the options their order and weights. */
void training_find_classes(training *t, bool plus_first);

/* Makes `data`. The rows keep their labels, but not their entries. */
void training_make_data(training *t);

/* Quits unless the model could be saved, so that no fit is wasted. */
void training_check_model_path(const training *t);

/* Trains, and writes the model in one of hr_model_export()'s formats. */
const hr_model *training_fit(const training *t, const char *format);
