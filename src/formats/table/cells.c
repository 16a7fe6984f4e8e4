#include "formats/table/cells.h"

#include "base/buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, MOST_AFFIXES = 7 };

static const char DIGITS[] = "0123456789";
static const char MISSING[] =
    "nan|na|n/a|n.a.|n.a|<na>|nd|n.d.|n.d|null|none|nil|missing|no data|bdl|trace|inf|infinity|"
    "\u221e|?|-|--|\u2013|\u2014|.|...|#n/a|#div/0!|#name?|#num!|#ref!|#null!|#value!";

/* Each stands for the character before it: a minus, a space, an apostrophe, a currency, a bound. */
static const char *const SPELLINGS[] = {"-\u2212",  "-\u2013", " \u00a0",  " \u202f",  " \u2009",
                                        " \xa0",    "'\u2019", "\1\u20ac", "\2\u00a3", "\3\u00a5",
                                        "\4\u20b9", "<\u2264", ">\u2265",  NULL};

bool is_listed(const char *words, const char *text, size_t size)
{
    for (const char *end = words; *end; words = end + 1) {
        end = strchrnul(words, '|');
        if ((size_t)(end - words) == size && strncasecmp(words, text, size) == 0)
            return true;
    }
    return false;
}

bool cell_is_plain(const char *cell, double *value)
{
    char *end;
    *value = strtod_l(cell, &end, plain_locale());
    bool hexadecimal = end > cell + 2 && ((cell[1] | ' ') == 'x' || (cell[2] | ' ') == 'x');
    return end > cell && !*end && isfinite(*value) && !hexadecimal;
}

/* Takes one character off the text, in its ASCII spelling if it has one. */
static char take_character(const char **text)
{
    for (const char *const *pair = SPELLINGS; (uint8_t) * *text > 127 && *pair; pair++) {
        const char *spelling = *pair + 1;
        if (strncmp(*text, spelling, strlen(spelling)) == 0) {
            *text += strlen(spelling);
            return **pair;
        }
    }
    return *(*text)++;
}

/* Moves past what stands before or after the digits, and collects the signs and the units. */
static const char *take_affixes(const char *text, char *signs, char *units)
{
    for (; *text && strchr("+-()%$\1\2\3\4 ", *text); text++)
        if (*text != ' ' && strlen(signs) + strlen(units) < MOST_AFFIXES)
            strncat(strchr("+-()", *text) ? signs : units, text, 1);
    return text;
}

static size_t move_digits(const char **text, char **plain)
{
    size_t count = strspn(*text, DIGITS);
    *plain = mempcpy(*plain, *text, count);
    *text += count;
    return count;
}

/* Digits in groups of three, or in India's groups of two before the last. */
static bool move_grouped_digits(const char **text, char mark, char **plain)
{
    bool may_group = **text != '0', grouped = false;
    size_t last = move_digits(text, plain);
    while (may_group && last && last <= 3 && **text &&
           strchr(mark == '.' ? ", '" : ". '", **text) && strspn(*text + 1, DIGITS)) {
        if (grouped && last != 3 && (last != 2 || **text != ','))
            return false;
        ++*text;
        last = move_digits(text, plain);
        grouped = true;
    }
    return !grouped || last == 3;
}

/* Respells a number as a spreadsheet shows it, such as -$1,234.50, (12) or 1 234,5 %, for C. */
static bool read_displayed(const char *text, char mark, cell_content *number)
{
    char plain[LONGEST_NUMBER + sizeof "e-2"], *end = plain;
    char signs[MOST_AFFIXES + 1] = "", units[MOST_AFFIXES + 1] = "";
    text = take_affixes(text, signs, units);
    if (!move_grouped_digits(&text, mark, &end))
        return false;
    if (*text == mark && (mark == '.' || strspn(text + 1, DIGITS))) {
        *end++ = '.';
        text++;
        move_digits(&text, &end);
    }
    /* Fortran writes an exponent with a D and a sign. */
    if ((*text | ' ') == 'e' || ((*text | ' ') == 'd' && (text[1] == '+' || text[1] == '-'))) {
        end = stpcpy(end, text[1] == '-' ? "e-" : "e");
        text += text[1] == '-' || text[1] == '+' ? 2 : 1;
        move_digits(&text, &end);
    }
    if (*text == '+' || *take_affixes(text, signs, units) || strlen(units) > 1 ||
        !is_listed("|+|-|()", signs, strlen(signs)))
        return false;
    stpcpy(end, *units == '%' ? "e-2" : "");
    bool finite = cell_is_plain(plain, &number->value);
    number->value *= strpbrk(signs, "-(") ? -1 : 1;
    number->unit = *units;
    return finite;
}

cell_content cell_read(const char *cell, char mark)
{
    if (!*cell || strlen(cell) > LONGEST_NUMBER)
        return (cell_content){.kind = *cell ? CELL_TEXT : CELL_EMPTY};
    char text[LONGEST_NUMBER + 1], *end = text;
    for (const char *rest = cell; *rest;)
        *end++ = take_character(&rest);
    *end = '\0';
    cell_content point = {CELL_POINT, 0, 0}, comma = {CELL_COMMA, 0, 0};
    bool by_point = read_displayed(text, '.', &point);
    if (by_point && !strpbrk(text, ".,"))
        return (cell_content){CELL_WHOLE, point.value, point.unit};
    bool by_comma = read_displayed(text, ',', &comma);
    if (by_point && by_comma)
        return (cell_content){CELL_AMBIGUOUS, mark == ',' ? comma.value : point.value, point.unit};
    if (by_point || by_comma)
        return by_point ? point : comma;
    const char *word = cell + (cell[1] && (*cell == '-' || *cell == '+'));
    if (isinf(point.value) || is_listed(MISSING, word, strlen(word)))
        return (cell_content){.kind = CELL_MISSING};
    bool bound = strchr("<>~", *text) && !strchr(text + 1, '>');
    return (cell_content){.kind = bound ? CELL_BOUND : CELL_TEXT};
}
