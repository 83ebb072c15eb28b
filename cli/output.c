/* The file that `-o` or `--report` names. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "flags.h"
#include "process.h"

static noreturn void cannot_write(const char *name) {
    fail(EXIT_FAILURE, "cannot write %s: %s", name, strerror(errno));
}

/* stat(), where "-" is the open file `dash`. */
static bool look_up(const char *path, int dash, struct stat *file) {
    return (strcmp(path, "-") == 0 ? fstat(dash, file) : stat(path, file)) == 0;
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static void protect(const char *input, const struct stat *target) {
    struct stat source;
    if (input && look_up(input, STDIN_FILENO, &source) && same_file(&source, target))
        fail(EXIT_USAGE, "the output would overwrite the input '%s'", input);
}

static void protect_inputs(const arguments *args, const char *path) {
    struct stat target;
    if (!look_up(path, STDOUT_FILENO, &target)) return;
    if (!S_ISREG(target.st_mode)) return;
    protect(args->model, &target);
    protect(args->data, &target);
    for (const setting *set = args->settings; set < args->settings + args->n_settings; set++)
        if (set->option->type == HR_OPT_MODEL || set->option->type == HR_OPT_DATA ||
            option_names_answer_file(set->option))
            protect(set->value, &target);
}

void output_protect_inputs(const arguments *args) {
    protect_inputs(args, args->output ? args->output : "-");
}

/* Whether `path` is absent, "-", or another name for where standard output goes. */
static bool is_stdout(const char *path) {
    if (!path || strcmp(path, "-") == 0) return true;
    struct stat named;
    struct stat standard;
    /* Two writers to one device, such as /dev/null, do each other no harm. */
    return stat(path, &named) == 0 && !S_ISCHR(named.st_mode) &&
           fstat(STDOUT_FILENO, &standard) == 0 && same_file(&named, &standard);
}

/* The type and permissions of `path`, or those it would get; fails if it may not be written. */
static mode_t writable_mode(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0) {
        if (errno != ENOENT) cannot_write(path);
        const mode_t mask = umask(0);
        umask(mask);
        return S_IFREG | (DEFFILEMODE & ~mask);
    }
    if (S_ISDIR(file.st_mode)) fail(EXIT_FAILURE, "cannot write %s: it is a directory", path);
    if (access(path, W_OK) != 0) cannot_write(path);
    return file.st_mode;
}

/* Opens a new file beside the one that `path` leads to, so that a symbolic link stays a link. */
static output open_temporary(const char *path, mode_t mode) {
    output out = {.name = path, .replaced = realpath(path, NULL)};
    if (!out.replaced) out.replaced = need(strdup(path));
    const char *slash = strrchr(out.replaced, '/');
    const int directory_length = slash ? (int)(slash + 1 - out.replaced) : 0;
    out.temporary = formatted("%.*s.hedgerow-XXXXXX", directory_length, out.replaced);

    const int descriptor = mkostemp(out.temporary, O_CLOEXEC);
    if (descriptor < 0) cannot_write(path);
    remove_at_exit(out.temporary);
    fchmod(descriptor, mode & ACCESSPERMS); /* A file system without permissions may refuse. */
    out.stream = need(fdopen(descriptor, "w"));
    return out;
}

static void forget_temporary(output *out) {
    remove_at_exit(NULL);
    free(out->temporary);
    free(out->replaced);
}

/* Fails if `path` could not be written, and leaves nothing behind. */
static void probe(const char *path) {
    const mode_t mode = writable_mode(path);
    if (!S_ISREG(mode)) return; /* To open and close a pipe would end it for its reader. */
    output out = open_temporary(path, mode);
    fclose(out.stream);
    unlink(out.temporary);
    forget_temporary(&out);
}

static void check_beside_report(const arguments *args, const char *flag, const char *path,
                                const char *what) {
    protect_inputs(args, path);
    if (is_stdout(path))
        fail(EXIT_USAGE, "%s %s: %s cannot share standard output with the report", flag, path,
             what);
    probe(path);
}

void output_check_beside_report(const arguments *args, const char *what) {
    check_beside_report(args, "-o", args->output, what);
}

/* The absolute name of a file that need not exist yet, or NULL if its directory does not either. */
static char *resolved(const char *path) {
    char *whole = realpath(path, NULL);
    if (whole) return whole;
    const char *name = basename(path);
    char *parent = formatted("%.*s.", (int)(name - path), path);
    char *directory = realpath(parent, NULL);
    if (directory) whole = formatted("%s/%s", directory, name);
    free(directory);
    free(parent);
    return whole;
}

void output_check_page(const arguments *args) {
    check_beside_report(args, "--report", args->report, "the page");
    if (!args->output || !S_ISREG(writable_mode(args->report))) return;
    char *page = resolved(args->report);
    char *other = resolved(args->output);
    if (page && other && strcmp(page, other) == 0)
        fail(EXIT_USAGE, "-o and --report name the same file, '%s'", args->report);
    free(other);
    free(page);
}

output output_open(const char *path) {
    if (is_stdout(path)) return (output){.stream = stdout, .name = "standard output"};
    const mode_t mode = writable_mode(path);
    if (S_ISREG(mode)) return open_temporary(path, mode);
    const output out = {.stream = fopen(path, "we"), .name = path};
    if (!out.stream) cannot_write(path);
    return out;
}

void output_flush(const output *out) {
    if (ferror(out->stream) || fflush(out->stream) != 0) cannot_write(out->name);
}

void output_commit(output *out) {
    output_flush(out);
    if (out->temporary && fsync(fileno(out->stream)) != 0) cannot_write(out->name);
    if (out->stream != stdout && fclose(out->stream) != 0) cannot_write(out->name);
    stop_if_signalled();
    if (out->temporary && rename(out->temporary, out->replaced) != 0) cannot_write(out->name);
    forget_temporary(out);
}
