/* Cutting a table's text into records and cells. */
#ifndef SVDIMG_FORMATS_TABLE_RECORDS_H
#define SVDIMG_FORMATS_TABLE_RECORDS_H

#include "base/buffer.h"
#include "formats/table/number.h"

/* Delimiters that are not one character. */
enum {
    DELIMIT_BLANKS = ' ', /* any run of spaces and tabs */
    DELIMIT_GAPS = 1,     /* a tab, or two spaces or more, so that a cell may hold single ones */
    DELIMIT_NOTHING = 2,  /* one cell to a line */
};

typedef struct {
    char delimiter, newline;
} table_dialect;

/* Start from records_open(). What the fields point to lasts until the next record. */
typedef struct {
    table_dialect dialect;
    text_span rest;
    size_t next_line;

    const char *start; /* of the record in the text */
    size_t line;
    const text_span *cells; /* unquoted and trimmed */
    size_t count;
    bool commented;  /* the line starts with #, which is left in the first cell */
    bool open_quote; /* the text ended inside quotes */

    byte_buffer spans, unquoted;
} record_reader;

static inline bool is_aligned(table_dialect dialect)
{
    return dialect.delimiter == DELIMIT_BLANKS || dialect.delimiter == DELIMIT_GAPS;
}

record_reader records_open(text_span text, table_dialect dialect, size_t first_line);

/* Moves to the next record that is not empty. False at the end, or when out of memory. */
bool records_next(record_reader *reader);

/* SVDIMG_OUT_OF_MEMORY if that is why the records ended. */
svdimg_status records_close(record_reader *reader);

/* Empty where the record is too short. */
static inline text_span record_cell(const record_reader *reader, size_t index)
{
    return index < reader->count ? reader->cells[index] : (text_span){"", 0};
}

/* How many cells there are, up to the last that is not empty. */
size_t record_filled(const record_reader *reader);

/* Takes the first line off the text, and returns it without its newline. */
text_span take_line(text_span *text, char newline);

text_span trimmed(text_span text);

static inline text_span span_between(const char *start, const char *end)
{
    return (text_span){start, (size_t)(end - start)};
}

static inline const char *span_end(text_span text)
{
    return text.data + text.size;
}

#endif
