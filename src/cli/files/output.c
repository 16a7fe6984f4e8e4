#include "cli/files/output.h"

#include "cli/files/input.h"
#include "cli/files/paths.h"
#include "cli/files/signals.h"
#include "cli/print/message.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A waiting signal is heeded between writes. */
enum { MOST_AT_ONCE = 16 << 20 };

static bool refuse_existing(const char *path)
{
    return FAILED(path, "it already exists; use -f to replace it");
}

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
           refuse_existing(path);
}

/* This and the next few return 0, or the error's number. */
static int write_all(int descriptor, const char *data, size_t size)
{
    while (size > 0) {
        if (signal_is_waiting())
            return EINTR;
        ssize_t written = write(descriptor, data, size < MOST_AT_ONCE ? size : MOST_AT_ONCE);
        if (written <= 0)
            return written ? errno : ENOSPC;
        data += written;
        size -= (size_t)written;
    }
    return 0;
}

/* A crash should not find the old file gone and the new one still unwritten. ext4 starts storing
 * the data by itself when one file is renamed over another, and waiting would take as long as
 * coding a small picture. That narrows the gap without closing it, as docs/usage.md says. */
static int secure_against_crash(int descriptor)
{
    struct statfs system;
    if (fstatfs(descriptor, &system) == 0 && system.f_type == EXT4_SUPER_MAGIC)
        return 0;
    return fdatasync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
}

static int give_name(const char *temporary, const char *path, bool force)
{
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, force ? 0 : RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL)
        return errno;
    /* NFS and many FUSE systems lack that flag. Claiming the name first is as exclusive. */
    if (link(temporary, path) == 0)
        return unlink(temporary) == 0 ? 0 : errno;
    int claim = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    return claim >= 0 && close(claim) == 0 && rename(temporary, path) == 0 ? 0 : errno;
}

static int write_file(const char *path, bool replacing, bool force, const file_origin *origin,
                      const void *data, size_t size)
{
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%.*s.svdimg-XXXXXX", (int)(path_name(path) - path),
                 path) >= PATH_MAX)
        return ENAMETOOLONG;
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return errno;
    int error = write_all(descriptor, data, size);
    if (!error)
        origin_apply(origin, descriptor);
    if (!error && replacing)
        error = secure_against_crash(descriptor);
    if (close(descriptor) != 0 && !error)
        error = errno;
    if (!error)
        error = give_name(temporary, path, force);
    if (error)
        unlink(temporary);
    return error;
}

static bool write_in_place(const char *path, const void *data, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_NOCTTY);
    if (descriptor < 0)
        return refuse_writing(path, errno);
    bool terminal = isatty(descriptor);
    int error = terminal ? 0 : write_all(descriptor, data, size);
    if (close(descriptor) != 0 && !error)
        error = errno;
    return terminal ? refuse_terminal(path) : !error || refuse_writing(path, error);
}

bool output_write(const char *path, bool force, const file_origin *origin, const void *data,
                  size_t size)
{
    struct stat old;
    bool standard = path_is_dash(path), exists = !standard && stat(path, &old) == 0;
    if (standard || (exists && is_standard_output(&old))) {
        int error = write_all(STDOUT_FILENO, data, size);
        return !error || refuse_writing(path, error);
    }
    if (exists && !S_ISREG(old.st_mode))
        return write_in_place(path, data, size);

    char resolved[PATH_MAX];
    if (exists && !realpath(path, resolved))
        return refuse_writing(path, errno);
    file_origin inherited = *origin;
    if (exists) /* a file that was made private stays so */
        inherited.mode &= old.st_mode | 0700;
    signals_hold();
    int error = write_file(exists ? resolved : path, exists, force, &inherited, data, size);
    signals_release();
    return !error || (error == EEXIST ? refuse_existing(path) : refuse_writing(path, error));
}

bool output_make_folder(const char *path, const file_origin *origin)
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
