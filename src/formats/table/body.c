/* Reading a table's rows, in parallel pieces, once its layout is known. */
#include "formats/table/layout.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"

#include <stdio.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 20, SHOWN_BYTES = 40 };

typedef struct {
    text_span text;
    size_t first_row, rows; /* room is kept for a row on every line */
    byte_buffer labels;     /* each ends in a zero byte */
    char fault[400];
} piece;

typedef struct {
    const table_layout *layout;
    piece *pieces;
    size_t count;
    svdimg_table *table;
    _Atomic bool miscut; /* a piece ended inside a quoted cell */
} rows_job;

/* Returns what is wrong with the cell, or NULL. */
static const char *read_number(const table_column *column, const char *text, double *value)
{
    if (column->mark == '.' && column->unit != '%' && *column->unsure_marks != '.' &&
        cell_is_plain(text, value))
        return NULL;
    cell_content cell = cell_read(text, column->mark);
    *value = cell.value;
    if (cell.kind == CELL_EMPTY)
        return "is empty; fill it in, or delete the row";
    if (cell.kind == CELL_MISSING)
        return "is not a finite number; fill one in, or delete the row";
    if (!is_number(cell.kind))
        return "is not a number, though its column holds numbers; correct it, or delete the row";
    if (cell.kind == CELL_AMBIGUOUS && strpbrk(text, column->unsure_marks))
        return "is ambiguous: its mark may part thousands or decimals; add --decimal point or "
               "--decimal comma";
    if (cell.kind == (column->mark == '.' ? CELL_COMMA : CELL_POINT))
        return "has another decimal mark than the rest; use one throughout, or name it with "
               "--decimal";
    bool bare_amount = !cell.unit && (column->unit != '%' || cell.value == 0);
    if (cell.unit != column->unit && !bare_amount && (column->unit || cell.unit == '%'))
        return "differs from others in its column by a % or a currency; use one unit throughout";
    return NULL;
}

/* Returns what is wrong with the record, and in which cell, or NULL. */
static const char *read_row(const table_layout *layout, const record_reader *record, double *row,
                            byte_buffer *labels, size_t *at)
{
    *at = record->count < layout->used && !record->open_quote ? record->count : record->filled - 1;
    if (record->open_quote)
        return "follows a quote that is never closed";
    if (record->count < layout->used)
        return "is missing: the row is shorter than the others";
    if (record->filled > layout->width)
        return "is one too many; quote any cell that holds the delimiter";
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < layout->width; i++) {
        const char *cell = record_cell(record, *at = i);
        if (layout->columns[i].role == COLUMN_NUMBERS)
            fault = read_number(&layout->columns[i], cell, row++);
        else if (layout->columns[i].role == COLUMN_LABELS)
            buffer_append(labels, cell, strlen(cell) + 1);
        else if (*cell && is_number(cell_read(cell, '.').kind))
            fault = "stands in a column whose first cells are empty; fill them in, or delete it";
    }
    return fault;
}

static void describe_fault(const table_layout *layout, const record_reader *record, size_t column,
                           const char *fault, piece *part)
{
    const char *cell = record_cell(record, column);
    char name[SHOWN_BYTES + 4] = "", value[SHOWN_BYTES + 8] = "the cell";
    if (layout->header.start && column < layout->width)
        snprintf(name, sizeof name, " (%.*s)", SHOWN_BYTES,
                 layout->names.data + layout->columns[column].name);
    if (*cell)
        snprintf(value, sizeof value, "\"%.*s%s\"", SHOWN_BYTES, cell,
                 strlen(cell) > SHOWN_BYTES ? "..." : "");
    bool may_be_names = record->text.line == layout->body.line && !layout->header.start &&
                        layout->header_given == HEADER_UNKNOWN;
    snprintf(part->fault, sizeof part->fault, "row %zu, column %zu%s: %s %s%s", record->text.line,
             column + 1, name, value, fault,
             may_be_names ? " (if it has names, add --header)" : "");
    for (char *c = part->fault; *c; c++)
        *c = (char)((unsigned char)*c < ' ' ? ' ' : *c);
}

/* The header comes again where two files have been joined. */
static bool repeats_header(text_span header, const record_reader *record)
{
    ptrdiff_t size = record->text.end - record->text.start;
    return header.start && size == header.end - header.start &&
           memcmp(record->text.start, header.start, (size_t)size) == 0 &&
           !is_number(cell_read(record_cell(record, 0), '.').kind);
}

static svdimg_status read_piece(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    rows_job *job = argument;
    const table_layout *layout = job->layout;
    piece *part = &job->pieces[index];
    record_reader record = {.rest = part->text,
                            .delimiter = layout->reader.delimiter,
                            .newline = layout->reader.newline};
    while (!*part->fault && records_next(&record)) {
        if (record_is_comment(layout, &record) || repeats_header(layout->header, &record))
            continue;
        double *row = job->table->values + (part->first_row + part->rows++) * job->table->columns;
        size_t column;
        const char *fault = read_row(layout, &record, row, &part->labels, &column);
        if (fault)
            describe_fault(layout, &record, column, fault, part);
    }
    if (record.open_quote)
        job->miscut = true;
    return records_close(&record) && !part->labels.failed ? SVDIMG_OK : SVDIMG_OUT_OF_MEMORY;
}

static void free_pieces(rows_job *job)
{
    while (job->count)
        buffer_free(&job->pieces[--job->count].labels);
    release(TAKE(job->pieces));
}

static svdimg_status read_pieces(svdimg_context *context, rows_job *job, size_t piece_bytes)
{
    text_span rest = job->layout->body;
    job->pieces = allocate((size_t)(rest.end - rest.start) / piece_bytes + 1, sizeof *job->pieces);
    if (!job->pieces)
        return FAIL_MEMORY(context);
    size_t rows = 0, row_bytes = job->table->columns * sizeof(double);
    for (piece *part = job->pieces; rest.start < rest.end; part++, job->count++) {
        *part = (piece){.text = rest, .first_row = rows};
        while (rest.start < rest.end && (size_t)(rest.start - part->text.start) < piece_bytes)
            take_line(&rest, job->layout->reader.newline);
        part->text.end = rest.start;
        size_t bytes = (size_t)(rest.start - part->text.start);
        rows += min_size(rest.line - part->text.line, bytes / job->layout->used + 1);
    }
    TRY(context_admit(context, (double)rows * (double)row_bytes));
    release(job->table->values);
    job->table->values = allocate(rows, row_bytes);
    if (!job->table->values)
        return FAIL_MEMORY(context);
    return parallel_for(context, job->count, 0, read_piece, job);
}

static const char *next_text(const char **text)
{
    const char *taken = *text;
    *text += strlen(taken) + 1;
    return taken;
}

/* Closes the gaps between the pieces' rows, and gathers all the text into one block. */
static svdimg_status join_pieces(svdimg_context *context, const rows_job *job, svdimg_table *table)
{
    const table_layout *layout = job->layout;
    size_t columns = table->columns, bytes = layout->names.size;
    for (const piece *part = job->pieces; part < job->pieces + job->count; part++) {
        memmove(table->values + table->rows * columns, table->values + part->first_row * columns,
                part->rows * columns * sizeof *table->values);
        table->rows += part->rows;
        bytes += part->labels.size;
    }
    if (table->rows == 0)
        return FAIL(context, SVDIMG_UNRECOGNISED, "not a table: it has no row of numbers");
    size_t pointers = columns + (table->rows + 1) * table->label_columns;
    const char **names = table->names = table->storage =
        allocate(pointers * sizeof *names + bytes, 1);
    if (!names)
        return FAIL_MEMORY(context);
    const char **label_names = table->label_names = names + columns;
    const char **labels = table->labels = label_names + table->label_columns;
    const char *text = (const char *)(names + pointers);
    char *end = mempcpy((void *)(names + pointers), layout->names.data, layout->names.size);
    for (const piece *part = job->pieces; part < job->pieces + job->count; part++)
        end = part->labels.size ? mempcpy(end, part->labels.data, part->labels.size) : end;
    for (size_t i = 0; i < layout->width; i++) {
        const char *name = next_text(&text);
        if (layout->columns[i].role != COLUMN_UNUSED)
            *(layout->columns[i].role == COLUMN_NUMBERS ? names++ : label_names++) = name;
    }
    while (text < end)
        *labels++ = next_text(&text);
    return SVDIMG_OK;
}

svdimg_status read_body(svdimg_context *context, const table_layout *layout, svdimg_table *table)
{
    SCOPED(free_pieces) rows_job job = {.layout = layout, .table = table};
    TRY(read_pieces(context, &job, PIECE_BYTES));
    if (job.miscut) {
        free_pieces(&job);
        TRY(read_pieces(context, &job, SIZE_MAX));
    }
    for (size_t i = 0; i < job.count; i++)
        if (*job.pieces[i].fault)
            return FAIL(context, SVDIMG_DAMAGED, "%s", job.pieces[i].fault);
    return join_pieces(context, &job, table);
}
