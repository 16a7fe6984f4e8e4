/* The pictures that operands name, where a folder stands for those in it. Errors are printed here.
 */
#ifndef SVDIMG_CLI_FILES_LISTING_H
#define SVDIMG_CLI_FILES_LISTING_H

#include "cli/options.h"

typedef struct {
    char **paths;
    size_t count, capacity;
} path_list;

/* Takes the path over. */
void path_list_add(path_list *list, char *path);
void path_list_free(path_list *list);

/* Natural order, in which 9 comes before 10. */
void path_list_sort(path_list *list, size_t first);

/* Adds each operand in turn. A folder's pictures come in natural order, and if `deep` so do those
 * of the folders below it. Its other files get a notice, and hidden ones not even that. */
bool list_pictures(const cli_options *options, char *const *operands, size_t count, bool deep,
                   path_list *list);

#endif
