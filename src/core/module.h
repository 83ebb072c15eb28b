/* Loading the optional modules, which lie beside the library. */
#pragma once

#include "core/worker.h"

typedef struct hr_module_kind {
    const char *name; /* "CUDA". */
    const char *file, *symbol;
    const char *variable; /* Of the environment: it may name another file. */
    const char *need;     /* What must be installed for it to be built. */
    hr_status failure;
} hr_module_kind;

extern const hr_host hr_module_host;

/* Gives the module's one symbol, which begins with its id. A module is never unloaded, since the
 * runtime inside it has exit handlers. */
hr_status hr_module_load(hr_context *ctx, const hr_module_kind *kind, const void **module);
