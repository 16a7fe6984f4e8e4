/* Telling a table's rows from what stands above and below them. In doubt a line counts as a row,
 * so that a bad one is reported, and not dropped. */
#include "formats/table/layout.h"

#include "base/context.h"

#include <math.h>
#include <string.h>

enum { FIRST_YEAR = 1800, LAST_YEAR = 2100, LEAST_WAVELENGTH = 100, FEW = 3, MANY = 9, FAR = 4 };

static const char UNITS[] =
    "m|km|cm|mm|um|\u00b5m|\u03bcm|nm|m\u00b2|m\u00b3|in|ft|mi|ha|l|ml|g|kg|mg|ug|\u00b5g|\u03bcg|"
    "ng|lb|lbs|oz|s|sec|ms|min|h|hr|hours|d|days|yr|years|mol|mmol|ppm|ppb|%|percent|\u00b0|deg|"
    "rad|\u00b0c|\u00b0f|degc|c|f|k|kn|pa|hpa|kpa|mpa|bar|mbar|psi|mmhg|j|kj|kcal|kwh|w|kw|mw|v|"
    "mv|a|ma|hz|khz|rpm|bpm|mph|db|count|counts|$|\u20ac|\u00a3|usd|eur|gbp";

/* What a record holds in the numeric columns, and how its numbers compare with the rows below. */
typedef struct {
    size_t seen[CELL_KINDS], numbers, units;
    size_t usual, years, above_years, above_wholes;
    size_t rises, falls, steps; /* from each number to the next; steps that repeat the last */
    double first, before, last;
} line_summary;

/* It starts with a known one, as [mg/l] and m^2 do. */
static bool is_unit(const char *cell)
{
    cell += strspn(cell, "[(");
    return is_listed(UNITS, cell, strcspn(cell, "/^23])"));
}

static bool are_years(double least, double greatest)
{
    return least >= FIRST_YEAR && greatest <= LAST_YEAR;
}

static line_summary summarise(const table_layout *layout, const record_reader *record)
{
    line_summary line = {0};
    for (size_t i = 0; i < layout->width; i++) {
        const table_column *column = &layout->columns[i];
        if (column->role != COLUMN_NUMBERS)
            continue;
        cell_content cell = cell_read(record_cell(record, i), column->mark);
        line.seen[cell.kind]++;
        line.units += cell.kind == CELL_TEXT && is_unit(record_cell(record, i));
        if (!is_number(cell.kind))
            continue;
        double value = cell.value;
        bool whole = cell.kind == CELL_WHOLE;
        bool above_wholes = (column->seen[CELL_WHOLE] - whole) * FAR >= layout->sampled_rows;
        line.above_wholes += above_wholes;
        line.usual += fabs(value) <= FAR * column->greatest && FAR * fabs(value) >= column->least &&
                      (!whole || above_wholes);
        line.years += whole && are_years(value, value);
        line.above_years += are_years(column->least, column->greatest);
        if (line.numbers++ == 0)
            line.first = line.last = value;
        line.rises += value > line.last;
        line.falls += value < line.last;
        bool same_step = value - line.last == line.last - line.before;
        bool same_ratio = fabs(value * line.before / (line.last * line.last) - 1) < 1e-9;
        line.steps += line.numbers >= FEW && (same_step || same_ratio);
        line.before = line.last;
        line.last = value;
    }
    return line;
}

/* A first line of numbers may be names if they are years, or rise or fall all along it:
 * wavelengths, doses, or pandas's 0, 1, 2. */
static header_choice judge_numbers(const table_layout *layout, const char *corner,
                                   line_summary line)
{
    size_t count = line.numbers, below = layout->sampled_rows - 1;
    bool ordered = line.rises + 1 == count || line.falls + 1 == count;
    bool gaps =
        line.seen[CELL_EMPTY] > !*corner || line.seen[CELL_MISSING] || line.seen[CELL_BOUND];
    if (gaps || count <= line.seen[CELL_TEXT] || !below || (!ordered && line.years < count))
        return HEADER_ABSENT;
    bool titled = !is_number(cell_read(corner, '.').kind), apart = !line.usual || !*corner;
    bool whole = line.seen[CELL_WHOLE] == count, series = line.steps && line.steps + 2 == count;
    bool counts = whole && line.first == 0 && line.last + 1 == (double)count;
    bool years = line.years == count && line.above_years < count && (titled || count > 1);
    bool wavelengths = whole && series && line.first >= LEAST_WAVELENGTH;
    if (counts && (!*corner || line.seen[CELL_TEXT] || (count >= FEW && !line.above_wholes)))
        return HEADER_PRESENT;
    if (titled && ordered && count > 1 && (apart ? years || wavelengths : years && below >= MANY))
        return HEADER_PRESENT;
    bool doubtful = years || (series && (titled || (counts && count > FEW))) ||
                    (apart && below >= FEW && (counts || count + titled >= FEW)) ||
                    (!*corner && layout->columns->role == COLUMN_LABELS);
    return doubtful ? HEADER_UNKNOWN : HEADER_ABSENT;
}

/* R and pandas may leave the header one short, above a first column of names or row numbers. */
static bool is_short_header(const table_layout *layout, const record_reader *record)
{
    const table_column *first = layout->columns;
    double rows = (double)layout->sampled_rows;
    bool whole = first->seen[CELL_WHOLE] == layout->sampled_rows;
    bool numbered = rows > FEW && first->least <= 2 && first->greatest == first->least + rows - 2;
    bool set_off = strchr("\" ", *record->text.start) || (numbered && record->count > 1);
    return record->filled + 1 == layout->width && record->count == record->filled &&
           (layout->header_given == HEADER_PRESENT ||
            (first->role == COLUMN_LABELS ? record->count > 1 : whole && set_off));
}

/* It holds only dashes; or it has no number, and is called so, or has units for half its words. */
static bool is_units_line(const table_layout *layout, const record_reader *record,
                          line_summary line)
{
    const char *first = record_cell(record, 0);
    size_t dashes = 0;
    for (size_t i = 0; i < record->filled; i++)
        dashes += !record_cell(record, i)[strspn(record_cell(record, i), "-=")];
    bool named = layout->columns->role == COLUMN_LABELS && !strchr("-[(", *first);
    bool known = !named && line.units && 2 * line.units >= line.seen[CELL_TEXT];
    bool called = is_listed("unit|units", first, strcspn(first, ":"));
    return dashes == record->filled || (!line.numbers && (known || called));
}

/* Reads down to the first full row. Where adjacent lines could each be the header, the one with the
 * most cells is, and of equals the first. Failing any, the last comment may be: NumPy writes it so.
 * Sets *shift if the header has no cell for the first column. */
static svdimg_status find_top(svdimg_context *context, table_layout *layout, size_t *shift)
{
    header_choice given = layout->header_given;
    size_t numeric = count_columns(layout, COLUMN_NUMBERS), names = 0;
    text_span first_row = {0}, comment = {0};
    record_reader *record = read_sample(layout, layout->body.start, layout->body.line);
    for (bool begun = false; !begun && records_next(record);) {
        line_summary line = summarise(layout, record);
        size_t data = line.numbers + line.seen[CELL_BOUND], words = line.seen[CELL_TEXT];
        size_t entries = data + line.seen[CELL_MISSING];
        /* A title that a spreadsheet has padded with empty cells fits too. */
        bool wide = record_fits(layout, record) && (record->filled > 1 || layout->used == 1) &&
                    2 * (words + entries) >= numeric;
        bool numbers_rows = !record->is_comment && strcmp(record_cell(record, 0), "#") == 0;
        if (record_is_comment(layout, record) && !numbers_rows) {
            bool fits = wide && !data && record->filled >= layout->used && given != HEADER_ABSENT;
            comment =
                fits ? (text_span){record->text.start + !record->is_comment, record->text.end, 0}
                     : (text_span){0};
            continue;
        }
        bool headed = layout->header.start, below = layout->header.end == record->text.start;
        header_choice found = wide && words > data && !(below && record->filled <= names);
        if (wide && !found && !headed)
            found = given == HEADER_UNKNOWN ? judge_numbers(layout, record_cell(record, 0), line)
                                            : given;
        if (found == HEADER_UNKNOWN)
            return FAIL(context, SVDIMG_DAMAGED,
                        "row %zu may be numbers or the columns' names; add --header or --no-header",
                        record->text.line);
        bool is_short = !found && !headed && !data && is_short_header(layout, record);
        bool stray = is_aligned(record->delimiter) ? entries > words : entries + record->filled > 1;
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
    layout->header = layout->header.start ? layout->header : comment;
    return SVDIMG_OK;
}

/* Closing notes hold only text. Without an empty line above it, a note must be a phrase where a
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
        bool empty = !records_next(record) || record->is_comment;
        const char *first = record_cell(record, 0);
        for (size_t i = 0; !empty && i < record->filled; i++)
            if (cell_read(record_cell(record, i), '.').kind != CELL_TEXT || strchr(first, '"'))
                return;
        bool phrase = layout->columns->role != COLUMN_LABELS && strchr(first, ' ') &&
                      record->filled < layout->used;
        doubtful = !empty && (doubtful || !phrase);
        layout->body.end = doubtful ? layout->body.end : end;
    }
}

static void name_columns(table_layout *layout, size_t shift)
{
    record_reader *record = &layout->reader;
    record->rest = layout->header;
    bool named = records_next(record) && layout->used > 1;
    for (size_t i = 0; i < layout->width; i++) {
        table_column *column = &layout->columns[i];
        const char *name = i < shift ? "" : record_cell(record, i - shift);
        bool is_index = named && i == 0 && is_listed("|Unnamed: 0", name, strlen(name));
        column->role = is_index && column->role == COLUMN_NUMBERS ? COLUMN_LABELS : column->role;
        column->name = layout->names.size;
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
    TRY(find_top(context, layout, &shift));
    drop_notes(layout);
    find_columns(layout, layout->body.start); /* again, now without the title and the header */
    name_columns(layout, shift);
    return SVDIMG_OK;
}
