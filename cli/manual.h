/* The manual page, hedgerow(1). */
#pragma once

#include "command.h"

/* Prints it as roff. `commands` ends in NULL. */
void print_manual(const command *const *commands);
