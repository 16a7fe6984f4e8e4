#include "report/lettering.h"

#include <math.h>

enum { SPACING = 3, CURVE_PIECES = 6, INK = 32, PAPER = 255 };

/* Paths as in SVG: move, line and quadratic curve. Each coordinate is one hexadecimal digit. */
static const struct {
    int width;
    const char *path;
} GLYPHS[128] = {
    ['0'] = {6, "M30Q0004L05Q0939Q6965L64Q6030"},
    ['1'] = {6, "M12L40L49"},
    ['2'] = {6, "M02Q1030Q6062Q6436L09L69"},
    ['3'] = {6, "M01Q1030Q6062Q6434L24M34Q6466Q6939Q1908"},
    ['4'] = {6, "M59L50L06L66"},
    ['5'] = {6, "M60L10L04Q1333Q6366Q6939Q1908"},
    ['6'] = {6, "M50Q0006Q0939Q6966Q6333Q1305"},
    ['7'] = {6, "M00L60L29"},
    ['8'] = {6, "M34Q0402Q0030Q6062Q6434Q0406Q0939Q6966Q6434"},
    ['9'] = {6, "M19Q6963Q6030Q0003Q0636Q5664"},
    ['.'] = {0, "M09L09"},
    ['%'] = {10, "M20Q0002Q0424Q4442Q4020M85Q6567Q6989Qa9a7Qa585M80L29"},
    ['a'] = {6, "M63L69M66Q6333Q0306Q0939Q6966"},
    ['e'] = {6, "M06L66Q6333Q0306Q0939L59"},
    ['g'] = {6, "M63L69Q6c3cL1cM66Q6333Q0306Q0939Q6966"},
    ['i'] = {0, "M03L09M00L00"},
    ['k'] = {5, "M00L09M53L07M26L59"},
    ['l'] = {0, "M00L09"},
    ['n'] = {5, "M09L03M06Q0333Q5356L59"},
    ['o'] = {6, "M33Q0306Q0939Q6966Q6333"},
    ['r'] = {3, "M09L03M06Q0333"},
    ['s'] = {5, "M43L23Q0304Q0626L36Q5657Q5939L09"},
    ['t'] = {3, "M11L17Q1939M03L33"},
};

typedef struct {
    double x, y;
} point;

static point read_point(const lettering *pen, const char **path)
{
    double units[2];
    for (int i = 0; i < 2; i++, ++*path)
        units[i] = **path <= '9' ? **path - '0' : **path - 'a' + 10;
    return (point){pen->left + pen->unit * units[0], pen->top + pen->unit * units[1]};
}

static point part_way(point from, point to, double share)
{
    return (point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

static double within(double value, double most)
{
    return value < 0 ? 0 : value < most ? value : most;
}

/* A pixel is inked by how far its centre lies inside the stroke. */
static void stroke(const svdimg_image *picture, double radius, point from, point to)
{
    double across = to.x - from.x, down = to.y - from.y, reach = radius + 1;
    double squared = fmax(across * across + down * down, 1e-9);
    size_t left = (size_t)within(fmin(from.x, to.x) - reach, (double)picture->width);
    size_t right = (size_t)within(fmax(from.x, to.x) + reach, (double)picture->width);
    size_t top = (size_t)within(fmin(from.y, to.y) - reach, (double)picture->height);
    size_t bottom = (size_t)within(fmax(from.y, to.y) + reach, (double)picture->height);
    for (size_t y = top; y < bottom; y++)
        for (size_t x = left; x < right; x++) {
            point at = {(double)x + 0.5 - from.x, (double)y + 0.5 - from.y};
            double along = within((at.x * across + at.y * down) / squared, 1);
            double distance = sqrt(pow(at.x - along * across, 2) + pow(at.y - along * down, 2));
            uint8_t level = (uint8_t)(PAPER - (PAPER - INK) * within(radius + 0.5 - distance, 1));
            for (int c = 0; c < picture->channels; c++) {
                uint8_t *sample = (uint8_t *)picture->planes[c] + y * picture->width + x;
                *sample = level < *sample ? level : *sample;
            }
        }
}

static void draw_glyph(const svdimg_image *picture, const lettering *pen, const char *path)
{
    double radius = pen->unit * pen->thickness / 2;
    for (point at = {0}; *path;) {
        char command = *path++;
        point start = at, control = read_point(pen, &path);
        point end = command == 'Q' ? read_point(pen, &path) : control;
        int pieces = command == 'Q' ? CURVE_PIECES : command == 'L';
        for (int i = 1; i <= pieces; i++) {
            double share = (double)i / pieces;
            point next =
                part_way(part_way(start, control, share), part_way(control, end, share), share);
            stroke(picture, radius, at, next);
            at = next;
        }
        at = end;
    }
}

void write_letters(const svdimg_image *picture, lettering pen, const char *text)
{
    for (; *text; text++) {
        size_t code = *text & 0x7f;
        draw_glyph(picture, &pen, GLYPHS[code].path ? GLYPHS[code].path : "");
        pen.left += pen.unit * (GLYPHS[code].width + SPACING);
    }
}
