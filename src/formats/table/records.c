#include "formats/table/records.h"

#include <csv.h>
#include <string.h>

enum { QUOTED_BLOCK = 1 << 16 }; /* libcsv grows a cell by this much at a time */

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

text_span trimmed(text_span text)
{
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    while (text.size && is_blank(*text.data))
        text = (text_span){text.data + 1, text.size - 1};
    return text;
}

text_span take_line(text_span *text, char newline)
{
    const char *end = span_end(*text), *stop = memchr(text->data, newline, text->size);
    text_span line = span_between(text->data, stop ? stop : end);
    *text = span_between(stop ? stop + 1 : end, end);
    return line;
}

static void add_cell(record_reader *reader, text_span cell)
{
    byte_buffer *spans = &reader->spans;
    if (spans->capacity - spans->size < sizeof cell) {
        buffer_append(spans, &(text_span){cell.data, cell.size}, sizeof cell);
        return;
    }
    *(text_span *)(void *)(spans->data + spans->size) = cell;
    spans->size += sizeof cell;
}

static void split_at_delimiters(record_reader *reader, text_span line)
{
    const char *at = line.data, *end = span_end(line), *stop;
    for (; (stop = memchr(at, reader->dialect.delimiter, (size_t)(end - at))); at = stop + 1)
        add_cell(reader, trimmed(span_between(at, stop)));
    add_cell(reader, trimmed(span_between(at, end)));
}

static void split_at_blanks(record_reader *reader, text_span line)
{
    bool any = reader->dialect.delimiter == DELIMIT_BLANKS;
    for (line = trimmed(line); line.size;) {
        const char *at = line.data, *end = span_end(line);
        /* The line is trimmed, so a blank is never its last character. */
        while (at < end && !(is_blank(*at) && (any || *at == '\t' || is_blank(at[1]))))
            at++;
        add_cell(reader, span_between(line.data, at));
        line = trimmed(span_between(at, end));
    }
}

/* The cell's text may yet move, so it is pointed at once the record is whole. */
static void on_cell(void *text, size_t size, void *argument)
{
    record_reader *reader = argument;
    if (!text && is_aligned(reader->dialect))
        return;
    text_span cell = trimmed((text_span){text ? text : "", size});
    buffer_append(&reader->unquoted, cell.data, cell.size);
    add_cell(reader, (text_span){NULL, cell.size});
}

static void on_record(int terminator, void *argument)
{
    (void)terminator;
    ((record_reader *)argument)->open_quote = false;
}

/* Takes further lines for as long as a quote is open. A comment never runs on. */
static void split_quoted(record_reader *reader, text_span line)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, is_aligned(reader->dialect) ? ' ' : (uint8_t)reader->dialect.delimiter);
    for (;;) {
        line.size -= line.size && line.data[line.size - 1] == '\r';
        csv_parse(&parser, line.data, line.size, on_cell, NULL, reader);
        reader->open_quote = true;
        csv_parse(&parser, "\n", 1, on_cell, on_record, reader);
        if (!reader->open_quote || reader->commented || !reader->rest.size)
            break;
        csv_set_blk_size(&parser, QUOTED_BLOCK + csv_get_buffer_size(&parser));
        line = take_line(&reader->rest, reader->dialect.newline);
        reader->next_line++;
    }
    reader->spans.failed |= csv_error(&parser) != CSV_SUCCESS;
    csv_fini(&parser, on_cell, NULL, reader);
    csv_free(&parser);
    reader->open_quote &= !reader->commented;

    buffer_append(&reader->unquoted, "", 1);
    if (reader->unquoted.failed)
        return;
    text_span *cells = (text_span *)(void *)reader->spans.data;
    const char *text = (const char *)reader->unquoted.data;
    for (size_t i = 0; i < reader->spans.size / sizeof *cells; text += cells[i++].size)
        cells[i].data = text;
}

record_reader records_open(text_span text, table_dialect dialect, size_t first_line)
{
    return (record_reader){.dialect = dialect, .rest = text, .next_line = first_line};
}

bool records_next(record_reader *reader)
{
    while (reader->rest.size) {
        text_span line = take_line(&reader->rest, reader->dialect.newline);
        text_span content = trimmed(line);
        reader->start = line.data;
        reader->line = reader->next_line++;
        reader->commented = content.size && *content.data == '#';
        reader->spans.size = reader->unquoted.size = 0;
        /* Without quotes there is nothing to undo, and the cells can stay where they are. */
        if (memchr(line.data, '"', line.size))
            split_quoted(reader, line);
        else if (is_aligned(reader->dialect))
            split_at_blanks(reader, line);
        else
            split_at_delimiters(reader, line);
        if (reader->spans.failed || reader->unquoted.failed)
            break;
        reader->cells = (const text_span *)(const void *)reader->spans.data;
        reader->count = reader->spans.size / sizeof *reader->cells;
        if (record_filled(reader) || reader->open_quote)
            return true;
    }
    reader->count = 0;
    return false;
}

svdimg_status records_close(record_reader *reader)
{
    bool failed = reader->spans.failed || reader->unquoted.failed;
    buffer_free(&reader->spans);
    buffer_free(&reader->unquoted);
    return failed ? SVDIMG_OUT_OF_MEMORY : SVDIMG_OK;
}

size_t record_filled(const record_reader *reader)
{
    size_t count = reader->count;
    while (count && reader->cells[count - 1].size == 0)
        count--;
    return count;
}
