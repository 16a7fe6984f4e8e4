#include "pca/names.h"

#include "base/context.h"

#include <string.h>

svdimg_status names_copy(svdimg_context *context, const char *const *names, size_t stride,
                         size_t count, char ***copy)
{
    if (!names)
        return SVDIMG_OK;
    size_t bytes = count * sizeof *names;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(names[i * stride]) + 1;
    char **list = *copy = allocate(bytes, 1);
    if (!list)
        return FAIL_MEMORY(context);
    char *text = (char *)(list + count);
    for (size_t i = 0; i < count; i++) {
        list[i] = text;
        text = stpcpy(text, names[i * stride]) + 1;
    }
    return SVDIMG_OK;
}

size_t category_of(category_list *list, const char *label, size_t size)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->sizes[i] == size && memcmp(list->labels[i], label, size) == 0)
            return i;
    if (list->count == MOST_CATEGORIES)
        return MOST_CATEGORIES;
    list->labels[list->count] = label;
    list->sizes[list->count] = size;
    return list->count++;
}
