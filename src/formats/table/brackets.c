#include "formats/table/brackets.h"

#include <string.h>

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

/* How deep the brackets go, or 0 for any other text. */
static int bracket_depth(text_span text)
{
    int depth = 0, deepest = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '[' && (depth || !deepest))
            deepest = ++depth > deepest ? depth : deepest;
        else if (c == ']' && depth)
            depth--;
        else if (!is_among(c, depth ? "0123456789.+-eE,; \t\r\n" : "; \t\r\n"))
            return 0;
        if (depth > 2)
            return 0;
    }
    return depth ? 0 : deepest;
}

bool is_bracketed(text_span text)
{
    return bracket_depth(text) > 0;
}

void unbracket(text_span text, char *plain)
{
    /* NumPy wraps long rows, so between nested brackets a new line is no new row. */
    const char *row_ends = bracket_depth(text) == 2 ? "]" : ";\n";
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        plain[i] = (char)(is_among(c, row_ends) ? '\n' : is_among(c, "[],;\t\r\n") ? ' ' : c);
    }
}
