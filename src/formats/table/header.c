/* Telling a table's rows from what stands above and below them. In doubt a line counts as a row,
 * so that a bad one is reported, and not dropped. */
#include "formats/table/plan.h"

#include "base/context.h"

#include <string.h>
#include <strings.h>

enum { LEAST_SERIES = 3, LONG_SERIES = 8, LEAST_YEAR = 100, LEAST_ROW_NUMBERS = 4 };

/* What a record holds in the numeric columns. */
typedef struct {
    size_t texts, numbers, missing;
    size_t decimals; /* numbers written with a decimal mark */
    bool series;     /* the numbers are whole, and rise evenly */
    double first, last;
} row_summary;

typedef struct {
    text_span header; /* its lines, or nothing */
    size_t shift;     /* 1 where it has no cell for the first column */
    size_t filled;    /* its cells */
    const char *body;
    size_t body_line;
} table_top;

static row_summary summarise(const table_plan *plan, const record_reader *record)
{
    row_summary row = {.series = true};
    double step = 0;
    for (size_t i = 0; i < plan->width && i < record->count; i++) {
        if (plan->columns[i].role != COLUMN_NUMBERS)
            continue;
        double value = 0;
        cell_kind kind = cell_classify(record->cells[i], &value);
        row.texts += kind == CELL_TEXT;
        row.missing += kind == CELL_MISSING;
        if (!is_number(kind))
            continue;
        row.decimals += kind != CELL_NUMBER;
        row.first = row.numbers == 0 ? value : row.first;
        step = row.numbers == 1 ? value - row.last : step;
        row.series &=
            kind == CELL_NUMBER && (!row.numbers || (step > 0 && value - row.last == step));
        row.last = value;
        row.numbers++;
    }
    return row;
}

/* Names that are numbers: pandas's 0, 1, 2, or years or wavelengths. `next` is the row below. */
static bool is_numbered_header(const table_plan *plan, const row_summary *row, bool corner_empty,
                               const row_summary *next)
{
    bool counts = row->first == 0 && row->last == (double)row->numbers - 1;
    if (!row->series || row->missing || next->numbers == 0)
        return false;
    if (corner_empty && (counts || (row->first >= LEAST_YEAR && row->numbers > 1)))
        return true;
    if (counts)
        return row->numbers >= LEAST_SERIES && (row->texts || next->decimals == next->numbers ||
                                                (row->numbers >= LONG_SERIES && !next->series));
    bool apart = next->last < row->first / 2 || next->last > row->last * 2;
    bool years = row->first >= 1900 && row->last <= 2100 && row->numbers > 1;
    return apart && (years || (row->first >= LEAST_YEAR && row->numbers >= LEAST_SERIES)) &&
           (row->texts || plan->columns[0].role == COLUMN_LABELS);
}

static svdimg_status summarise_next(const table_plan *plan, text_span rest, row_summary *next)
{
    record_reader record = records_open(rest, plan->dialect, 0);
    *next = records_next(&record) ? summarise(plan, &record) : (row_summary){0};
    return records_close(&record);
}

/* Whether the lines start with 0, 1, 2 and so on, or with 1, 2, 3. */
static bool is_numbered(const table_plan *plan, text_span lines)
{
    bool from_zero = lines.size && *lines.data == '0';
    for (int i = 0; i < LEAST_ROW_NUMBERS; i++) {
        text_span line = take_line(&lines, plan->dialect.newline);
        if (line.size < 2 || line.data[0] != '1' - from_zero + i ||
            (line.data[1] != plan->dialect.delimiter && line.data[1] != ' '))
            return false;
    }
    return true;
}

/* R and pandas may leave the header one short, above a first column of names or row numbers. Plain
 * words above other numbers may as well be a title, or a header that lacks a name. */
static bool is_short_header(const table_plan *plan, const record_reader *record)
{
    if (record->count + 1 != plan->width || record_filled(record) != record->count ||
        record->rest.size == 0)
        return false;
    const table_column *first = plan->columns;
    if (first->role == COLUMN_LABELS)
        return record->count > 1;
    char start = *record->start, below = *record->rest.data;
    bool quoted = start == '"' && below == '"';
    bool indented = is_aligned(plan->dialect) && start == ' ' && below != ' ';
    bool whole =
        first->seen[CELL_POINT] + first->seen[CELL_COMMA] + first->seen[CELL_AMBIGUOUS] == 0;
    return whole && (quoted || indented || (record->count > 1 && is_numbered(plan, record->rest)));
}

/* A line of units or of dashes, right under the header. */
static bool is_second_header(const table_plan *plan, const record_reader *record,
                             const row_summary *row)
{
    bool ruled = true;
    for (const text_span *cell = record->cells; cell < record->cells + record->count; cell++) {
        if (cell->size && *cell->data >= '0' && *cell->data <= '9')
            return false;
        for (size_t i = 0; i < cell->size; i++)
            ruled &= strchr("-=:+ ", cell->data[i]) != NULL;
    }
    bool named =
        plan->columns[0].role == COLUMN_LABELS && record->cells[0].size > 0 &&
        !strchr("-[(", *record->cells[0].data) &&
        !(record->cells[0].size >= 4 && strncasecmp(record->cells[0].data, "unit", 4) == 0);
    return ruled || (!named && row->numbers == 0 && row->texts > 1 && plan_fits(plan, record));
}

static bool is_header(const table_plan *plan, const record_reader *record, const row_summary *row)
{
    /* A title that a spreadsheet has padded with empty cells fits too. */
    return plan_fits(plan, record) && row->texts > row->numbers &&
           (record_filled(record) > 1 || plan->least == 1) &&
           (row->texts + row->numbers + row->missing) * 2 >= plan->number_columns;
}

static bool precedes_empty_line(const table_plan *plan, const record_reader *record)
{
    text_span rest = record->rest;
    return trimmed(take_line(&rest, plan->dialect.newline)).size == 0;
}

/* Whether a line that is neither a header nor a full row has to be reported, if no header follows:
 * it holds numbers, or it has the look of a header of the wrong width. */
static bool is_suspect(const table_plan *plan, const record_reader *record, const row_summary *row)
{
    if (is_aligned(plan->dialect))
        return row->numbers + row->missing > row->texts;
    return row->numbers || row->missing ||
           (record_filled(record) > 1 && !precedes_empty_line(plan, record));
}

static void set_header(table_top *top, const record_reader *record, size_t shift)
{
    *top = (table_top){span_between(record->start, record->rest.data), shift, record_filled(record),
                       record->rest.data, record->next_line};
}

/* Takes one line into account, and returns whether the rows have begun. Of several lines in a row
 * that could be the header, the first of the fullest is. */
static bool weigh_line(const table_plan *plan, const record_reader *record, const row_summary *next,
                       table_top *top)
{
    row_summary row = summarise(plan, record);
    bool headed = top->header.data, below_header = headed && top->body == record->start;
    bool full = plan_fits(plan, record) && row.numbers == plan->number_columns;
    if (is_numbered_header(plan, &row, record->cells[0].size == 0, next) ||
        (is_header(plan, record, &row) && (!below_header || record_filled(record) > top->filled))) {
        set_header(top, record, 0);
        return false;
    }
    if (below_header && is_second_header(plan, record, &row)) {
        top->body = record->rest.data;
        top->body_line = record->next_line;
    } else if (!headed && row.numbers == 0 && is_short_header(plan, record)) {
        set_header(top, record, 1);
    } else if (!top->body && (full || is_suspect(plan, record, &row))) {
        *top = (table_top){.body = record->start, .body_line = record->line};
    }
    return full || (headed && row.numbers > 0);
}

static svdimg_status find_top(const table_plan *plan, table_top *top, text_span *last_comment)
{
    record_reader record = plan_sample(plan);
    svdimg_status status = SVDIMG_OK;
    bool begun = false;
    while (!begun && status == SVDIMG_OK && records_next(&record) && !record.open_quote) {
        /* A column may be named just "#". */
        bool named = record.cells[0].size == 1 && record.count > 1 && !is_aligned(plan->dialect);
        if (plan_is_comment(plan, &record) && !named) {
            *last_comment = span_between(record.start, record.rest.data);
            continue;
        }
        row_summary next = {0};
        if (!top->header.data && plan_fits(plan, &record))
            status = summarise_next(plan, record.rest, &next);
        begun = weigh_line(plan, &record, &next, top);
    }
    if (!top->body)
        *top = (table_top){.body = record.start, .body_line = record.line};
    return records_close(&record) == SVDIMG_OK ? status : SVDIMG_OUT_OF_MEMORY;
}

/* NumPy writes its header as a comment. */
static svdimg_status try_comment_as_header(const table_plan *plan, text_span comment,
                                           table_top *top)
{
    comment = trimmed(comment);
    comment = trimmed((text_span){comment.data + 1, comment.size - 1});
    record_reader record = records_open(comment, plan->dialect, 0);
    if (records_next(&record) && plan_fits(plan, &record) &&
        summarise(plan, &record).texts == plan->number_columns)
        top->header = comment;
    return records_close(&record);
}

static bool is_named(text_span cell, const char *name)
{
    return cell.size == strlen(name) && memcmp(cell.data, name, cell.size) == 0;
}

static svdimg_status name_columns(table_plan *plan, const table_top *top)
{
    record_reader record = records_open(top->header, plan->dialect, 0);
    bool named = records_next(&record);
    for (size_t i = 0; i < plan->width; i++) {
        table_column *column = &plan->columns[i];
        text_span name = i < top->shift ? (text_span){"", 0} : record_cell(&record, i - top->shift);
        bool index = named && i == 0 && (name.size == 0 || is_named(name, "Unnamed: 0"));
        if (index && plan->number_columns > 1)
            plan_make_label(plan, i);
        column->name = plan->names.size;
        if (name.size)
            buffer_append(&plan->names, name.data, strnlen(name.data, name.size));
        else
            buffer_printf(&plan->names, "column %zu", i + 1);
        buffer_append(&plan->names, "", 1);
    }
    return records_close(&record) == SVDIMG_OK && !plan->names.failed ? SVDIMG_OK
                                                                      : SVDIMG_OUT_OF_MEMORY;
}

static bool is_note(const record_reader *record)
{
    text_span first = record_cell(record, 0);
    if (cell_classify(first, NULL) != CELL_TEXT || record->open_quote ||
        memchr(first.data, '"', first.size))
        return false;
    for (size_t i = 1; i < record_filled(record); i++)
        if (cell_classify(record->cells[i], NULL) != CELL_TEXT)
            return false;
    return true;
}

/* Closing notes are lines of text alone. Unless an empty line sets them off, they have to be
 * what no row could start with, or a file cut off in its last row would pass. */
static svdimg_status drop_notes(table_plan *plan)
{
    text_span rest = plan->body;
    for (bool more = plan->least > 1, doubtful = false; more && rest.size;) {
        const char *newline = memrchr(rest.data, plan->dialect.newline, rest.size - 1);
        text_span line = span_between(newline ? newline + 1 : rest.data, span_end(rest));
        rest.size -= line.size;
        record_reader record = records_open(line, plan->dialect, 0);
        bool empty = !records_next(&record),
             fence = line.size > 2 && (*line.data == '`' || memcmp(line.data + 1, "--", 2) == 0);
        bool phrase = plan->columns[0].role != COLUMN_LABELS && memchr(line.data, ' ', line.size);
        more = empty || plan_is_comment(plan, &record) || is_note(&record);
        doubtful = !empty && (doubtful || !(fence || phrase));
        if (more && !doubtful)
            plan->body = rest;
        TRY(records_close(&record));
    }
    return SVDIMG_OK;
}

svdimg_status plan_header(table_plan *plan)
{
    table_top top = {0};
    text_span last_comment = {0};
    if (plan->rows_only)
        return name_columns(plan, &(table_top){.header = {"", 0}});
    TRY(find_top(plan, &top, &last_comment));
    if (!top.header.data && last_comment.data)
        TRY(try_comment_as_header(plan, last_comment, &top));
    plan->header = top.header;
    plan->body = span_between(top.body, span_end(plan->body));
    plan->first_line = top.body_line;
    TRY(drop_notes(plan));
    TRY(plan_columns(plan)); /* again, now without what the title and header held */
    return name_columns(plan, &top);
}
