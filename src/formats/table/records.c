#include "formats/table/records.h"

#include "base/memory.h"

#include <string.h>

text_span take_line(text_span *text, char newline)
{
    const char *stop = memchr(text->start, newline, (size_t)(text->end - text->start));
    text_span line = {text->start, stop ? stop : text->end, text->line++};
    text->start = stop ? stop + 1 : text->end;
    while (line.end > line.start && line.end[-1] == '\r')
        line.end--;
    return line;
}

/* Between aligned columns libcsv cuts at every space, so a gap arrives as cells that are NULL. */
static void add_cell(void *text, size_t size, void *argument)
{
    record_reader *reader = argument;
    bool joins = reader->joining;
    reader->joining = text && reader->delimiter == DELIMIT_GAPS;
    if (reader->failed || (!text && is_aligned(reader->delimiter)))
        return;
    if (joins) {
        reader->cells.data[reader->cells.size - 1] = ' ';
    } else {
        buffer_append(&reader->offsets, &reader->cells.size, sizeof(size_t));
        reader->count++;
    }
    buffer_append(&reader->cells, text ? text : "", size + 1);
    reader->filled = size ? reader->count : reader->filled;
    reader->failed = reader->cells.failed || reader->offsets.failed;
}

static void end_record(int terminator, void *reader)
{
    (void)terminator;
    ((record_reader *)reader)->open_quote = false;
}

static void parse_line(record_reader *reader, text_span line)
{
    struct csv_parser *parser = &reader->parser;
    csv_set_blk_size(parser, 256 + csv_get_buffer_size(parser)); /* so that it doubles */
    while (is_aligned(reader->delimiter) && line.start < line.end) {
        text_span part = take_line(&line, '\t');
        csv_parse(parser, part.start, (size_t)(part.end - part.start), add_cell, NULL, reader);
        csv_parse(parser, "  ", part.end < line.end ? 2 : 0, add_cell, NULL, reader);
    }
    csv_parse(parser, line.start, (size_t)(line.end - line.start), add_cell, NULL, reader);
    reader->open_quote = true;
    csv_parse(parser, "\n", 1, add_cell, end_record, reader);
    reader->failed |= csv_error(parser) != CSV_SUCCESS;
}

static void *grow(void *memory, size_t size)
{
    return reallocate(memory, size, 1);
}

static void parse_record(record_reader *reader, text_span line)
{
    struct csv_parser *parser = &reader->parser;
    if (!csv_get_opts(parser))
        csv_init(parser, CSV_EMPTY_IS_NULL | CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_realloc_func(parser, grow);
    csv_set_free_func(parser, release);
    csv_set_delim(parser, is_aligned(reader->delimiter) ? ' ' : (uint8_t)reader->delimiter);
    reader->count = reader->filled = reader->cells.size = reader->offsets.size = 0;
    reader->joining = false;
    const char *first = line.start;
    while (first + 1 < line.end && *first == ' ')
        first++;
    reader->is_comment = *first == '#' && (first + 1 == line.end || strchr(" #", first[1]));
    const char *cells = first;
    while (reader->is_comment && cells < line.end && *cells == '#')
        cells++;
    parse_line(reader, (text_span){cells, line.end, 0});
    while (reader->open_quote && *first != '#' && reader->rest.start < reader->rest.end)
        parse_line(reader, take_line(&reader->rest, reader->newline));
    if (!reader->failed)
        csv_fini(parser, add_cell, NULL, reader);
    reader->text = (text_span){line.start, reader->rest.start, line.line};
}

/* A line such as |---|---|, as Markdown and database shells draw. */
static bool is_ruled(text_span line)
{
    size_t strokes = 0;
    for (const char *at = line.start; at < line.end; at++) {
        if (!strchr("-=`+|: ", *at))
            return false;
        strokes += at > line.start && *at == at[-1] && strchr("-=`", *at);
    }
    return strokes > 1 || (strokes && *line.start == '+');
}

bool records_next(record_reader *reader)
{
    while (!reader->failed && reader->rest.start < reader->rest.end) {
        text_span line = take_line(&reader->rest, reader->newline);
        if (line.start == line.end || is_ruled(line))
            continue;
        parse_record(reader, line);
        if (reader->filled && !reader->failed)
            return true;
    }
    reader->count = reader->filled = 0;
    return false;
}

bool records_close(record_reader *reader)
{
    csv_free(&reader->parser);
    buffer_free(&reader->cells);
    buffer_free(&reader->offsets);
    return !reader->failed;
}
