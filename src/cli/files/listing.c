#include "cli/files/listing.h"

#include "cli/files/input.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

void path_list_add(path_list *list, char *path)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1;
        list->paths = or_exit(reallocarray(list->paths, list->capacity, sizeof path));
    }
    list->paths[list->count++] = path;
}

void path_list_free(path_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
    *list = (path_list){0};
}

static int compare_paths(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void path_list_sort(path_list *list, size_t first)
{
    if (list->count > first)
        qsort(list->paths + first, list->count - first, sizeof *list->paths, compare_paths);
}

/* A file that is damaged, or only named like a picture, counts as one, so that it fails aloud. */
static bool is_picture(const cli_options *options, const char *path)
{
    return path_names_picture(path) ||
           (path_is_file(path) &&
            input_probe_file(options, path, INPUT_PICTURE) != SVDIMG_UNRECOGNISED);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the folders go; links are not followed */
static bool add_folder(const cli_options *options, const char *folder, bool deep, path_list *list,
                       path_list *others)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return FAILED(folder, "can't read it: %s", strerror(errno));
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        char *path = new_text("%s", path_join(folder, entry->d_name).text);
        struct stat status;
        if (deep && lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
            done = add_folder(options, path, deep, list, others);
            free(path);
        } else {
            path_list_add(is_picture(options, path) ? list : others, path);
        }
    }
    closedir(listing);
    return done;
}

bool list_pictures(const cli_options *options, char *const *operands, size_t count, bool deep,
                   path_list *list)
{
    for (char *const *operand = operands; operand < operands + count; operand++) {
        size_t first = list->count;
        SCOPED(path_list_free) path_list others = {0};
        if (path_is_dash(*operand) || !path_is_folder(*operand))
            path_list_add(list, new_text("%s", *operand));
        else if (!add_folder(options, *operand, deep, list, &others))
            return false;
        if (list->count == first)
            return FAILED(*operand, "there are no pictures in this folder");
        path_list_sort(list, first);
        path_list_sort(&others, 0);
        if (others.count == 1)
            print_notice(*others.paths, "this is no picture, so it is left out");
        else if (others.count)
            print_notice(*others.paths, "this and %zu more are no pictures, so they are left out",
                         others.count - 1);
    }
    return true;
}
