#include "formats/table/cells.h"

#include "base/buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

static const char DIGITS[] = "0123456789";
static const char *const MINUS[] = {"-", "\u2212", "\u2013", NULL};
static const char *const SPACES[] = {" ", "\u00a0", "\u202f", "\u2009", "\xa0", NULL};
static const char *const APOSTROPHES[] = {"'", "\u2019", NULL};
static const char *const UNITS[] = {"%", "$", "\u20ac", "\u00a3", "\u00a5", "\u20b9", NULL};
static const char *const MISSING[] = {
    "nan",     "na",      "n/a",     "n.a.",  "<na>",  "nd",     "n.d.",    "null",     "none",
    "missing", "inf",     "?",       "-",     "--",    ".",      "\u221e",  "\u2013",   "\u2014",
    "#n/a",    "#div/0!", "#name?",  "#num!", "#ref!", "#null!", "#value!", "infinity", "bdl",
    "nil",     "trace",   "no data", "n.a",   "n.d",   NULL};

bool cell_is_plain(const char *cell, double *value)
{
    char *end;
    *value = strtod_l(cell, &end, plain_locale());
    const char *digits = cell + (*cell == '-' || *cell == '+');
    return end > cell && !*end && isfinite(*value) &&
           (digits[0] != '0' || (digits[1] | ' ') != 'x');
}

/* Moves past one of the choices, and returns its place in their list from 1, or 0. */
static char take(const char **text, const char *const *choices)
{
    for (char i = 0; choices[(int)i]; i++) {
        const char *choice = choices[(int)i];
        if (**text == *choice && strncmp(*text, choice, strlen(choice)) == 0) {
            *text += strlen(choice);
            return (char)(i + 1);
        }
    }
    return 0;
}

/* What stands before or after the digits. */
typedef struct {
    int signs, units, open_brackets;
    bool negative;
    char unit;
} affixes;

static const char *take_affixes(const char *text, affixes *found)
{
    for (char unit;;) {
        if ((unit = take(&text, UNITS))) {
            found->unit = (char)(unit == 1 ? '%' : unit);
            found->units++;
        } else if (take(&text, MINUS)) {
            found->negative = true;
            found->signs++;
        } else if (*text == '(' || *text == ')') {
            found->negative = true;
            found->signs += *text == '(';
            found->open_brackets += *text++ == '(' ? 1 : -1;
        } else if (*text == '+') {
            found->signs++;
            text++;
        } else if (!take(&text, SPACES)) {
            return text;
        }
    }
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
    bool leading_zero = **text == '0', grouped = false;
    size_t last = move_digits(text, plain);
    for (const char *next = *text; last && last <= 3 && !leading_zero; next = *text) {
        if (*next == (mark == '.' ? ',' : '.'))
            next++;
        else if (!take(&next, SPACES) && !take(&next, APOSTROPHES))
            break;
        if (!strspn(next, DIGITS))
            break;
        if (grouped && last != 3 && (last != 2 || **text != ','))
            return false;
        *text = next;
        last = move_digits(text, plain);
        grouped = true;
    }
    return !grouped || last == 3;
}

/* Respells a number as a spreadsheet shows it, such as -$1,234.50, (12) or 1 234,5 %, for C. */
static bool read_displayed(const char *text, char mark, cell_content *number)
{
    char plain[LONGEST_NUMBER + sizeof "e-2"], *end = plain;
    affixes around = {0};
    text = take_affixes(text, &around);
    if (strlen(text) > LONGEST_NUMBER || !move_grouped_digits(&text, mark, &end))
        return false;
    if (*text == mark && (mark == '.' || strspn(text + 1, DIGITS))) {
        *end++ = '.';
        text++;
        move_digits(&text, &end);
    }
    /* Fortran writes an exponent with a D and a sign. */
    if ((*text | ' ') == 'e' || ((*text | ' ') == 'd' && (text[1] == '+' || text[1] == '-'))) {
        text++;
        end = stpcpy(end, take(&text, MINUS) ? "e-" : "e");
        text += *text == '+';
        move_digits(&text, &end);
    }
    if (*text == '+' || *take_affixes(text, &around) || around.signs > 1 || around.units > 1 ||
        around.open_brackets)
        return false;
    stpcpy(end, around.unit == '%' ? "e-2" : "");
    bool finite = cell_is_plain(plain, &number->value);
    number->value *= around.negative ? -1 : 1;
    number->unit = around.unit;
    return finite;
}

static cell_kind kind_of_text(const char *cell)
{
    const char *word = cell + (cell[1] && (*cell == '-' || *cell == '+'));
    for (const char *const *missing = MISSING; *missing; missing++)
        if (strcasecmp(word, *missing) == 0)
            return CELL_MISSING;
    static const char *const BOUNDS[] = {"<", ">", "~", "\u2264", "\u2265", NULL};
    return take(&cell, BOUNDS) && !strchr(cell, '>') ? CELL_BOUND : CELL_TEXT;
}

cell_content cell_read(const char *cell, char mark)
{
    cell_content point = {CELL_POINT, 0, 0}, comma = {CELL_COMMA, 0, 0};
    bool by_point = read_displayed(cell, '.', &point);
    if (by_point && !strpbrk(cell, ".,"))
        return (cell_content){CELL_WHOLE, point.value, point.unit};
    bool by_comma = read_displayed(cell, ',', &comma);
    if (by_point && by_comma)
        return (cell_content){CELL_AMBIGUOUS, mark == ',' ? comma.value : point.value, point.unit};
    if (by_point || by_comma)
        return by_point ? point : comma;
    cell_kind kind = !*cell ? CELL_EMPTY : isinf(point.value) ? CELL_MISSING : kind_of_text(cell);
    return (cell_content){.kind = kind};
}
