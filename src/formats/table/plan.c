/* Finding a table's delimiter, and what each column holds. */
#include "formats/table/plan.h"

#include "base/context.h"
#include "base/sizes.h"

#include <string.h>
#include <strings.h>

enum { SAMPLE_BYTES = 1 << 16, SAMPLE_LINES = 24 };

/* How the sample looks under one delimiter. */
typedef struct {
    char delimiter;
    size_t width;     /* of most rows with a number in them */
    size_t rows;      /* that hold a number and more than one cell */
    size_t numbers;   /* in those rows */
    size_t irregular; /* records of another width */
    size_t wordy;     /* records with no number, such as a header */
    size_t fused;     /* cells such as "5 2", which is what commas make of "1,5 2,5" */
} trial;

/* A line that starts "# ", or the like. One such as "#3,1.5" may be a row. */
static bool is_plain_comment(text_span line)
{
    return line.size && line.data[0] == '#' &&
           (line.size == 1 || line.data[1] == ' ' || line.data[1] == '#');
}

static text_span sample_of(text_span text, char newline)
{
    text_span rest = text;
    for (size_t bytes = 0, lines = 0;
         rest.size && (bytes < SAMPLE_BYTES || lines < SAMPLE_LINES);) {
        text_span line = trimmed(take_line(&rest, newline));
        if (line.size && !is_plain_comment(line)) {
            bytes += line.size;
            lines++;
        }
    }
    return span_between(text.data, rest.data);
}

size_t record_numbers(const record_reader *record)
{
    size_t numbers = 0;
    double value;
    for (size_t i = 0; i < record->count; i++)
        numbers += cell_number(record->cells[i], '.', &value) ||
                   cell_number(record->cells[i], ',', &value);
    return numbers;
}

static bool is_fused(text_span cell)
{
    text_span first = take_line(&cell, ' ');
    return cell_classify(first, NULL) == CELL_NUMBER &&
           cell_classify(trimmed(cell), NULL) == CELL_NUMBER;
}

static svdimg_status try_delimiter(const table_plan *plan, char delimiter, trial *result)
{
    table_dialect dialect = {delimiter, plan->dialect.newline};
    *result = (trial){.delimiter = delimiter};
    record_reader record = records_open(plan->sample, dialect, 1);
    for (size_t lead = 0; records_next(&record);) {
        size_t numbers = is_plain_comment(record_cell(&record, 0)) ? 0 : record_numbers(&record);
        result->wordy += numbers == 0 && !record.commented;
        if (numbers == 0)
            continue;
        if (lead == 0) /* Boyer and Moore's vote for the majority */
            result->width = record.count;
        lead = record.count == result->width ? lead + 1 : lead - 1;
        result->rows += record.count > 1;
        result->numbers += record.count > 1 ? numbers : 0;
        result->fused += delimiter == ',' && record.count > 2 && is_fused(record.cells[1]);
    }
    record.rest = plan->sample;
    while (records_next(&record))
        result->irregular += !record.commented && record.count != result->width;
    return records_close(&record);
}

/* Most of the rows that any delimiter can find numbers in, it splits. */
static bool is_plausible(const trial *tried, size_t most_rows)
{
    return tried->width > 1 && tried->rows * 2 > most_rows;
}

static const trial *more_regular(const trial *usual, const trial *other, size_t most_rows)
{
    bool better = !is_plausible(usual, most_rows) || other->irregular < usual->irregular;
    return better && is_plausible(other, most_rows) ? other : usual;
}

/* Commas and spaces also turn up inside cells, so any other delimiter that works comes first. */
static svdimg_status choose_delimiter(const table_plan *plan, trial *chosen)
{
    enum { SEMICOLON, BAR, TAB, COMMA, BLANKS, GAPS, NOTHING, COUNT };
    const char delimiters[COUNT] = {
        ';', '|', '\t', ',', DELIMIT_BLANKS, DELIMIT_GAPS, DELIMIT_NOTHING};
    trial trials[COUNT] = {{0}};
    size_t rows = 0;
    for (int i = 0; i < COUNT; i++) {
        if (i > COMMA || memchr(plan->sample.data, delimiters[i], plan->sample.size))
            TRY(try_delimiter(plan, delimiters[i], &trials[i]));
        rows = max_size(rows, trials[i].rows);
    }
    const trial *aligned = more_regular(&trials[BLANKS], &trials[GAPS], rows);
    bool decimal_commas =
        trials[COMMA].fused * 2 > trials[COMMA].rows && aligned->numbers >= trials[COMMA].numbers;
    bool headed_by_commas =
        is_plausible(&trials[COMMA], rows) && trials[COMMA].wordy && !trials[COMMA].irregular;
    if (is_plausible(&trials[TAB], rows))
        *chosen = *more_regular(&trials[TAB], aligned, rows);
    else if (is_plausible(&trials[SEMICOLON], rows))
        *chosen = trials[SEMICOLON];
    else if (is_plausible(&trials[BAR], rows))
        *chosen = trials[BAR];
    else if (is_plausible(&trials[COMMA], rows) && !decimal_commas)
        *chosen = trials[COMMA];
    else
        *chosen = is_plausible(aligned, rows) ? *aligned : trials[NOTHING];
    if (headed_by_commas && chosen->irregular) /* the other was only inside labels, as in 3|4|5 */
        *chosen = trials[COMMA];
    return SVDIMG_OK;
}

/* Excel's first line, "sep=;". Returns 0 if there is none. */
static char take_stated_delimiter(table_plan *plan)
{
    text_span rest = plan->body, line = take_line(&rest, plan->dialect.newline);
    size_t quotes = line.size && line.data[0] == '"';
    line.size -= line.size && line.data[line.size - 1] == '\r';
    if (line.size != 5 + 2 * quotes || strncasecmp(line.data + quotes, "sep=", 4) != 0)
        return 0;
    plan->body = rest;
    plan->first_line++;
    return line.data[4 + quotes];
}

svdimg_status plan_dialect(text_span text, table_plan *plan)
{
    /* Classic Mac OS ends lines in CR alone, though a quoted cell may still hold an LF. */
    size_t start = min_size(text.size, SAMPLE_BYTES), returns = 0, feeds = 0;
    for (size_t i = 0; i < start; i++) {
        returns += text.data[i] == '\r';
        feeds += text.data[i] == '\n';
    }
    *plan = (table_plan){.dialect.newline = returns > 2 * feeds + (feeds > 0) ? '\r' : '\n',
                         .body = text,
                         .first_line = 1};
    char stated = take_stated_delimiter(plan);
    plan->sample = sample_of(plan->body, plan->dialect.newline);
    trial chosen;
    TRY(stated ? try_delimiter(plan, stated, &chosen) : choose_delimiter(plan, &chosen));
    plan->dialect.delimiter = chosen.delimiter;
    plan->width = chosen.width;
    return SVDIMG_OK;
}

record_reader plan_sample(const table_plan *plan)
{
    size_t size = min_size(plan->body.size, (size_t)(span_end(plan->sample) - plan->body.data));
    return records_open((text_span){plan->body.data, size}, plan->dialect, plan->first_line);
}

void plan_make_label(table_plan *plan, size_t column)
{
    if (plan->columns[column].role != COLUMN_NUMBERS)
        return;
    plan->columns[column].role = COLUMN_LABELS;
    plan->number_columns--;
    plan->label_columns++;
}

bool plan_fits(const table_plan *plan, const record_reader *record)
{
    return record->count >= plan->least && record_filled(record) <= plan->width;
}

bool plan_is_comment(const table_plan *plan, const record_reader *record)
{
    if (!record->commented)
        return false;
    text_span first = record_cell(record, 0);
    bool may_be_row = plan->columns[0].role == COLUMN_LABELS
                          ? record_numbers(record) > 0
                          : cell_classify(first, NULL) == CELL_MISSING;
    return is_plain_comment(first) || !may_be_row || !plan_fits(plan, record);
}

static column_role role_of(const size_t *seen)
{
    size_t numbers = seen[CELL_NUMBER] + seen[CELL_POINT] + seen[CELL_COMMA] + seen[CELL_AMBIGUOUS];
    if (numbers + seen[CELL_MISSING] + seen[CELL_TEXT] == 0)
        return COLUMN_UNUSED;
    return numbers >= seen[CELL_TEXT] ? COLUMN_NUMBERS : COLUMN_LABELS;
}

/* A column's own numbers settle its decimal mark, then those of the whole table, then custom:
 * semicolons go with a decimal comma. Under custom alone, the other mark is not trusted. */
static void choose_marks(table_plan *plan)
{
    size_t points = 0, commas = 0;
    for (const table_column *c = plan->columns; c < plan->columns + plan->width; c++) {
        points += c->role == COLUMN_NUMBERS ? c->seen[CELL_POINT] : 0;
        commas += c->role == COLUMN_NUMBERS ? c->seen[CELL_COMMA] : 0;
    }
    for (table_column *c = plan->columns; c < plan->columns + plan->width; c++) {
        bool own = c->seen[CELL_POINT] || c->seen[CELL_COMMA];
        size_t for_point = own ? c->seen[CELL_POINT] : points;
        size_t for_comma = own ? c->seen[CELL_COMMA] : commas;
        c->sure = own || (points == 0) != (commas == 0);
        c->mark = (c->sure ? for_comma > for_point : plan->dialect.delimiter == ';') ? ',' : '.';
    }
}

svdimg_status plan_columns(table_plan *plan)
{
    for (size_t i = 0; i < plan->width; i++)
        memset(plan->columns[i].seen, 0, sizeof plan->columns[i].seen);
    record_reader record = plan_sample(plan);
    while (records_next(&record)) {
        if (is_plain_comment(record_cell(&record, 0)) || record_filled(&record) > plan->width ||
            record_numbers(&record) == 0)
            continue;
        for (size_t i = 0; i < min_size(record.count, plan->width); i++)
            plan->columns[i].seen[cell_classify(record.cells[i], NULL)]++;
    }
    plan->least = plan->number_columns = plan->label_columns = 0;
    for (size_t i = 0; i < plan->width; i++) {
        column_role role = plan->columns[i].role = role_of(plan->columns[i].seen);
        plan->number_columns += role == COLUMN_NUMBERS;
        plan->label_columns += role == COLUMN_LABELS;
        plan->least = role == COLUMN_UNUSED ? plan->least : i + 1;
    }
    choose_marks(plan);
    return records_close(&record);
}
