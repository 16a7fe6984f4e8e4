#include "cli/print/report.h"

#include "base/utf8.h"
#include "cli/print/message.h"

#include <math.h>

static bool wants_text, wants_json;
static FILE *sink;

void reports_prepare(const cli_options *options)
{
    wants_json = options->given[OPTION_JSON];
    wants_text = !wants_json && !options->given[OPTION_QUIET];
    sink = or_exit(fopencookie(NULL, "w", (cookie_io_functions_t){0}));
}

FILE *nowhere(void)
{
    return sink;
}

FILE *text_stream(FILE *stream)
{
    return wants_text ? stream : sink;
}

reporter report_begin(FILE *stream)
{
    reporter out = {text_stream(stream), wants_json ? stream : sink, false};
    json_open(&out, NULL, '{');
    return out;
}

void report_end(reporter *out)
{
    fputs("}\n", out->json);
}

/* Returns the stream for the value. */
static FILE *begin_value(reporter *out, const char *key)
{
    if (out->after_value)
        fputc(',', out->json);
    if (key)
        fprintf(out->json, "\"%s\":", key);
    out->after_value = true;
    return out->json;
}

void json_open(reporter *out, const char *key, char bracket)
{
    fputc(bracket, begin_value(out, key));
    out->after_value = false;
}

void json_close(reporter *out, char bracket)
{
    fputc(bracket, out->json);
    out->after_value = true;
}

/* The output is ASCII, so no locale can misread it and no terminal can act on it. */
static void put_character(FILE *stream, uint32_t code)
{
    if (code == '"' || code == '\\')
        fprintf(stream, "\\%c", (char)code);
    else if (code >= 0x20 && code < 0x7F)
        fputc((int)code, stream);
    else if (code < 0x10000)
        fprintf(stream, "\\u%04x", code);
    else
        fprintf(stream, "\\u%04x\\u%04x", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
}

void json_string(reporter *out, const char *key, const char *text)
{
    fputs(text ? "\"" : "null", begin_value(out, key));
    if (!text)
        return;
    while (*text)
        put_character(out->json, utf8_next(&text));
    fputc('"', out->json);
}

void json_bool(reporter *out, const char *key, bool value)
{
    fputs(value ? "true" : "false", begin_value(out, key));
}

void json_integer(reporter *out, const char *key, size_t value)
{
    fprintf(begin_value(out, key), "%zu", value);
}

void json_number(reporter *out, const char *key, double value)
{
    if (isfinite(value))
        fprintf(begin_value(out, key), "%.15g", value + 0.0); /* adding zero turns -0 into 0 */
    else
        json_string(out, key, NULL);
}

void json_integers(reporter *out, const char *key, const size_t *values, size_t count)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < count; i++)
        json_integer(out, NULL, values[i]);
    json_close(out, ']');
}

void json_numbers(reporter *out, const char *key, const double *values, size_t count)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < count; i++)
        json_number(out, NULL, values[i]);
    json_close(out, ']');
}
