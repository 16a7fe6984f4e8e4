#include "cli/files/folder.h"

#include "cli/files/input.h"
#include "cli/files/output.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

int folder_open(const cli_options *options, char *const *inputs, size_t input_count,
                output_folder *folder)
{
    *folder = (output_folder){options->output, options->given[OPTION_FORCE], inputs, input_count,
                              UNKNOWN_ORIGIN};
    if (!folder->path || path_is_dash(folder->path))
        return usage_error("this writes several files, so name a folder for them with -o");
    struct stat status;
    if (stat(folder->path, &status) == 0 && !S_ISDIR(status.st_mode)) {
        print_error(folder->path, "this is not a folder; name one with -o");
        return EXIT_FAILED;
    }
    for (size_t i = 0; i < input_count; i++)
        if (input_status(inputs[i], &status))
            folder->origin = origin_merge(folder->origin, origin_of(inputs[i], &status));
    /* Whoever may read the files may enter their folder. */
    folder->origin.mode |= (folder->origin.mode & 0444) >> 2;
    return EXIT_DONE;
}

bool folder_check(const output_folder *folder, const char *name)
{
    return output_check(path_join(folder->path, name).text, folder->force, folder->inputs,
                        folder->input_count);
}

bool folder_write(const output_folder *folder, const char *name, const void *data, size_t size)
{
    return folder_check(folder, name) && output_make_folder(folder->path, &folder->origin) &&
           output_stage(&(output_file){.path = path_join(folder->path, name).text,
                                       .force = folder->force,
                                       .origin = folder->origin,
                                       .data = data,
                                       .size = size});
}

bool folder_write_png(const output_folder *folder, svdimg_context *context, const char *name,
                      const svdimg_image *image)
{
    SCOPED(svdimg_bytes_free) svdimg_bytes png = {0};
    return succeeded(context, name,
                     svdimg_write_image(context, image, SVDIMG_PNG, 100, &png, NULL)) &&
           folder_write(folder, name, png.data, png.size);
}

bool folder_finish(const output_folder *folder,
                   bool (*is_leftover)(const void *job, const char *name), const void *job)
{
    if (!outputs_commit(NULL))
        return false;
    DIR *listing = opendir(folder->path);
    if (!listing)
        return true;
    char first[NAME_MAX + 1] = "";
    size_t count = 0;
    for (const struct dirent *entry; is_leftover && (entry = readdir(listing));)
        if (is_leftover(job, entry->d_name) && (!count++ || strverscmp(entry->d_name, first) < 0))
            snprintf(first, sizeof first, "%s", entry->d_name);
    closedir(listing);
    if (count == 1)
        print_notice(folder->path, "%s is not from this run, and is left as it was", first);
    else if (count)
        print_notice(folder->path,
                     "%s and %zu more are not from this run, and are left as they were", first,
                     count - 1);
    return true;
}

phrase numbered_name(const char *kind, size_t number)
{
    return phrase_of("%s-%zu.png", kind, number);
}

size_t number_in_name(const char *kind, const char *name)
{
    const char *dash = strchr(name, '-');
    size_t number = dash ? strtoul(dash + 1, NULL, 10) : 0;
    return strcmp(name, numbered_name(kind, number).text) == 0 ? number : 0;
}
