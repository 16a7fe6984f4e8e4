#include "formats/table/number.h"

#include "base/sizes.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    EXACT_DIGITS = 19,    /* fit 64 bits */
    DOUBLE_POWERS = 22,   /* 10^22 is exact in a double */
    EXTENDED_POWERS = 27, /* and 10^27 in 64 bits of significand */
    LONGEST_NUMBER = 400,
    LARGEST_EXPONENT = 9999,
};

static const double POWERS[DOUBLE_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Lists end in NULL. */
static const char *const MINUS_SIGNS[] = {"-", "\u2212", "\u2013", NULL};
static const char *const SPACES[] = {" ", "\u00a0", "\u202f", "\u2009", "\xa0", NULL};
static const char *const APOSTROPHES[] = {"'", "\u2019", NULL};
static const char *const CURRENCIES[] = {"$", "\u20ac", "\u00a3", "\u00a5", "\u20b9", NULL};
static const char *const MISSING[] = {
    "nan",       "-nan",    "na",      "n/a",     "n.a.",   "<na>",  "null",  "none",
    "missing",   "inf",     "+inf",    "-inf",    "?",      "-",     ".",     "infinity",
    "-infinity", "#n/a",    "#div/0!", "#value!", "#name?", "#num!", "#ref!", "#null!",
    "\u221e",    "-\u221e", "\u2013",  "\u2014",  NULL};

static bool is_digit(char c)
{
    return (unsigned)(c - '0') < 10;
}

/* Appends the digits at `at` to the significand, and returns their end. */
static const char *take_digits(const char *at, const char *end, uint64_t *significand)
{
    uint64_t value = *significand;
    for (; at < end && is_digit(*at); at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *significand = value;
    return at;
}

/* From `at` to the end: nothing, or an exponent. Fortran writes it with a D and a sign. */
static bool take_exponent(const char *at, const char *end, int *exponent)
{
    *exponent = 0;
    if (at == end)
        return true;
    int letter = *at++ | ' ';
    bool has_sign = at < end && (*at == '-' || *at == '+'), negative = has_sign && *at == '-';
    at += has_sign;
    if (at == end || (letter != 'e' && !(letter == 'd' && has_sign)))
        return false;
    for (; at < end && is_digit(*at); at++)
        *exponent = *exponent > LARGEST_EXPONENT ? *exponent : *exponent * 10 + (*at - '0');
    *exponent = negative ? -*exponent : *exponent;
    return at == end;
}

/* One operation on exact operands rounds once, and so correctly. A wider type rounds twice, which
 * does no harm unless the first result lies right between two doubles. */
static bool scale_exactly(uint64_t significand, int exponent, double *value)
{
    int size = abs(exponent);
    if (significand >> DBL_MANT_DIG == 0 && size <= DOUBLE_POWERS) {
        double exact = (double)(int64_t)significand;
        *value = exponent < 0 ? exact / POWERS[size] : exact * POWERS[size];
        return true;
    }
    if (LDBL_MANT_DIG < 64 || size > EXTENDED_POWERS)
        return false;
    long double power = (long double)POWERS[size / 2] * POWERS[size - size / 2];
    long double wide = exponent < 0 ? significand / power : significand * power;
    *value = (double)(wide * (1 + LDBL_EPSILON));
    return *value == (double)(wide * (1 - LDBL_EPSILON));
}

/* Without its decimal mark, a number reads the same in every locale. */
static double scale_by_library(const char *at, const char *end, int exponent)
{
    char text[LONGEST_NUMBER + 16];
    size_t size = 0;
    for (; at < end; at++)
        if (is_digit(*at))
            text[size++] = *at;
    snprintf(text + size, sizeof text - size, "e%d", exponent);
    return strtod(text, NULL);
}

/* A sign, digits, a decimal mark, digits and an exponent, times 10^shift. */
static inline bool plain_number(text_span cell, char mark, int shift, double *value)
{
    const char *at = cell.data, *end = at + cell.size;
    bool negative = *at == '-';
    at += negative || *at == '+';
    const char *start = at;
    uint64_t significand = 0;
    at = take_digits(at, end, &significand);
    int digits = (int)(at - start), decimals = 0, exponent;
    if (at < end && *at == mark) {
        const char *fraction = at + 1;
        at = take_digits(fraction, end, &significand);
        decimals = (int)(at - fraction);
    }
    digits += decimals;
    if (digits == 0 || !take_exponent(at, end, &exponent))
        return false;
    for (const char *lead = start; digits > EXACT_DIGITS && (*lead == '0' || *lead == mark); lead++)
        digits -= *lead == '0';
    exponent += shift - decimals;
    if (digits > EXACT_DIGITS || !scale_exactly(significand, exponent, value))
        *value = scale_by_library(start, at, exponent);
    *value = copysign(*value, negative ? -1 : 1);
    return isfinite(*value);
}

static bool take_prefix(text_span *text, const char *const *choices)
{
    for (; *choices; choices++) {
        size_t size = strlen(*choices);
        if (size <= text->size && memcmp(text->data, *choices, size) == 0) {
            *text = (text_span){text->data + size, text->size - size};
            return true;
        }
    }
    return false;
}

static void skip_spaces(text_span *text)
{
    while (take_prefix(text, SPACES))
        continue;
}

static bool take_char(text_span *text, char wanted)
{
    return take_prefix(text, (const char *const[]){(const char[]){wanted, 0}, NULL});
}

static void move_sign(text_span *text, char **plain)
{
    if (take_prefix(text, MINUS_SIGNS))
        *(*plain)++ = '-';
    else
        take_char(text, '+');
}

/* Moves the digits at the front of the text to the end of `plain`, and counts them. */
static size_t move_digits(text_span *text, char **plain)
{
    size_t count = 0;
    for (; count < text->size && is_digit(text->data[count]); count++)
        *(*plain)++ = text->data[count];
    *text = (text_span){text->data + count, text->size - count};
    return count;
}

/* The same for digits in groups of three, or India's groups of two before the last. */
static bool move_grouped_digits(text_span *text, char mark, char **plain)
{
    const char *first = text->data;
    size_t last = move_digits(text, plain);
    if (last == 0 || last > 3 || *first == '0')
        return true;
    for (size_t groups = 0;; groups++) {
        text_span rest = *text;
        bool parted = take_char(&rest, mark == '.' ? ',' : '.') || take_prefix(&rest, SPACES) ||
                      take_prefix(&rest, APOSTROPHES);
        if (!parted || rest.size == 0 || !is_digit(*rest.data))
            return groups == 0 || last == 3;
        if (groups > 0 && last != 3 && !(last == 2 && text->data[0] == ','))
            return false;
        *text = rest;
        last = move_digits(text, plain);
    }
}

/* A number as a spreadsheet displays it: -$1,234.50, (12), 12-, 1 234,5 % and so on. */
static bool displayed_number(text_span text, char mark, double *value)
{
    char plain[LONGEST_NUMBER] = "", *end = plain;
    skip_spaces(&text);
    bool currency = take_prefix(&text, CURRENCIES);
    skip_spaces(&text);
    bool bracket = take_char(&text, '(');
    if (bracket)
        *end++ = '-';
    else
        move_sign(&text, &end);
    currency = currency || take_prefix(&text, CURRENCIES);
    if (!move_grouped_digits(&text, mark, &end))
        return false;
    if (take_char(&text, mark)) {
        *end++ = mark;
        move_digits(&text, &end);
    }
    if (take_char(&text, 'e') || take_char(&text, 'E')) {
        *end++ = 'e';
        move_sign(&text, &end);
        move_digits(&text, &end);
    }
    skip_spaces(&text);
    bool owed = end > plain && *plain != '-' && take_prefix(&text, MINUS_SIGNS);
    bool percent = !currency && !take_prefix(&text, CURRENCIES) && take_char(&text, '%');
    if (bracket && !take_char(&text, ')'))
        return false;
    skip_spaces(&text);
    if (text.size || end == plain ||
        !plain_number((text_span){plain, (size_t)(end - plain)}, mark, percent ? -2 : 0, value))
        return false;
    *value = owed ? -*value : *value;
    return true;
}

bool cell_number(text_span cell, char mark, double *value)
{
    return cell.size > 0 && cell.size <= LONGEST_NUMBER &&
           (plain_number(cell, mark, 0, value) || displayed_number(cell, mark, value));
}

static bool is_missing(text_span cell)
{
    for (const char *const *word = MISSING; *word; word++)
        if (strlen(*word) == cell.size && strncasecmp(cell.data, *word, cell.size) == 0)
            return true;
    return false;
}

cell_kind cell_classify(text_span cell, double *value)
{
    if (cell.size == 0)
        return CELL_EMPTY;
    double by_point = 0, by_comma = 0;
    bool point = cell_number(cell, '.', &by_point), comma = cell_number(cell, ',', &by_comma);
    if (value)
        *value = point ? by_point : by_comma;
    if (point && comma)
        return by_point == by_comma ? CELL_NUMBER : CELL_AMBIGUOUS;
    if (point || comma)
        return point ? CELL_POINT : CELL_COMMA;
    return is_missing(cell) || isinf(by_point) || isinf(by_comma) ? CELL_MISSING : CELL_TEXT;
}
