/* A command's report, in text for people or as one line of JSON. A command writes both forms, and
 * whichever the user did not ask for goes nowhere. */
#ifndef SVDIMG_CLI_PRINT_REPORT_H
#define SVDIMG_CLI_PRINT_REPORT_H

#include "cli/options.h"

typedef struct {
    FILE *text, *json;
    bool after_value;
} reporter;

/* Heeds --json and --quiet from here on. */
void reports_prepare(const cli_options *options);

/* A stream that drops what it is given. */
FILE *nowhere(void);

/* The stream if reports are in text, or else nowhere(). */
FILE *text_stream(FILE *stream);

reporter report_begin(FILE *stream);
void report_end(reporter *out);

/* Inside a list, pass NULL for the key. A bracket is '[' or '{'. */
void json_open(reporter *out, const char *key, char bracket);
void json_close(reporter *out, char bracket);

/* NULL is null, and a byte that is not UTF-8 becomes U+FFFD. */
void json_string(reporter *out, const char *key, const char *text);
void json_bool(reporter *out, const char *key, bool value);
void json_integer(reporter *out, const char *key, size_t value);
/* Fifteen significant digits. Infinity and NaN are null. */
void json_number(reporter *out, const char *key, double value);

void json_integers(reporter *out, const char *key, const size_t *values, size_t count);
void json_numbers(reporter *out, const char *key, const double *values, size_t count);

#endif
