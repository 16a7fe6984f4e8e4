#include "cli/files/paths.h"

#include "cli/values.h"

#include <libgen.h>
#include <stdio.h>

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_ending(const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

void path_parent(const char *path, char parent[PATH_MAX])
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    snprintf(parent, PATH_MAX, "%s", dirname(copy));
}

joined_path path_join(const char *folder, const char *name)
{
    joined_path path;
    snprintf(path.text, sizeof path.text, "%s%s%s", folder, *path_name(folder) ? "/" : "", name);
    return path;
}

bool path_format(const char *path, svdimg_format *format)
{
    const char *ending = path_ending(path);
    double named;
    if (!*ending || !value_parse(&format_type, ending + 1, &named))
        return false;
    *format = (svdimg_format)named;
    return true;
}

bool path_names_picture(const char *path)
{
    return path_format(path, &(svdimg_format){0});
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}
