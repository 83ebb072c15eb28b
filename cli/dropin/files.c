/* Opening files, with the originals' complaints. */
#include "files.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool.h"

FILE *file_open(const char *path, const char *complaint) {
    FILE *file = fopen(path, "re");
    if (!file) quit("%s %s", complaint, path);
    return file;
}

static bool can_create(const char *path) {
    char *copy = need(strdup(path));
    const bool allowed = *path && access(dirname(copy), W_OK | X_OK) == 0;
    free(copy);
    return allowed;
}

static bool leads_to(const char *path, const struct stat *file) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

void file_check_writable(const char *path, const char *complaint, const char *data,
                         const char *model) {
    struct stat file;
    if (stat(path, &file) != 0) {
        if (errno != ENOENT || !can_create(path)) quit("%s %s", complaint, path);
    } else if (S_ISDIR(file.st_mode) || access(path, W_OK) != 0) {
        quit("%s %s", complaint, path);
    } else if (S_ISREG(file.st_mode) && (leads_to(data, &file) || leads_to(model, &file))) {
        quit("%s %s: it would overwrite an input", complaint, path);
    }
}

bool file_is_regular(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}
