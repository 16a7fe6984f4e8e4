/* Reading a table: from bytes to plain text, to its layout, to its rows. */

#include "formats/table/layout.h"

#include "base/context.h"
#include "base/options.h"
#include "base/sizes.h"
#include "formats/table/arrays.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKED_BYTES = 4096, END_OF_FILE_MARK = 0x1a };

/* What Excel saves as "Unicode Text". */
static svdimg_status from_utf16(svdimg_context *context, text_span *text, char **copy)
{
    size_t size = (size_t)(text->end - text->start), room = size / 2 * 3;
    char *from = (char *)text->start, *end = *copy = allocate(room, 1);
    iconv_t converter = end ? iconv_open("UTF-8", "UTF-16") : NULL;
    if (!end || (intptr_t)converter == -1)
        return FAIL_MEMORY(context);
    bool damaged = iconv(converter, &from, &size, &end, &room) == (size_t)-1;
    iconv_close(converter);
    *text = (text_span){*copy, end, 1};
    return damaged ? FAIL(context, SVDIMG_UNRECOGNISED, "not a table: its UTF-16 text is damaged")
                   : SVDIMG_OK;
}

/* How deep the brackets of a matrix go, or 0 for any other text. */
static int bracket_depth(text_span text)
{
    int depth = 0, deepest = 0;
    for (const char *at = text.start; at < text.end; at++) {
        if (*at == '[' && depth < 2 && (depth || !deepest))
            deepest = ++depth > deepest ? depth : deepest;
        else if (*at == ']' && depth)
            depth--;
        else if (!strchr(depth ? "0123456789.+-eE,; \t\r\n" : "; \t\r\n", *at))
            return 0;
    }
    return depth ? 0 : deepest;
}

/* Turns [[1, 2], [3, 4]] or [1 2; 3 4] into lines of numbers. */
static svdimg_status from_brackets(svdimg_context *context, int depth, text_span *text, char **copy)
{
    size_t size = (size_t)(text->end - text->start);
    if (memmem(text->start, size, "...", 3))
        return FAIL(context, SVDIMG_DAMAGED,
                    "\"...\" stands for some of its numbers; save them all, as numpy.savetxt does");
    char *plain = *copy = *copy ? *copy : allocate(size, 1);
    if (!plain)
        return FAIL_MEMORY(context);
    /* NumPy wraps long rows, so between nested brackets a new line is no new row. */
    for (size_t i = 0; i < size; i++) {
        char c = text->start[i];
        bool ends_row = strchr(depth == 2 ? "]" : ";\n", c);
        plain[i] = (char)(ends_row ? '\n' : strchr("[],;\t\r\n", c) ? ' ' : c);
    }
    *text = (text_span){plain, plain + size, 1};
    return SVDIMG_OK;
}

static svdimg_status find_text(svdimg_context *context, table_layout *layout)
{
    text_span *text = &layout->body;
    if (text->end - text->start >= 2 &&
        (memcmp(text->start, "\xff\xfe", 2) == 0 || memcmp(text->start, "\xfe\xff", 2) == 0))
        TRY(from_utf16(context, text, &layout->copy));
    while (text->end - text->start >= 3 && memcmp(text->start, "\ufeff", 3) == 0)
        text->start += 3;
    text->end -= text->start < text->end && text->end[-1] == END_OF_FILE_MARK;
    size_t size = (size_t)(text->end - text->start);
    bool binary = memchr(text->start, 0, size);
    for (size_t i = 0; i < min_size(size, CHECKED_BYTES); i++)
        binary |= (unsigned char)text->start[i] < '\t';
    if (binary)
        return FAIL(context, SVDIMG_UNRECOGNISED,
                    "not a table: it is not text; save a spreadsheet as CSV");
    int depth = bracket_depth(*text);
    if (depth && layout->header_given == HEADER_UNKNOWN)
        layout->header_given = HEADER_ABSENT;
    return depth ? from_brackets(context, depth, text, &layout->copy) : SVDIMG_OK;
}

static svdimg_status take_as_labels(svdimg_context *context, const char *wanted,
                                    table_layout *layout)
{
    bool named = false;
    for (table_column *c = layout->columns; c < layout->columns + layout->width; c++) {
        if (strcmp((const char *)layout->names.data + c->name, wanted) == 0) {
            c->role = COLUMN_LABELS;
            named = true;
        }
    }
    if (named)
        return SVDIMG_OK;
    size_t place = wanted[strspn(wanted, "0123456789")] ? 0 : strtoul(wanted, NULL, 10);
    if (place < 1 || place > layout->width)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "it has no column \"%.80s\" to take as labels; give %sa number from 1 to %zu",
                    wanted, layout->header.start ? "a name as the header spells it, or " : "",
                    layout->width);
    layout->columns[place - 1].role = COLUMN_LABELS;
    return SVDIMG_OK;
}

/* Without names to go by, a column of nothing but "?" can't be one that the model uses. */
static void label_unused_columns(const svdimg_model *model, table_layout *layout)
{
    bool by_name = model->feature_names && layout->header.start;
    size_t next = 0; /* the columns are most often in the model's order */
    for (table_column *c = layout->columns; c < layout->columns + layout->width; c++) {
        bool used = !by_name && c->seen[CELL_MISSING] < layout->sampled_rows;
        for (size_t tried = 0; by_name && !used && tried < model->features; tried++)
            used = strcmp(model->feature_names[next++ % model->features],
                          (const char *)layout->names.data + c->name) == 0;
        c->role = c->role == COLUMN_NUMBERS && !used ? COLUMN_LABELS : c->role;
    }
}

/* The caller closes the layout, even after a failure. */
static svdimg_status open_layout(svdimg_context *context, const void *data, size_t size,
                                 const svdimg_options *options, table_layout *layout)
{
    const char *text = size ? data : "";
    layout->body = (text_span){text, text + size, 1};
    double header = option_value(options, SVDIMG_OPTION_HEADER, HEADER_UNKNOWN);
    double mark = option_value(options, SVDIMG_OPTION_DECIMAL, 0);
    if ((header != HEADER_UNKNOWN && header != 0 && header != 1) ||
        (mark != 0 && mark != '.' && mark != ','))
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "the header option must be 0 or 1, and the decimal mark '.' or ','");
    layout->header_given = (header_choice)header;
    layout->mark_given = (char)mark;
    TRY(find_text(context, layout));
    TRY(find_delimiter(context, layout));
    layout->columns = allocate(layout->width, sizeof *layout->columns);
    if (layout->columns && layout->width) {
        find_columns(layout, layout->body.start);
        TRY(find_header(context, layout));
    }
    if (!layout->columns || layout->reader.failed || layout->names.failed)
        return FAIL_MEMORY(context);
    if (count_columns(layout, COLUMN_NUMBERS))
        return SVDIMG_OK;
    return FAIL(context, SVDIMG_UNRECOGNISED, "not a table: it has no column of numbers");
}

static void close_layout(table_layout *layout)
{
    records_close(&layout->reader);
    buffer_free(&layout->names);
    release(layout->columns);
    release(layout->copy);
}

svdimg_status svdimg_read_table_with(svdimg_context *context, const void *data, size_t size,
                                     const svdimg_options *options, const char *const *labels,
                                     size_t count, const svdimg_model *model, svdimg_table *table)
{
    CALL(context);
    *table = (svdimg_table){0};
    if (is_array_file(data, size) && count)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "only a table of text has columns of labels");
    if (is_array_file(data, size))
        return read_array_table(context, data, size, table);
    SCOPED(close_layout) table_layout layout = {0};
    TRY(open_layout(context, data, size, options, &layout));
    if (model)
        label_unused_columns(model, &layout);
    for (size_t i = 0; i < count; i++)
        TRY(take_as_labels(context, labels[i], &layout));
    SCOPED(svdimg_table_free)
    svdimg_table made = {.columns = count_columns(&layout, COLUMN_NUMBERS),
                         .label_columns = count_columns(&layout, COLUMN_LABELS),
                         .has_header = layout.header.start,
                         .first_line = layout.body.line};
    if (made.columns == 0 && model && model->feature_names)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "it has none of the model's columns, such as \"%.80s\"", *model->feature_names);
    if (made.columns == 0)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "no column of numbers is left; take fewer of them as labels");
    TRY(read_body(context, &layout, &made));
    const char *last = made.names[made.columns - 1];
    if (!model && made.columns > 1 && is_listed("All|Grand Total", last, strlen(last)))
        return FAIL(context, SVDIMG_DAMAGED,
                    "the column \"%s\" looks like a pivot table's totals; add --label '%s' or, if "
                    "it is data, rename it",
                    last, last);
    if (made.label_columns)
        TRY(drop_totals(context, count > 0, &made));
    *table = TAKE(made);
    return SVDIMG_OK;
}

svdimg_status svdimg_read_labelled_table(svdimg_context *context, const void *data, size_t size,
                                         const char *const *labels, size_t count,
                                         svdimg_table *table)
{
    return svdimg_read_table_with(context, data, size, NULL, labels, count, NULL, table);
}

svdimg_status svdimg_read_table(svdimg_context *context, const void *data, size_t size,
                                svdimg_table *table)
{
    return svdimg_read_table_with(context, data, size, NULL, NULL, 0, NULL, table);
}

void svdimg_table_free(svdimg_table *table)
{
    release(table->values);
    release(table->storage);
    *table = (svdimg_table){0};
}
