/* The results of hr_model_explain() as tables for people. */
#pragma once

#include "hedgerow.h"

/* Prints the top of each, and a blank line after it. */
void print_explanation(const hr_arrays *results);
