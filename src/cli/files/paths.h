/* The parts of a path. */
#ifndef SVDIMG_CLI_FILES_PATHS_H
#define SVDIMG_CLI_FILES_PATHS_H

#include "svdimg.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

/* What follows the last slash. */
const char *path_name(const char *path);

/* The name's last dot, or the end of the path if it has no ending. */
const char *path_ending(const char *path);

/* The folder that holds it: "." for a bare name. */
void path_parent(const char *path, char parent[PATH_MAX]);

/* A result that is too long is cut, and then still too long to open. */
typedef struct {
    char text[PATH_MAX + 1];
} joined_path;
joined_path path_join(const char *folder, const char *name);

/* Whether its ending is that of a picture format which svdimg reads and writes. */
bool path_names_picture(const char *path);
bool path_format(const char *path, svdimg_format *format);

bool path_is_folder(const char *path);
bool path_is_file(const char *path); /* a regular one */

/* "-" stands for standard input or output. */
#define path_is_dash(path) (strcmp((path), "-") == 0)

static inline bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
