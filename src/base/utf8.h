/* UTF-8, whatever the locale. It is inline so that the command line can share it. */
#ifndef SVDIMG_BASE_UTF8_H
#define SVDIMG_BASE_UTF8_H

#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xFFFD };

/* Steps over the first character of a string, or over a byte that begins none and so counts as
 * UTF8_REPLACEMENT. */
static inline uint32_t utf8_next(const char **text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return bytes[0] < 0x80 ? bytes[0] : UTF8_REPLACEMENT;
    int following = bytes[0] < 0xE0 ? 1 : bytes[0] < 0xF0 ? 2 : 3;
    uint32_t code = bytes[0] & 0x3Fu >> following;
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return UTF8_REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3Fu);
    }
    if (code < least[following] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
        return UTF8_REPLACEMENT;
    *text += following;
    return code;
}

#endif
