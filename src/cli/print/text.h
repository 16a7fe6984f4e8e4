/* Text that may hold any bytes, such as a file's name. */
#ifndef SVDIMG_CLI_PRINT_TEXT_H
#define SVDIMG_CLI_PRINT_TEXT_H

#include <stdio.h>

/* Writes control characters and stray bytes as \xNN, so that they can neither break a line nor
 * command a terminal. */
void print_text(FILE *stream, const char *text);

/* Formats, prints as print_text() does, and ends the line. For any line with a name in it. */
__attribute__((format(printf, 2, 3))) void print_line(FILE *stream, const char *format, ...);

/* A short text returned by value. Use `.text` within the statement that makes the call. */
typedef struct {
    char text[48];
} phrase;

__attribute__((format(printf, 1, 2))) phrase phrase_of(const char *format, ...);
phrase bytes_phrase(double bytes);                   /* "812 bytes", "48.2 kB" */
phrase percent_phrase(double share);                 /* "9.87%", "0.0123%" */
phrase psnr_phrase(double psnr);                     /* "31.25 dB", "infinite" */
phrase count_phrase(size_t count, const char *noun); /* "1 file", "2 files" */

#endif
