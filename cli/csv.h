/* Cells of CSV, which a spreadsheet may open. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Writes text as one cell, in quotes if it needs them. Text that a spreadsheet would run as a
 * formula gets an apostrophe first; a signed number stays as it is. */
void csv_write_text(FILE *stream, const char *text, bool on_terminal);
