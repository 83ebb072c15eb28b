/* The list of flags in a command's help. */
#pragma once

#include "flags.h"

/* Prints the flags in the table's order, under their headings, each with its help beside it. */
void print_flags(const flag_table *flags);
