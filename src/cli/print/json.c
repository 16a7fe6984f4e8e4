#include "cli/print/json.h"

#include "cli/print/text.h"

#include <math.h>

static void begin_value(json_writer *json, const char *key)
{
    if (json->after_value)
        fputc(',', json->stream);
    if (key)
        fprintf(json->stream, "\"%s\":", key);
    json->after_value = true;
}

static void open_bracket(json_writer *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->stream);
    json->after_value = false;
}

static void close_bracket(json_writer *json, char bracket)
{
    fputc(bracket, json->stream);
    json->after_value = true;
}

json_writer json_begin(FILE *stream)
{
    json_writer json = {.stream = stream};
    json_open_object(&json, NULL);
    return json;
}

void json_end(json_writer *json)
{
    fputs("}\n", json->stream);
}

void json_open_object(json_writer *json, const char *key)
{
    open_bracket(json, key, '{');
}

void json_close_object(json_writer *json)
{
    close_bracket(json, '}');
}

void json_open_list(json_writer *json, const char *key)
{
    open_bracket(json, key, '[');
}

void json_close_list(json_writer *json)
{
    close_bracket(json, ']');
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

void json_string(json_writer *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (!text) {
        fputs("null", json->stream);
        return;
    }
    fputc('"', json->stream);
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        put_character(json->stream, length ? code : 0xFFFD);
        text += length ? length : 1;
    }
    fputc('"', json->stream);
}

void json_bool(json_writer *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->stream);
}

void json_integer(json_writer *json, const char *key, size_t value)
{
    begin_value(json, key);
    fprintf(json->stream, "%zu", value);
}

void json_number(json_writer *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        fprintf(json->stream, "%.15g", value + 0.0); /* adding zero turns -0 into 0 */
    else
        fputs("null", json->stream);
}

void json_integers(json_writer *json, const char *key, const size_t *values, size_t count)
{
    json_open_list(json, key);
    for (size_t i = 0; i < count; i++)
        json_integer(json, NULL, values[i]);
    json_close_list(json);
}

void json_numbers(json_writer *json, const char *key, const double *values, size_t count)
{
    json_open_list(json, key);
    for (size_t i = 0; i < count; i++)
        json_number(json, NULL, values[i]);
    json_close_list(json);
}
