#include "cli/values.h"

#include "cli/print/message.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Returns what follows the number and any spaces, or NULL. Unlike strtod alone, it takes no
 * hexadecimal, infinity or NaN. */
static const char *scan_decimal(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    if (end == text || end > text + strspn(text, " +-.0123456789eE") || !isfinite(*number))
        return NULL;
    return end + strspn(end, " ");
}

/* Likewise. Counts past a billion mean no more than a billion does. */
static const char *scan_count(const char *text, size_t *count)
{
    text += strspn(text, " ");
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    *count = (size_t)fmin((double)strtoull(text, &end, 10), 1e9);
    return *count ? end + strspn(end, " ") : NULL;
}

static bool refuse(const char *option, const char *wanted, const char *text)
{
    usage_error("--%s takes %s, not '%s'", option, wanted, text);
    return false;
}

bool parse_count(const char *option, const char *text, size_t *count)
{
    const char *rest = scan_count(text, count);
    return (rest && !*rest) || refuse(option, "a whole number from 1 up", text);
}

bool parse_counts(const char *option, const char *text, size_t *counts, size_t capacity,
                  size_t *length)
{
    for (const char *rest = text; *length < capacity; rest++) {
        rest = scan_count(rest, &counts[(*length)++]);
        if (!rest || (*rest && *rest != ','))
            return refuse(option, "whole numbers from 1 up, such as 1,5,20", text);
        if (!*rest)
            return true;
    }
    usage_error("--%s takes at most %zu numbers", option, capacity);
    return false;
}

bool parse_number(const char *option, const char *text, const char *unit, double least, double most,
                  double *number)
{
    const char *rest = scan_decimal(text, number);
    if (rest && (!*rest || strcasecmp(rest, unit) == 0) && *number >= least && *number <= most)
        return true;
    usage_error("--%s takes a number from %g to %g, not '%s'", option, least, most, text);
    return false;
}

bool parse_share(const char *option, const char *text, bool allow_all, double *share)
{
    double number;
    const char *rest = scan_decimal(text, &number);
    if (!rest || (*rest && strcmp(rest, "%") != 0))
        return refuse(option, "a share such as 10%, 2.5% or 0.1", text);
    *share = *rest ? number / 100 : number;
    if (*share > 0 && (*share < 1 || (allow_all && *share == 1)))
        return true;
    if (!*rest && number >= 1 && (number < 100 || (allow_all && number == 100))) {
        usage_error("--%s takes a share: write %g%% or %g", option, number, number / 100);
        return false;
    }
    return refuse(option, allow_all ? "a share above 0, up to 100%" : "a share between 0 and 100%",
                  text);
}

bool parse_amount(const char *option, const char *text, double *amount)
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
    return (rest && (!*rest || strcasecmp(rest, "b") == 0) && *amount >= 1) ||
           refuse(option, "an amount such as 50000, 200k or 1.5M", text);
}

bool parse_layout(const char *text, svdimg_layout *layout)
{
    bool whole = strcasecmp(text, "whole") == 0;
    *layout = whole ? SVDIMG_LAYOUT_WHOLE : SVDIMG_LAYOUT_PATCH;
    return whole || strcasecmp(text, "patch") == 0 || refuse("layout", "whole or patch", text);
}

bool format_by_name(const char *name, svdimg_format *format)
{
    static const struct {
        const char *name;
        svdimg_format format;
    } known[] = {{"png", SVDIMG_PNG}, {"jpg", SVDIMG_JPEG}, {"jpeg", SVDIMG_JPEG},
                 {"pnm", SVDIMG_PNM}, {"ppm", SVDIMG_PNM},  {"pgm", SVDIMG_PNM}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcasecmp(name, known[i].name) == 0) {
            *format = known[i].format;
            return true;
        }
    }
    return false;
}
