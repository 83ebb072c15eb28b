/* Finding a module, and checking that it is of this version. */
#include "core/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/context.h"
#include "core/memory.h"

const hr_host hr_module_host = {
    .explain = hr_explain,
    .set_progress = hr_set_progress,
    .poll = hr_poll,
    .threads = hr_threads,
    .now = hr_now,
    .memory_cap = hr_memory_cap,
    .alloc = hr_alloc,
    .free = hr_free,
};

/* What its variable names, or else the file beside the one that holds this code. */
static void find_module(const hr_module_kind *kind, char path[PATH_MAX]) {
    const char *named = secure_getenv(kind->variable);
    Dl_info self = {.dli_fname = ""};
    dladdr(&hr_module_host, &self);
    const char *slash = strrchr(self.dli_fname, '/');
    const int folder_length = slash ? (int)(slash + 1 - self.dli_fname) : 0;
    if (named) (void)snprintf(path, PATH_MAX, "%s", named);
    else (void)snprintf(path, PATH_MAX, "%.*s%s", folder_length, self.dli_fname, kind->file);
}

hr_status hr_module_load(hr_context *ctx, const hr_module_kind *kind, const void **module) {
    char path[PATH_MAX];
    find_module(kind, path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library && access(path, F_OK) != 0)
        return hr_fail(
            ctx, kind->failure,
            "the %s module %s is missing; a build of hedgerow has it only if %s was installed",
            kind->name, path, kind->need);
    if (!library)
        return hr_fail(ctx, kind->failure, "the %s module cannot be loaded: %s", kind->name,
                       dlerror()); /* NOLINT(concurrency-mt-unsafe): per thread in glibc. */
    const hr_module_id *id = dlsym(library, kind->symbol);
    if (!id || id->abi != HR_MODULE_ABI || strcmp(id->version, HR_VERSION) != 0)
        return hr_fail(ctx, kind->failure, "%s is not the %s module of hedgerow " HR_VERSION, path,
                       kind->name);
    *module = id;
    return HR_OK;
}
