/* The number in a cell of a table, read exactly and whatever the locale. */
#ifndef SVDIMG_FORMATS_TABLE_NUMBER_H
#define SVDIMG_FORMATS_TABLE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *data;
    size_t size;
} text_span;

typedef enum {
    CELL_EMPTY,
    CELL_MISSING,   /* NaN, infinity, NA, #DIV/0! and the like */
    CELL_TEXT,      /* none of the others */
    CELL_NUMBER,    /* the same number under either decimal mark */
    CELL_POINT,     /* a number only if the decimal mark is a point: 1.5 */
    CELL_COMMA,     /* only if it is a comma: 1,5 */
    CELL_AMBIGUOUS, /* a different number under each: 1,234 */
} cell_kind;

/* `mark` is the decimal mark, '.' or ','. False unless the whole cell is one finite number. */
bool cell_number(text_span cell, char mark, double *value);

/* Unless NULL, *value gets the number, if there is one; of two, the one for a decimal point. */
cell_kind cell_classify(text_span cell, double *value);

static inline bool is_number(cell_kind kind)
{
    return kind >= CELL_NUMBER;
}

#endif
