#include "cli/files/output.h"

#include "cli/files/input.h"
#include "cli/files/paths.h"
#include "cli/files/staging.h"
#include "cli/print/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

static const char *remedy_for(int error)
{
    switch (error) {
    case ENOSPC:
    case EDQUOT:
        return "; free some space, or write elsewhere";
    case EFBIG:
        return "; raise the limit (ulimit -f), or write elsewhere";
    case ENOENT:
        return "; make its folder first";
    case EACCES:
    case EROFS:
        return "; choose another place with -o";
    default:
        return "";
    }
}

static bool refuse_writing(const char *path, int error)
{
    if (error == EEXIST)
        return FAILED(path, "it already exists; use -f to replace it");
    return FAILED(output_name(path), "can't write it: %s%s", strerror(error), remedy_for(error));
}

static bool is_standard_output(const struct stat *status)
{
    struct stat standard;
    return !S_ISCHR(status->st_mode) && fstat(STDOUT_FILENO, &standard) == 0 &&
           same_file(status, &standard);
}

bool output_is_standard(const char *path)
{
    struct stat status;
    return path_is_dash(path) || (stat(path, &status) == 0 && is_standard_output(&status));
}

static bool refuse_terminal(const char *path)
{
    return FAILED(output_name(path), "binary data won't go to a terminal; name a file with -o");
}

bool output_check(const char *path, bool force, char *const *inputs, size_t input_count)
{
    bool standard = path_is_dash(path);
    struct stat status, input;
    if ((standard ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) != 0) {
        if (errno != ENOENT)
            return refuse_writing(path, errno);
        return lstat(path, &status) != 0 ||
               FAILED(path, "it is a link to nothing; remove it, or choose another name");
    }
    if (S_ISDIR(status.st_mode))
        return FAILED(path, "a folder has this name; choose another");
    if (standard && isatty(STDOUT_FILENO))
        return refuse_terminal(path);
    bool stores = S_ISREG(status.st_mode) || S_ISBLK(status.st_mode);
    for (size_t i = 0; stores && i < input_count; i++)
        if (input_status(inputs[i], &input) && same_file(&status, &input))
            return FAILED(output_name(path),
                          "this is the input, which is never replaced; choose another with -o");
    return force || !S_ISREG(status.st_mode) || is_standard_output(&status) ||
           refuse_writing(path, EEXIST);
}

/* A video may be larger than memory, so the kernel copies it. */
static bool copy_content(int descriptor, const char *path)
{
    int source = open(path, O_RDONLY);
    if (source < 0)
        return false;
    ssize_t sent = 1;
    while (sent > 0)
        sent = sendfile(descriptor, source, NULL, 1 << 30);
    close(source);
    return sent == 0;
}

static bool write_content(int descriptor, const output_file *file)
{
    if (file->copied)
        return copy_content(descriptor, file->copied);
    for (size_t done = 0; done < file->size;) {
        errno = ENOSPC; /* for a write that takes nothing, and sets none */
        ssize_t written = write(descriptor, (const char *)file->data + done, file->size - done);
        if (written <= 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* Closes the descriptor, and reports the first failure. */
static bool close_output(int descriptor, bool written, const char *path)
{
    int error = written ? 0 : errno;
    if (descriptor >= 0 && close(descriptor) != 0 && !error)
        error = errno;
    return !error || refuse_writing(path, error);
}

static bool write_in_place(int descriptor, const output_file *file)
{
    if (descriptor >= 0 && isatty(descriptor)) {
        close(descriptor);
        return refuse_terminal(file->path);
    }
    return close_output(descriptor, descriptor >= 0 && write_content(descriptor, file), file->path);
}

bool output_stage(const output_file *file)
{
    const char *path = file->path;
    if (output_is_standard(path))
        return write_in_place(dup(STDOUT_FILENO), file);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_in_place(open(path, O_WRONLY | O_NOCTTY), file);

    char resolved[PATH_MAX];
    if (exists && !realpath(path, resolved))
        return refuse_writing(path, errno);
    file_origin origin = file->origin;
    if (exists) /* a file that was made private stays so */
        origin.mode &= old.st_mode | 0700;
    int descriptor = staging_open(exists ? resolved : path, file->force);
    bool written = descriptor >= 0 && write_content(descriptor, file);
    if (written)
        origin_apply(&origin, descriptor);
    /* A crash must not find the old file gone and the new one still unwritten. */
    written = written && (!exists || fsync(descriptor) == 0 || errno == EINVAL);
    if (close_output(descriptor, written, path))
        return true;
    staging_discard();
    return false;
}

bool outputs_commit(bool *taken)
{
    char failed[PATH_MAX];
    int error = staging_commit(failed);
    if (taken && error == EEXIST)
        return *taken = true;
    return !error || refuse_writing(failed, error);
}

bool output_make_folder(const char *path, const file_origin *origin) // NOLINT(misc-no-recursion)
{
    char above[PATH_MAX];
    path_parent(path, above);
    if (strcmp(above, path) != 0 && !path_is_folder(above) && !output_make_folder(above, NULL))
        return false;
    if (mkdir(path, origin ? 0700 : 0777) != 0) {
        int error = errno == EEXIST ? ENOTDIR : errno;
        return path_is_folder(path) || FAILED(path, "can't make this folder: %s", strerror(error));
    }
    int descriptor = origin ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW) : -1;
    if (descriptor >= 0) {
        origin_apply(origin, descriptor);
        close(descriptor);
    }
    return true;
}
