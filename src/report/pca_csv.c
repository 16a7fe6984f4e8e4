/* Scores, loadings and reconstructed rows as CSV. */

#include "formats/common/strips.h"
#include "formats/table/cells.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum { DIGITS = 14, NUMBER_BYTES = 32, PIECE_CELLS = 1 << 12 };

/* What a number and its comma take at most, unless it is huge. */
enum { CELL_BYTES = DIGITS + sizeof "-.e-10," - 1 };

typedef struct {
    const svdimg_model *model;
    svdimg_pca_csv content;
    size_t rows, columns, label_columns;
    const char *const *names; /* NULL for PC1, PC2 and so on */
    const char *const *label_names, *const *labels;
    strip_plan pieces;
} csv_job;

/* Every cell is followed by a comma, until the line ends. */
static void end_line(byte_buffer *csv)
{
    if (csv->data && !csv->failed)
        csv->data[csv->size - 1] = '\n';
}

static void write_text(byte_buffer *csv, const char *text)
{
    size_t size = strlen(text);
    bool formula = size && strchr("=+-@\t\r", text[strspn(text, " ")]) &&
                   !is_number(cell_read(text, '.').kind);
    if (!formula && !strpbrk(text, ",;\t\"\r\n") && text[0] != '#') {
        buffer_append(csv, text, size);
    } else {
        size_t quoted = csv_write(NULL, 0, text, size);
        uint8_t *cell = buffer_extend(csv, formula + quoted);
        if (cell)
            csv_write(cell + formula, quoted, text, size);
        if (cell && formula) {
            cell[0] = '"';
            cell[1] = '\'';
        }
    }
    buffer_text(csv, ",");
}

/* As %.14g but for the last digit of a near tie, and several times as fast as printf. */
static void write_number(byte_buffer *csv, double value)
{
    double size = fabs(value), unit = 1;
    if (!(size >= 1e-4 && size < 1e13)) {
        buffer_printf(csv, "%.*g,", size < 1 ? DIGITS : DIGITS + 3, value + 0.0);
        return;
    }
    int decimals = 0;
    for (; size * unit < 1e13; decimals++)
        unit *= 10;
    uint64_t digits = (uint64_t)llrint(size * unit);
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    char text[NUMBER_BYTES], *end = text + sizeof text, *start = end;
    *--start = ',';
    for (int place = -decimals; digits || place <= 0; place++, digits /= 10) {
        if (place == 0 && decimals)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (value < 0)
        *--start = '-';
    buffer_append(csv, start, (size_t)(end - start));
}

static const double *numbers_of(const csv_job *job, size_t row, double *room)
{
    const svdimg_model *model = job->model;
    if (job->content == SVDIMG_CSV_SCORES)
        return model->scores + row * model->components;
    if (job->content == SVDIMG_CSV_RECONSTRUCTED)
        svdimg_reconstruct(model, row, room);
    else
        for (size_t k = 0; k < model->components; k++)
            room[k] = model->directions[k * model->features + row];
    return room;
}

static void write_piece(void *argument, size_t index, void *scratch, byte_buffer *csv)
{
    const csv_job *job = argument;
    strip_span piece = strip_at(job->pieces, index);
    for (size_t row = piece.top; row < piece.end; row++) {
        for (size_t i = 0; i < job->label_columns; i++)
            write_text(csv, job->labels[row * job->label_columns + i]);
        const double *numbers = numbers_of(job, row, scratch);
        for (size_t i = 0; i < job->columns; i++)
            write_number(csv, numbers[i]);
        end_line(csv);
    }
}

static void write_header(const csv_job *job, byte_buffer *csv)
{
    for (size_t i = 0; i < job->label_columns; i++)
        write_text(csv, job->label_names[i]);
    for (size_t i = 0; i < job->columns; i++)
        if (job->names)
            write_text(csv, job->names[i]);
        else
            buffer_printf(csv, "%s%zu,",
                          job->content == SVDIMG_CSV_RECONSTRUCTED ? "column " : "PC", i + 1);
    end_line(csv);
}

static csv_job job_for(const svdimg_model *model, const svdimg_table *table, svdimg_pca_csv content)
{
    static const char *const FEATURE = "feature", *const PICTURE = "picture";
    csv_job job = {.model = model,
                   .content = content,
                   .rows = model->observations,
                   .columns = model->components};
    if (!table) {
        job.labels = (const char *const *)model->names;
        job.label_names = &PICTURE;
        job.label_columns = job.labels != NULL;
    } else if (content == SVDIMG_CSV_LOADINGS) {
        job.rows = model->features;
        job.labels = table->names;
        job.label_names = &FEATURE;
        job.label_columns = job.labels != NULL;
    } else {
        job.labels = table->labels;
        job.label_names = table->label_names;
        job.label_columns = table->label_columns;
        job.names = content == SVDIMG_CSV_RECONSTRUCTED ? table->names : NULL;
        job.columns = content == SVDIMG_CSV_RECONSTRUCTED ? model->features : model->components;
    }
    job.pieces = plan_strips(job.rows, divide_up(PIECE_CELLS, job.columns));
    return job;
}

svdimg_status svdimg_write_pca_csv(svdimg_context *context, const svdimg_pca *pca,
                                   const svdimg_table *table, svdimg_pca_csv content,
                                   svdimg_bytes *file)
{
    CALL(context);
    const svdimg_model *model = &pca->model;
    *file = (svdimg_bytes){0};
    bool fitted = table ? table->rows == model->observations && table->columns == model->features
                        : content == SVDIMG_CSV_SCORES;
    if (!fitted || !model->scores)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "this needs the scores, and the fitted table");
    csv_job job = job_for(model, table, content);
    /* Room is made once, since a buffer that doubles could take twice the file's size. */
    size_t room = (job.rows + 1) * job.columns * CELL_BYTES;
    for (size_t i = 0; i < job.rows * job.label_columns; i++)
        room += strlen(job.labels[i]) + sizeof "\"\",";
    SCOPED(buffer_free) byte_buffer csv = {0};
    buffer_reserve(&csv, room);
    write_header(&job, &csv);
    TRY(append_strips(context, job.pieces.count, job.columns * sizeof(double), write_piece, &job,
                      &csv));
    return buffer_finish(context, &csv, file);
}
