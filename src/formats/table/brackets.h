/* A matrix as NumPy, JSON or MATLAB writes it: [[1, 2], [3, 4]] or [1 2; 3 4]. */
#ifndef SVDIMG_FORMATS_TABLE_BRACKETS_H
#define SVDIMG_FORMATS_TABLE_BRACKETS_H

#include "formats/table/number.h"

/* Whether the text is one or two levels of brackets, with nothing in them but numbers. */
bool is_bracketed(text_span text);

/* Writes the same number of bytes: a row to a line, with spaces between its numbers. */
void unbracket(text_span text, char *plain);

#endif
