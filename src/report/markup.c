#include "report/markup.h"

#include "base/utf8.h"

#include <string.h>

static bool is_printable(uint32_t code)
{
    return (code >= 0x20 && code < 0x7f) || (code >= 0xa0 && code < 0xfffe) || code >= 0x10000;
}

void markup_text(byte_buffer *markup, const char *text, size_t most)
{
    for (size_t shown = 0; *text; shown++) {
        const char *start = text;
        uint32_t code = utf8_next(&text);
        code = is_printable(code) ? code : UTF8_REPLACEMENT;
        if (shown + 1 >= most && *text) {
            buffer_text(markup, "…");
            break;
        }
        if (code == UTF8_REPLACEMENT || (code < 0x80 && strchr("<>&\"'", (int)code)))
            buffer_printf(markup, "&#%u;", code);
        else
            buffer_append(markup, start, (size_t)(text - start));
    }
}

size_t markup_length(const char *text)
{
    size_t length = 0;
    for (; *text; text++)
        length += (*text & 0xc0) != 0x80;
    return length;
}
