/* A program that links heap.c stands in front of the allocator, for itself and its libraries. */
#pragma once

#include "faults/ledger.h"

/* From now on, enters in the ledger that it returns what is allocated by this program, which holds
 * the library, and by the shared libraries whose file names contain one of `libraries`. NULL ends
 * that list. Call it once, before any other thread exists. */
ledger *heap_watch(const char *const *libraries);
