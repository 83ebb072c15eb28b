/* What reports say about a model. */
#pragma once

#include "report.h"

/* Adds the learner, the shape of the training data and how the fit went. */
void report_model(json_object *report, const hr_model *model);

/* A boolean or a number where the option holds one, and otherwise its text. */
json_object *report_option_value(const hr_option_info *option, const char *text);

/* Adds the "options" that the model keeps. */
void report_model_options(json_object *report, const hr_model *model);
