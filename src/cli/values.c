#include "cli/values.h"

#include "svdimg.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Unlike strtod alone, it takes no hexadecimal, infinity or NaN. */
static const char *scan_decimal(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    if (end == text || end > text + strspn(text, " +-.0123456789eE") || !isfinite(*number))
        return NULL;
    return end + strspn(end, " ");
}

/* Counts past a billion mean no more than a billion does. */
static const char *scan_count(const char *text, double *count)
{
    const char *rest = scan_decimal(text, count);
    *count = fmin(*count, 1e9);
    return rest == text + strspn(text, " 0123456789") ? rest : NULL;
}

static const char *scan_share(const char *text, double *share)
{
    const char *rest = scan_decimal(text, share);
    if (!rest || *rest != '%')
        return rest;
    *share /= 100;
    return rest + 1;
}

static const char *scan_amount(const char *text, double *amount)
{
    static const char prefixes[] = "kmgt";
    const char *rest = scan_decimal(text, amount);
    const char *prefix = rest && *rest ? strchr(prefixes, tolower((unsigned char)*rest)) : NULL;
    if (prefix) {
        bool binary = tolower((unsigned char)rest[1]) == 'i';
        *amount *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
        rest += binary ? 2 : 1;
    }
    /* 4.35 times 1000 falls a hair short of 4350. */
    *amount = fmin(floor(*amount + 1e-6), 1e18);
    return rest;
}

#define NUMBERS(wanted, scan, least, most, unit)                                                   \
    {                                                                                              \
        wanted, scan, least, most, unit, NULL                                                      \
    }
#define WORDS(list, ...)                                                                           \
    {                                                                                              \
        .wanted = (list), .words = (const value_word[])                                            \
        {                                                                                          \
            __VA_ARGS__,                                                                           \
            {                                                                                      \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

const value_type count_type = NUMBERS("a whole number from 1 up", scan_count, 1, DBL_MAX, "");
const value_type share_type = NUMBERS("a share above 0, up to 100%", scan_share, DBL_MIN, 1, "");
const value_type part_type =
    NUMBERS("a share between 0 and 100%", scan_share, DBL_MIN, 1 - DBL_EPSILON / 2, "");
const value_type amount_type =
    NUMBERS("an amount such as 50000, 200k or 1.5M", scan_amount, 1, DBL_MAX, "B");
const value_type psnr_type = NUMBERS("a number from 1 to 200", scan_decimal, 1, 200, "dB");
const value_type quality_type = NUMBERS("a number from 0 to 100", scan_decimal, 0, 100, "%");
const value_type levels_type = NUMBERS("a number from 0 to 255", scan_decimal, 0, 255, "");
const value_type distance_type = NUMBERS("a number from 0 up", scan_decimal, 0, DBL_MAX, "");
const value_type decimal_type =
    WORDS("point or comma", {"point", '.'}, {".", '.'}, {"comma", ','}, {",", ','});
const value_type layout_type =
    WORDS("whole or patch", {"whole", SVDIMG_LAYOUT_WHOLE}, {"patch", SVDIMG_LAYOUT_PATCH});
const value_type axis_type =
    WORDS("first or last", {"first", 0}, {"0", 0}, {"last", -1}, {"-1", -1}, {"2", -1});
/* These are the endings of file names too. */
const value_type format_type =
    WORDS("png, jpg, pnm, bmp, tif or npy", {"png", SVDIMG_PNG}, {"jpg", SVDIMG_JPEG},
          {"jpeg", SVDIMG_JPEG}, {"pnm", SVDIMG_PNM}, {"ppm", SVDIMG_PNM}, {"pgm", SVDIMG_PNM},
          {"tif", SVDIMG_TIFF}, {"tiff", SVDIMG_TIFF}, {"npy", SVDIMG_NPY}, {"bmp", SVDIMG_BMP});

bool value_parse(const value_type *type, const char *text, double *value)
{
    for (const value_word *known = type->words; known && known->word; known++) {
        *value = known->value;
        if (strcasecmp(text, known->word) == 0)
            return true;
    }
    const char *rest = type->scan ? type->scan(text, value) : NULL;
    return rest && (!*rest || strcasecmp(rest, type->unit) == 0) && *value >= type->least &&
           *value <= type->most;
}

const char *value_name(const value_type *type, int value)
{
    const value_word *known = type->words;
    while (known->word && known->value != value)
        known++;
    return known->word;
}
