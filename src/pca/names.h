/* Lists of names, and the categories that labels fall into. */
#ifndef SVDIMG_PCA_NAMES_H
#define SVDIMG_PCA_NAMES_H

#include "svdimg.h"

enum { MOST_CATEGORIES = 40 }; /* that a plot can tell apart */

/* Copies every `stride`th name, with its text, into one block. NULL names give NULL. */
svdimg_status names_copy(svdimg_context *context, const char *const *names, size_t stride,
                         size_t count, char ***copy);

/* In order of first appearance. Start from a zeroed struct. */
typedef struct {
    const char *labels[MOST_CATEGORIES]; /* borrowed, and not always ended by a zero byte */
    size_t sizes[MOST_CATEGORIES];
    size_t count;
} category_list;

/* The number of the label's category, which may be new; MOST_CATEGORIES if there is no room. */
size_t category_of(category_list *list, const char *label, size_t size);

#endif
