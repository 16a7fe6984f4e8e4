/* One JSON object on one line. Inside a list, pass NULL for the key. */
#ifndef SVDIMG_CLI_PRINT_JSON_H
#define SVDIMG_CLI_PRINT_JSON_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    bool after_value;
} json_writer;

json_writer json_begin(FILE *stream);
void json_end(json_writer *json);

void json_open_object(json_writer *json, const char *key);
void json_close_object(json_writer *json);
void json_open_list(json_writer *json, const char *key);
void json_close_list(json_writer *json);

/* NULL is null, and a byte that is not UTF-8 becomes U+FFFD. */
void json_string(json_writer *json, const char *key, const char *text);
void json_bool(json_writer *json, const char *key, bool value);
void json_integer(json_writer *json, const char *key, size_t value);
/* Fifteen significant digits. Infinity and NaN are null. */
void json_number(json_writer *json, const char *key, double value);

void json_integers(json_writer *json, const char *key, const size_t *values, size_t count);
void json_numbers(json_writer *json, const char *key, const double *values, size_t count);

#endif
