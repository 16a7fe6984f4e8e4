#include "cli/print/text.h"

#include "base/utf8.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>

/* C0 and C1 controls, line separators, and the marks that reverse the direction of text. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

void print_text(FILE *stream, const char *text)
{
    for (const char *next = text; *text; text = next) {
        uint32_t code = utf8_next(&next);
        bool plain = !is_control(code) && (code != UTF8_REPLACEMENT || next > text + 1);
        for (; text < next; text++)
            fprintf(stream, plain ? "%c" : "\\x%02x", (unsigned char)*text);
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

phrase phrase_of(const char *format, ...)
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
