/* What an output inherits from its input: who may read it, and its date. */
#ifndef SVDIMG_CLI_FILES_ORIGIN_H
#define SVDIMG_CLI_FILES_ORIGIN_H

#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    mode_t mode;    /* the permission bits */
    bool has_group; /* false for a pipe, whose data has no owner */
    gid_t group;
    bool has_date;
    struct timespec modified;
} file_origin;

/* Reads the umask. Call it before any thread starts. */
void origins_prepare(void);

/* Restricts nothing. */
#define UNKNOWN_ORIGIN ((file_origin){.mode = 0777})

/* Of the file or folder at `path`, whose status the caller has. "-" is standard input. */
file_origin origin_of(const char *path, const struct stat *status);

/* For an output made from both: open only to those who may read both, and with no date. */
file_origin origin_merge(file_origin a, file_origin b);

/* Gives a new, private file or folder its group, permissions and date, as far as the file system
 * allows. The umask applies too. */
void origin_apply(const file_origin *origin, int descriptor);

#endif
