/* A table's text as records of cells, cut by libcsv. */
#ifndef SVDIMG_FORMATS_TABLE_RECORDS_H
#define SVDIMG_FORMATS_TABLE_RECORDS_H

#include "base/buffer.h"

#include <csv.h>

/* Delimiters that are not one character. */
enum {
    DELIMIT_BLANKS = ' ', /* any run of spaces and tabs */
    DELIMIT_GAPS = 1,     /* a tab, or two spaces or more, so that a cell may hold single ones */
    DELIMIT_NOTHING = 2,  /* one cell to a line */
};

typedef struct {
    const char *start, *end;
    size_t line; /* of the start, from 1 */
} text_span;

/* Set the first three fields, and zero the rest. A failed allocation sticks, and ends the text. */
typedef struct {
    text_span rest;
    char delimiter, newline;

    text_span text;       /* of the current record */
    size_t count, filled; /* its cells: all, and those up to the last that is not empty */
    bool is_comment;      /* it starts with "# ", which is in none of its cells */
    bool open_quote;      /* the text ended inside quotes */

    struct csv_parser parser;
    byte_buffer cells, offsets;
    bool joining, failed;
} record_reader;

/* Takes the first line off the text, and returns it without its line end. */
text_span take_line(text_span *text, char newline);

/* Passes over empty rows and ruled lines. False at the end. */
bool records_next(record_reader *reader);

/* False if memory ran out. */
bool records_close(record_reader *reader);

/* Unquoted, and empty where the record is too short. */
static inline const char *record_cell(const record_reader *reader, size_t index)
{
    const size_t *offsets = (const void *)reader->offsets.data;
    return index < reader->count ? (const char *)reader->cells.data + offsets[index] : "";
}

static inline bool is_aligned(char delimiter)
{
    return delimiter == DELIMIT_BLANKS || delimiter == DELIMIT_GAPS;
}

#endif
