/* What a cell of a table holds, whatever the locale. */
#ifndef SVDIMG_FORMATS_TABLE_CELLS_H
#define SVDIMG_FORMATS_TABLE_CELLS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    CELL_EMPTY,
    CELL_TEXT,
    CELL_MISSING,   /* NaN, infinity, NA, #DIV/0! and the like */
    CELL_BOUND,     /* <0.1, or <LOD */
    CELL_WHOLE,     /* a number with no point or comma */
    CELL_POINT,     /* a number only if the decimal mark is a point: 1.5 */
    CELL_COMMA,     /* only if it is a comma: 1,5 */
    CELL_AMBIGUOUS, /* a different number under each: 1,234 */
    CELL_KINDS,
} cell_kind;

typedef struct {
    cell_kind kind;
    double value; /* if ambiguous, as read with the mark that was asked for */
    char unit;    /* '%', a code for the currency, or 0 */
} cell_content;

/* Whether the text's first bytes are one of "these|words", in either case. */
bool is_listed(const char *words, const char *text, size_t size);

/* The quick way, for a finite number as C writes it. */
bool cell_is_plain(const char *cell, double *value);

cell_content cell_read(const char *cell, char mark);

static inline bool is_number(cell_kind kind)
{
    return kind >= CELL_WHOLE;
}

#endif
