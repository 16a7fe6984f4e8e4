/* Finding a table's delimiter, and what each column holds. */
#include "formats/table/layout.h"

#include "base/context.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

enum { SAMPLE_BYTES = 1 << 16, SAMPLE_LINES = 16 };

/* How the sample looks under one delimiter. */
typedef struct {
    size_t rows, width;       /* the records that hold a number, and the cells in most of them */
    size_t texts, text_bytes; /* their other cells */
    size_t irregular;         /* records of another width */
    bool headed;              /* one of the usual width holds no number */
    char delimiter;
} trial;

size_t count_columns(const table_layout *layout, column_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < layout->width; i++)
        count += layout->columns[i].role == role;
    return count;
}

size_t record_numbers(const record_reader *record)
{
    size_t numbers = 0;
    for (size_t i = 0; i < record->filled && !record->is_comment; i++)
        numbers += is_number(cell_read(record_cell(record, i), '.').kind);
    return numbers;
}

bool record_is_comment(const table_layout *layout, const record_reader *record)
{
    if (record->is_comment || *record->text.start != '#')
        return record->is_comment;
    bool may_be_row = layout->columns->role == COLUMN_LABELS
                          ? record_numbers(record) > 0
                          : cell_read(record_cell(record, 0), '.').kind == CELL_MISSING;
    return !may_be_row || !record_fits(layout, record);
}

static trial try_delimiter(table_layout *layout, char delimiter)
{
    trial result = {.delimiter = layout->reader.delimiter = delimiter};
    record_reader *record = read_sample(layout, layout->body.start, 0);
    for (size_t lead = 0; records_next(record);) {
        if (!record_numbers(record))
            continue;
        if (lead == 0) /* Boyer and Moore's vote for the majority */
            result.width = record->count;
        lead = record->count == result.width ? lead + 1 : lead - 1;
        result.rows += record->count > 1 || delimiter == DELIMIT_NOTHING;
        for (size_t i = 0; i < record->filled; i++) {
            const char *cell = record_cell(record, i);
            cell_kind kind = cell_read(cell, '.').kind;
            bool is_text = kind == CELL_TEXT || (kind == CELL_COMMA && layout->mark_given == '.');
            result.texts += is_text || strchr(cell, ' '); /* "1 234" may be two numbers */
            result.text_bytes += is_text ? strlen(cell) : 0;
        }
    }
    for (read_sample(layout, layout->body.start, 0); records_next(record);) {
        if (record->is_comment)
            continue;
        result.irregular += *record->text.start != '#' && record->count != result.width;
        result.headed |= record->count == result.width && !record_numbers(record);
    }
    return result;
}

/* Delimiters are tried from the least likely to stand inside a cell to the most, so a later one
 * replaces an earlier only if it gives more regular rows, or leaves less text among the numbers. */
static bool is_better(const trial *later, const trial *earlier, char mark)
{
    if (later->delimiter == DELIMIT_NOTHING && earlier->delimiter == ',' &&
        (earlier->headed || mark == ','))
        return mark == ',';
    if (later->delimiter == ',' && later->headed && !later->irregular && earlier->irregular)
        return true; /* a header settles it: the other was only inside labels, as in 3|4|5 */
    return later->rows >= earlier->rows && later->irregular <= earlier->irregular &&
           later->text_bytes <= earlier->text_bytes &&
           (later->irregular < earlier->irregular || later->texts < earlier->texts);
}

static void find_sample(table_layout *layout)
{
    text_span rest = layout->body;
    const char *end = rest.start; /* of the first line: only classic Mac OS has CR without LF */
    while (end < rest.end && *end != '\n' && (end == rest.start || end[-1] != '\r' || *end == '\r'))
        end++;
    layout->reader.newline = end < rest.end && *end != '\n' ? '\r' : '\n';
    for (size_t bytes = 0, lines = 0;
         rest.start < rest.end && (bytes < SAMPLE_BYTES || lines < SAMPLE_LINES);) {
        text_span line = take_line(&rest, layout->reader.newline);
        bool counts = line.start < line.end && *line.start != '#';
        bytes += counts ? (size_t)(line.end - line.start) : 0;
        lines += counts;
    }
    layout->sample_end = rest.start;
}

/* Excel's first line, "sep=;", or 0. */
static char take_stated_delimiter(table_layout *layout)
{
    text_span rest = layout->body, line = take_line(&rest, layout->reader.newline);
    ptrdiff_t quotes = line.start < line.end && *line.start == '"';
    if (line.end - line.start != 5 + 2 * quotes || strncasecmp(line.start + quotes, "sep=", 4) != 0)
        return 0;
    layout->body = rest;
    return line.start[4 + quotes];
}

svdimg_status find_delimiter(svdimg_context *context, table_layout *layout)
{
    find_sample(layout);
    char stated = take_stated_delimiter(layout), mark = layout->mark_given;
    const char all[] = {'\t', ';', '|', ',', DELIMIT_GAPS, DELIMIT_BLANKS, DELIMIT_NOTHING};
    trial trials[COUNT_OF(all)], chosen = {0};
    size_t count = stated ? 1 : COUNT_OF(all), most_rows = 0;
    for (size_t i = 0; i < count; i++) {
        trials[i] = try_delimiter(layout, stated ? stated : all[i]);
        most_rows = max_size(most_rows, trials[i].rows);
    }
    for (const trial *next = trials; next < trials + count; next++) {
        bool splits = next->rows * 2 > most_rows || stated;
        if (!splits || (chosen.width && !is_better(next, &chosen, mark)))
            continue;
        if (next->delimiter == DELIMIT_NOTHING && chosen.delimiter == ',' && !mark)
            return FAIL(context, SVDIMG_DAMAGED,
                        "its commas may part two columns, or stand inside the numbers of one; add "
                        "--decimal point for 2.5 and 1,000, or --decimal comma for 2,5");
        chosen = *next;
    }
    layout->reader.delimiter = chosen.delimiter;
    layout->width = chosen.width;
    return SVDIMG_OK;
}

static column_role role_of(const size_t *seen)
{
    size_t numbers = seen[CELL_WHOLE] + seen[CELL_POINT] + seen[CELL_COMMA] + seen[CELL_AMBIGUOUS];
    if (numbers)
        return numbers + seen[CELL_BOUND] >= seen[CELL_TEXT] ? COLUMN_NUMBERS : COLUMN_LABELS;
    if (seen[CELL_TEXT] || seen[CELL_BOUND])
        return COLUMN_LABELS;
    return seen[CELL_MISSING] ? COLUMN_NUMBERS : COLUMN_UNUSED;
}

/* A column's own numbers settle its decimal mark, or else those of the whole table. Where none
 * does, tables of semicolons have commas and others have points. */
static void choose_mark(const table_layout *layout, size_t points, size_t commas, table_column *c)
{
    char delimiter = layout->reader.delimiter;
    bool own = c->seen[CELL_POINT] || c->seen[CELL_COMMA];
    c->unsure_marks = "";
    if (layout->mark_given) {
        c->mark = layout->mark_given;
    } else if (own || !points != !commas) {
        c->mark = (own ? c->seen[CELL_COMMA] > c->seen[CELL_POINT] : commas > 0) ? ',' : '.';
    } else {
        bool may_be_thousands = c->seen[CELL_WHOLE] && delimiter != ',' && !is_aligned(delimiter);
        c->mark = delimiter == ';' ? ',' : '.';
        c->unsure_marks = may_be_thousands ? ".," : delimiter == ';' ? "." : ",";
    }
}

void find_columns(table_layout *layout, const char *from)
{
    table_column *columns = layout->columns, *end = columns + layout->width;
    for (table_column *c = columns; c < end; c++)
        *c = (table_column){.least = INFINITY};
    layout->sampled_rows = 0;
    for (record_reader *record = read_sample(layout, from, 0); records_next(record);) {
        if (record->filled > layout->width || !record_numbers(record))
            continue;
        layout->sampled_rows++;
        for (table_column *c = columns; c < columns + record->filled; c++) {
            cell_content cell = cell_read(record_cell(record, (size_t)(c - columns)), '.');
            c->seen[cell.kind]++;
            c->unit = (char)(c->unit ? c->unit : cell.unit);
            if (layout->sampled_rows > 1) {
                c->least = fmin(c->least, fabs(cell.value));
                c->greatest = fmax(c->greatest, fabs(cell.value));
            }
        }
    }
    size_t points = 0, commas = 0;
    for (table_column *c = columns; c < end; c++) {
        c->role = role_of(c->seen);
        points += c->role == COLUMN_NUMBERS ? c->seen[CELL_POINT] : 0;
        commas += c->role == COLUMN_NUMBERS ? c->seen[CELL_COMMA] : 0;
        layout->used = c->role == COLUMN_UNUSED ? layout->used : (size_t)(c - columns) + 1;
    }
    for (table_column *c = columns; c < end; c++)
        choose_mark(layout, points, commas, c);
}
