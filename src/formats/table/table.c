/* Reading the rows of a table, in parallel pieces, to a plan made from the first of them. */

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "formats/table/brackets.h"
#include "formats/table/labels.h"
#include "formats/table/row.h"

#include <iconv.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 20, CHECKED_BYTES = 4096, END_OF_FILE_MARK = 0x1a };

typedef struct {
    text_span text;
    size_t first_line, lines;
    size_t first_row, rows; /* room is kept for a row on every line */
    row_output out;
} piece;

typedef struct {
    const table_plan *plan;
    piece *pieces;
    size_t count;
    double *values;
} table_job;

/* As where two files have been joined. */
static bool repeats_header(const table_plan *plan, const record_reader *record)
{
    return plan->header.data && (size_t)(record->rest.data - record->start) == plan->header.size &&
           memcmp(record->start, plan->header.data, plan->header.size) == 0 &&
           record_numbers(record) == 0;
}

static svdimg_status count_lines(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const table_job *job = argument;
    piece *part = &job->pieces[index];
    for (text_span rest = part->text; rest.size; part->lines++)
        take_line(&rest, job->plan->dialect.newline);
    return SVDIMG_OK;
}

static svdimg_status read_piece(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const table_job *job = argument;
    const table_plan *plan = job->plan;
    piece *part = &job->pieces[index];
    record_reader record = records_open(part->text, plan->dialect, part->first_line);
    while (records_next(&record)) {
        if (plan_is_comment(plan, &record) || repeats_header(plan, &record))
            continue;
        double *row = job->values + (part->first_row + part->rows) * plan->number_columns;
        if (!read_row(plan, &record, row, &part->out))
            break;
        part->rows++;
    }
    return records_close(&record) == SVDIMG_OK && !part->out.labels.failed ? SVDIMG_OK
                                                                           : SVDIMG_OUT_OF_MEMORY;
}

static svdimg_status read_pieces(svdimg_context *context, table_job *job, size_t piece_bytes)
{
    const table_plan *plan = job->plan;
    job->pieces = allocate_zeroed(plan->body.size / piece_bytes + 1, sizeof *job->pieces);
    if (!job->pieces)
        return FAIL_MEMORY(context);
    for (text_span rest = plan->body; rest.size; job->count++) {
        const char *start = rest.data;
        rest = span_between(start + min_size(piece_bytes, rest.size), span_end(rest));
        take_line(&rest, plan->dialect.newline);
        job->pieces[job->count].text = span_between(start, rest.data);
    }
    TRY(parallel_for(context, job->count, 0, count_lines, job));
    size_t line = plan->first_line, rows = 0;
    for (piece *part = job->pieces; part < job->pieces + job->count; part++) {
        part->first_line = line;
        part->first_row = rows;
        line += part->lines;
        rows += min_size(part->lines, part->text.size / plan->least + 1);
    }
    TRY(context_admit(context, (double)rows * (double)plan->least * sizeof(double)));
    job->values = allocate(rows, plan->number_columns * sizeof *job->values);
    if (!job->values)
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
static svdimg_status join_pieces(svdimg_context *context, table_job *job, svdimg_table *table)
{
    const table_plan *plan = job->plan;
    size_t rows = 0, columns = plan->number_columns, bytes = plan->names.size;
    for (const piece *part = job->pieces; part < job->pieces + job->count; part++) {
        if (part->first_row != rows)
            memmove(job->values + rows * columns, job->values + part->first_row * columns,
                    part->rows * columns * sizeof *job->values);
        rows += part->rows;
        bytes += part->out.labels.size;
    }
    if (rows == 0)
        return FAIL(context, SVDIMG_UNRECOGNISED, "not a table: it has no row of numbers");
    size_t pointers = columns + (rows + 1) * plan->label_columns;
    const char **names = allocate(pointers * sizeof *names + bytes, 1);
    if (!names)
        return FAIL_MEMORY(context);
    const char **label_names = names + columns, **labels = label_names + plan->label_columns;
    *table = (svdimg_table){.rows = rows,
                            .columns = columns,
                            .values = job->values,
                            .names = names,
                            .label_columns = plan->label_columns,
                            .label_names = label_names,
                            .labels = labels,
                            .has_header = plan->header.data != NULL,
                            .first_line = plan->first_line,
                            .storage = (void *)names};
    job->values = NULL;
    const char *text = (const char *)(names + pointers);
    char *end = mempcpy((void *)(names + pointers), plan->names.data, plan->names.size);
    for (const piece *part = job->pieces; part < job->pieces + job->count; part++)
        if (part->out.labels.size)
            end = mempcpy(end, part->out.labels.data, part->out.labels.size);
    for (size_t i = 0; i < plan->width; i++) {
        const char *name = next_text(&text);
        if (plan->columns[i].role != COLUMN_UNUSED)
            *(plan->columns[i].role == COLUMN_NUMBERS ? names++ : label_names++) = name;
    }
    while (text < end)
        *labels++ = next_text(&text);
    drop_summaries(table);
    return SVDIMG_OK;
}

/* Pieces are cut at newlines, in the hope that none lies inside quotes. Sets *miscut if one did. */
static svdimg_status read_body(svdimg_context *context, const table_plan *plan, size_t piece_bytes,
                               svdimg_table *table, bool *miscut)
{
    table_job job = {.plan = plan};
    svdimg_status status = read_pieces(context, &job, piece_bytes);
    for (size_t i = 0; status == SVDIMG_OK && i < job.count; i++) {
        *miscut = job.pieces[i].out.open_quote && i + 1 < job.count;
        if (job.pieces[i].out.fault[0])
            status = FAIL(context, SVDIMG_DAMAGED, "%s", job.pieces[i].out.fault);
    }
    if (status == SVDIMG_OK)
        status = join_pieces(context, &job, table);
    for (size_t i = 0; i < job.count; i++)
        buffer_free(&job.pieces[i].out.labels);
    release(job.pieces);
    release(job.values);
    return status;
}

static svdimg_status make_plan(text_span text, bool rows_only, table_plan *plan)
{
    TRY(plan_dialect(text, plan));
    plan->rows_only = rows_only;
    plan->columns = allocate_zeroed(plan->width, sizeof *plan->columns);
    if (!plan->columns)
        return SVDIMG_OUT_OF_MEMORY;
    if (plan->width)
        TRY(plan_columns(plan));
    return plan->number_columns ? plan_header(plan) : SVDIMG_OK;
}

static svdimg_status read_plain(svdimg_context *context, text_span text, bool rows_only,
                                label_choice labels, svdimg_table *table)
{
    table_plan plan;
    bool miscut = false;
    svdimg_status status;
    if (make_plan(text, rows_only, &plan) != SVDIMG_OK)
        status = FAIL_MEMORY(context);
    else if (plan.number_columns == 0)
        status = FAIL(context, SVDIMG_UNRECOGNISED, "not a table: it has no column of numbers");
    else
        status = plan_labels(context, labels, &plan);
    if (status == SVDIMG_OK)
        status = read_body(context, &plan, PIECE_BYTES, table, &miscut);
    if (miscut)
        status = read_body(context, &plan, text.size, table, &miscut);
    release(plan.columns);
    buffer_free(&plan.names);
    return status;
}

static svdimg_status read_text(svdimg_context *context, text_span text, label_choice labels,
                               svdimg_table *table)
{
    while (text.size >= 3 && memcmp(text.data, "\ufeff", 3) == 0)
        text = span_between(text.data + 3, span_end(text));
    text.size -= text.size && text.data[text.size - 1] == END_OF_FILE_MARK;
    for (size_t i = 0; i < min_size(text.size, CHECKED_BYTES); i++)
        if ((unsigned char)text.data[i] < '\t')
            return FAIL(context, SVDIMG_UNRECOGNISED,
                        "not a table: it is not text; save a spreadsheet as CSV");
    if (!is_bracketed(text))
        return read_plain(context, text, false, labels, table);
    if (memmem(text.data, text.size, "...", 3))
        return FAIL(context, SVDIMG_DAMAGED,
                    "\"...\" stands for some of its numbers; save them all, as numpy.savetxt does");
    char *plain = allocate(text.size, 1);
    if (!plain)
        return FAIL_MEMORY(context);
    unbracket(text, plain);
    svdimg_status status = read_plain(context, (text_span){plain, text.size}, true, labels, table);
    release(plain);
    return status;
}

/* What Excel saves as "Unicode Text". */
static svdimg_status read_utf16(svdimg_context *context, text_span wide, label_choice labels,
                                svdimg_table *table)
{
    size_t room = wide.size / 2 * 3;
    char *text = allocate(room, 1), *end = text, *from = (char *)wide.data;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1;
    svdimg_status status;
    if (!text || !opened)
        status = FAIL_MEMORY(context);
    else if (iconv(converter, &from, &wide.size, &end, &room) == (size_t)-1)
        status = FAIL(context, SVDIMG_UNRECOGNISED, "not a table: its UTF-16 text is damaged");
    else
        status = read_text(context, span_between(text, end), labels, table);
    if (opened)
        iconv_close(converter);
    release(text);
    return status;
}

svdimg_status svdimg_read_labelled_table(svdimg_context *context, const void *data, size_t size,
                                         const char *const *labels, size_t count,
                                         svdimg_table *table)
{
    CALL(context);
    *table = (svdimg_table){0};
    text_span text = {size ? data : "", size};
    bool wide = size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0);
    return (wide ? read_utf16 : read_text)(context, text, (label_choice){labels, count}, table);
}

svdimg_status svdimg_read_table(svdimg_context *context, const void *data, size_t size,
                                svdimg_table *table)
{
    CALL(context);
    return svdimg_read_labelled_table(context, data, size, NULL, 0, table);
}

void svdimg_table_free(svdimg_table *table)
{
    release(table->values);
    release(table->storage);
    *table = (svdimg_table){0};
}
