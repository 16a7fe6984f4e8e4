/* Telling a table's rows from what stands above and below them. In doubt a line counts as a row,
 * so that a bad one is reported, and not dropped. */
#include "formats/table/layout.h"

#include "base/context.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { FIRST_YEAR = 1800, LAST_YEAR = 2100, LEAST_WAVELENGTH = 100, FEW = 3, FAR = 4 };

/* What a record holds in the numeric columns. */
typedef struct {
    size_t texts, missing, bounds, numbers, wholes, years;
    size_t rises, falls, even_steps, even_ratios; /* from each number to the next */
    double first, last;
} line_summary;

static line_summary summarise(const table_layout *layout, const record_reader *record)
{
    line_summary line = {0};
    double step = 0, ratio = 0;
    for (size_t i = 0; i < layout->width; i++) {
        cell_content cell = {CELL_EMPTY, 0, 0};
        if (layout->columns[i].role == COLUMN_NUMBERS)
            cell = cell_read(record_cell(record, i), layout->columns[i].mark);
        line.texts += cell.kind == CELL_TEXT;
        line.missing += cell.kind == CELL_MISSING;
        line.bounds += cell.kind == CELL_BOUND;
        line.wholes += cell.kind == CELL_WHOLE;
        line.years +=
            cell.kind == CELL_WHOLE && cell.value >= FIRST_YEAR && cell.value <= LAST_YEAR;
        if (!is_number(cell.kind))
            continue;
        if (line.numbers++ == 0)
            line.first = line.last = cell.value;
        step = line.numbers == 2 ? cell.value - line.last : step;
        ratio = line.numbers == 2 && step != 0 && line.last > 0 ? cell.value / line.last : ratio;
        line.even_ratios += fabs(cell.value - line.last * ratio) < 1e-9 * cell.value;
        line.rises += cell.value > line.last;
        line.falls += cell.value < line.last;
        line.even_steps += step != 0 && cell.value - line.last == step;
        line.last = cell.value;
    }
    return line;
}

static bool is_even(const line_summary *line)
{
    return line->wholes == line->numbers && line->even_steps + 1 == line->numbers;
}

/* As 1, 2, 3 or 0.1, 1, 10. */
static bool is_series(const line_summary *line)
{
    return line->numbers >= FEW &&
           (line->even_steps + 1 == line->numbers || line->even_ratios + 1 == line->numbers);
}

/* Whether each number of the record differs from its whole column, in size or by being whole. */
static bool stands_apart(const table_layout *layout, const record_reader *record)
{
    for (size_t i = 0; i < layout->width; i++) {
        const table_column *column = &layout->columns[i];
        cell_content cell = cell_read(record_cell(record, i), column->mark);
        double size = fabs(cell.value);
        if (is_number(cell.kind) && size <= FAR * column->greatest && FAR * size >= column->least &&
            (cell.kind != CELL_WHOLE || column->seen[CELL_WHOLE] * FAR > layout->sampled_rows))
            return false;
    }
    return true;
}

/* Years on the first line, or numbers that rise or fall all along it, may be names: wavelengths,
 * doses, or pandas's 0, 1, 2. The columns are judged again without that line, and the reader is
 * left on it. */
static header_choice judge_numbered_line(table_layout *layout, line_summary line)
{
    record_reader *record = &layout->reader;
    text_span text = record->text;
    bool ordered = line.rises + 1 == line.numbers || line.falls + 1 == line.numbers;
    if (line.missing || line.bounds || !line.numbers || (!ordered && line.years < line.numbers))
        return HEADER_ABSENT;
    records_next(record);
    line_summary next = summarise(layout, record);
    if (next.numbers)
        find_columns(layout, text.end);
    records_next(read_sample(layout, text.start, text.line));
    if (!next.numbers)
        return HEADER_ABSENT;

    const char *corner = record_cell(record, 0);
    bool titled = !is_number(cell_read(corner, '.').kind), apart = stands_apart(layout, record);
    bool counts = is_even(&line) && line.first == 0 && line.last + 1 == (double)line.numbers;
    bool years =
        line.years == line.numbers && next.years < next.numbers && (titled || line.numbers > 1);
    bool wavelengths = is_even(&line) && line.first >= LEAST_WAVELENGTH && line.numbers >= FEW;
    if (counts && (!*corner || line.texts || (line.numbers >= FEW && !next.wholes)))
        return HEADER_PRESENT;
    if (titled && ordered && line.numbers > 1 && (years || (wavelengths && (apart || !*corner))) &&
        (apart || !*corner || layout->sampled_rows >= FEW * FEW))
        return HEADER_PRESENT;
    bool odd = apart && layout->sampled_rows >= FEW && line.numbers + titled >= FEW;
    bool doubtful = years || odd || (titled && is_series(&line) && !is_series(&next)) ||
                    (counts && line.numbers > FEW && !is_even(&next)) ||
                    (counts && apart && layout->sampled_rows >= FEW) ||
                    (!*corner && layout->columns->role == COLUMN_LABELS);
    return doubtful ? HEADER_UNKNOWN : HEADER_ABSENT;
}

/* R and pandas may leave the header one short, above a first column of names or row numbers. */
static bool is_short_header(const table_layout *layout, const record_reader *record)
{
    const table_column *first = layout->columns;
    double rows = (double)layout->sampled_rows;
    bool whole = first->seen[CELL_WHOLE] == layout->sampled_rows;
    bool numbered = rows > FEW && first->least <= 1 && first->greatest == first->least + rows - 1;
    bool set_off = strchr("\" ", *record->text.start) || (numbered && record->count > 1);
    return record->filled + 1 == layout->width && record->count == record->filled &&
           (layout->header_given == HEADER_PRESENT ||
            (first->role == COLUMN_LABELS ? record->count > 1 : whole && set_off));
}

static bool is_units_line(const table_layout *layout, const record_reader *record,
                          line_summary line)
{
    const char *first = record_cell(record, 0);
    bool named = layout->columns->role == COLUMN_LABELS && !strchr("-[(", *first) &&
                 strncasecmp(first, "unit", 4) != 0;
    bool all_dashes = true;
    for (size_t i = 0; i < record->filled; i++) {
        const char *cell = record_cell(record, i);
        bool dashes = !cell[strspn(cell, "-=")];
        if (!dashes &&
            (cell_read(cell, '.').kind != CELL_TEXT || (isdigit((uint8_t)*cell) && cell[1] != '/')))
            return false;
        all_dashes &= dashes;
    }
    return all_dashes || (!named && line.texts + line.missing > 1);
}

/* Reads down to the first full row. Where adjacent lines could each be the header, the one with the
 * most cells is, and of equals the first. Sets *shift if the header has no cell for the first
 * column. */
static svdimg_status find_top(svdimg_context *context, table_layout *layout, size_t *shift)
{
    header_choice given = layout->header_given;
    size_t numeric = count_columns(layout, COLUMN_NUMBERS), names = 0;
    text_span first_row = {0};
    record_reader *record = read_sample(layout, layout->body.start, layout->body.line);
    for (bool begun = false; !begun && records_next(record);) {
        if (record_is_comment(layout, record) && strcmp(record_cell(record, 0), "#") != 0)
            continue;
        line_summary line = summarise(layout, record);
        size_t data = line.numbers + line.bounds;
        bool headed = layout->header.start,
             below = headed && layout->header.end == record->text.start;
        /* A title that a spreadsheet has padded with empty cells fits too. */
        bool wide = record_fits(layout, record) && (record->filled > 1 || layout->used == 1) &&
                    2 * (line.texts + line.missing + data) >= numeric;
        header_choice found = wide && line.texts > data && !(below && record->filled <= names);
        if (wide && !found && !headed)
            found = given == HEADER_UNKNOWN ? judge_numbered_line(layout, line) : given;
        if (found == HEADER_UNKNOWN)
            return FAIL(context, SVDIMG_DAMAGED,
                        "row %zu may be numbers or the columns' names; add --header or --no-header",
                        record->text.line);
        bool is_short = !found && !headed && !data && is_short_header(layout, record);
        bool stray = is_aligned(record->delimiter) ? data + line.missing > line.texts
                                                   : data + line.missing + record->filled > 1;
        if ((found || is_short) && given != HEADER_ABSENT) {
            layout->header = record->text;
            *shift = is_short;
            names = record->filled;
            first_row.start = NULL;
            begun = data > 0;
        } else if (!(below && is_units_line(layout, record, line))) {
            begun = (wide && data >= numeric) || (headed && data);
            if (!first_row.start && (headed || wide || stray))
                first_row = record->text;
        }
    }
    first_row = first_row.start ? first_row : record->rest;
    layout->body = (text_span){first_row.start, layout->body.end, first_row.line};
    return SVDIMG_OK;
}

/* Closing notes hold no number. Without an empty line above it, a note must be a phrase where a
 * number belongs, and shorter than a row. Anything else may be a bad row, or one that was cut off.
 */
static void drop_notes(table_layout *layout)
{
    record_reader *record = &layout->reader;
    const char *start = layout->body.start;
    bool doubtful = false;
    for (const char *end = layout->body.end; end > start && layout->used > 1;) {
        const char *newline = memrchr(start, record->newline, (size_t)(end - start) - 1);
        record->rest = (text_span){newline ? newline + 1 : start, end, 0};
        end = record->rest.start;
        bool empty = !records_next(record);
        const char *first = record_cell(record, 0);
        for (size_t i = 0; i < record->filled; i++)
            if (cell_read(record_cell(record, i), '.').kind != CELL_TEXT || strchr(first, '"'))
                return;
        bool phrase = layout->columns->role != COLUMN_LABELS && strchr(first, ' ') &&
                      record->filled < layout->used;
        doubtful = !empty && (doubtful || !phrase);
        layout->body.end = doubtful ? layout->body.end : end;
    }
}

/* NumPy writes its header as a comment. */
static void try_comment_as_header(table_layout *layout)
{
    record_reader *record = &layout->reader;
    record->comment = (text_span){0};
    record->rest = (text_span){layout->header.end, layout->body.start, 0};
    while (records_next(record))
        continue;
    text_span comment = record->rest = record->comment;
    bool named = comment.start && records_next(record) && record_fits(layout, record);
    if (named && !record_numbers(record) && record->filled >= layout->used)
        layout->header = comment;
}

static void name_columns(table_layout *layout, size_t shift)
{
    record_reader *record = &layout->reader;
    record->rest = layout->header.start ? layout->header : (text_span){0};
    bool named = records_next(record);
    for (size_t i = 0; i < layout->width; i++) {
        const char *name = i < shift ? "" : record_cell(record, i - shift);
        bool is_index = named && i == 0 && (!*name || strcmp(name, "Unnamed: 0") == 0);
        if (is_index && layout->columns->role == COLUMN_NUMBERS && layout->used > 1)
            layout->columns->role = COLUMN_LABELS;
        layout->columns[i].name = layout->names.size;
        if (*name)
            buffer_text(&layout->names, name);
        else
            buffer_printf(&layout->names, "column %zu", i + 1);
        buffer_append(&layout->names, "", 1);
    }
}

svdimg_status find_header(svdimg_context *context, table_layout *layout)
{
    size_t shift = 0;
    layout->header.end = layout->body.start;
    TRY(find_top(context, layout, &shift));
    if (!layout->header.start && layout->header_given != HEADER_ABSENT)
        try_comment_as_header(layout);
    drop_notes(layout);
    find_columns(layout, layout->body.start); /* again, now without the title and the header */
    name_columns(layout, shift);
    return SVDIMG_OK;
}
