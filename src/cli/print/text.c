#include "cli/print/text.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <uchar.h>

size_t utf8_decode(const char *text, uint32_t *code)
{
    *code = (unsigned char)*text;
    if (*code < 0x80)
        return 1;
    size_t length = mbrtoc32(code, text, strnlen(text, 4), &(mbstate_t){0});
    return length <= 4 && *code <= 0x10FFFF ? length : 0;
}

/* C0 and C1 controls, line separators, and the marks that reverse the direction of text. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

void print_text(FILE *stream, const char *text)
{
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (length && !is_control(code)) {
            fwrite(text, 1, length, stream);
            text += length;
        } else {
            fprintf(stream, "\\x%02x", (unsigned char)*text++);
        }
    }
}

void print_line(FILE *stream, const char *format, ...)
{
    char line[3 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    print_text(stream, line);
    fputc('\n', stream);
}

__attribute__((format(printf, 1, 2))) static phrase phrase_of(const char *format, ...)
{
    phrase made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

phrase bytes_phrase(double bytes)
{
    if (bytes < 1000)
        return count_phrase((size_t)bytes, "byte");
    const char *prefix = "kMGTPE";
    for (bytes /= 1000; bytes >= 999.95; prefix++)
        bytes /= 1000;
    return phrase_of("%.*f %cB", bytes < 9.995 ? 2 : 1, bytes, *prefix);
}

phrase percent_phrase(double share)
{
    if (!isfinite(share))
        return phrase_of("undefined");
    return share < 0.01 ? phrase_of("%.3g%%", 100 * share) : phrase_of("%.2f%%", 100 * share);
}

phrase psnr_phrase(double psnr)
{
    return isfinite(psnr) ? phrase_of("%.2f dB", psnr + 0.0) : phrase_of("infinite");
}

phrase count_phrase(size_t count, const char *noun)
{
    return phrase_of("%zu %s%s", count, noun, count == 1 ? "" : "s");
}
