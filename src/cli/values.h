/* The values of options, as people type them. */
#ifndef SVDIMG_CLI_VALUES_H
#define SVDIMG_CLI_VALUES_H

#include <stdbool.h>

typedef struct {
    const char *word;
    int value;
} value_word;

typedef struct {
    const char *wanted; /* as in "--rank takes ..." */
    /* Returns what follows the number, or NULL if there is none. */
    const char *(*scan)(const char *text, double *value);
    double least, most;
    const char *unit;        /* which may follow, in any letter case */
    const value_word *words; /* in place of all that; ends with {0} */
} value_type;

/* A part is a share under 100%. An amount is such as "200k", "1.5 MB" or "2GiB". */
extern const value_type count_type, share_type, part_type, amount_type, psnr_type, quality_type,
    levels_type, distance_type, layout_type, format_type, decimal_type, axis_type;

bool value_parse(const value_type *type, const char *text, double *value);

/* The first of the words for that value. */
const char *value_name(const value_type *type, int value);

#endif
