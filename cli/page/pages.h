/* The page of each command that takes --report. `report` is what the command prints as lines, and
 * `rows` what it prints as a table. */
#pragma once

#include "../session.h"

void write_eval_page(const session *s, json_object *report, const hr_arrays *scores,
                     const hr_arrays *curves);
void write_tune_page(const session *s, json_object *report, json_object *rows,
                     const hr_arrays *results);
void write_compare_page(const session *s, json_object *report, json_object *rows,
                        const hr_arrays *results);
void write_explain_page(const session *s, json_object *report, const hr_arrays *results);
