#include "cli/files/origin.h"
#include "cli/files/paths.h"

#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static mode_t process_umask;

void origins_prepare(void)
{
    process_umask = umask(0);
    umask(process_umask);
}

/* For a file whose group differs from its source's. Someone who was in the source's group may now
 * count among the others, or the reverse, so each gets only the permissions that both had. */
static mode_t for_any_group(mode_t mode)
{
    mode_t shared = mode & mode >> 3 & 07;
    return (mode & 0700) | shared << 3 | shared;
}

static bool has_access_list(const char *path)
{
    static const char name[] = "system.posix_acl_access";
    return (path_is_dash(path) ? fgetxattr(STDIN_FILENO, name, NULL, 0)
                               : getxattr(path, name, NULL, 0)) > 0;
}

file_origin origin_of(const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))
        return UNKNOWN_ORIGIN;
    /* An access list can shut out people whom the bits seem to let in. */
    return (file_origin){.mode = status->st_mode & (has_access_list(path) ? 0700 : 0777),
                         .has_group = true,
                         .group = status->st_gid,
                         .has_date = S_ISREG(status->st_mode),
                         .modified = status->st_mtim};
}

file_origin origin_merge(file_origin a, file_origin b)
{
    file_origin merged = a.has_group ? a : b;
    merged.mode = (a.mode & b.mode) | 0600;
    if (a.has_group && b.has_group && a.group != b.group)
        merged.mode = for_any_group(merged.mode);
    merged.has_date = false;
    return merged;
}

void origin_apply(const file_origin *origin, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return;
    mode_t mode = (origin->mode | 0400) & ~process_umask;
    /* Where the group makes no difference, the one that the folder handed down stays. */
    if (origin->has_group && origin->group != status.st_gid && mode != for_any_group(mode) &&
        fchown(descriptor, (uid_t)-1, origin->group) != 0)
        mode = for_any_group(mode);
    fchmod(descriptor,
           S_ISDIR(status.st_mode) ? mode | 0700 | (status.st_mode & S_ISGID) : mode & 0666);
    if (origin->has_date)
        futimens(descriptor, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, origin->modified});
}
