#include "report/plot.h"

#include "base/sizes.h"
#include "report/markup.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { FIGURE_WIDTH = 1280, FIGURE_HEIGHT = 720, MARGIN = 36 };
enum {
    PANEL_TOP = 160,
    PANEL_BOTTOM = 630,
    PANEL_HEIGHT = PANEL_BOTTOM - PANEL_TOP,
    AXIS_ROOM = 96
};
enum { LETTER_WIDTH = 10, KEY_ROOM = 40, LEGEND_LINE = 23, LEGEND_LINES = 20, NAME_LETTERS = 18 };
/* Of more points than CROWD, a square of CROWD_GRID pixels shows one. */
enum { CROWD = 4000, CROWD_GRID = 4 };

#define INK "#1d2433"
#define FAINT_INK "#586174"

static const char *const COLOURS[] = {"#2563c9", "#e8890c", "#1d9a6c", "#d6404e", "#8659c9",
                                      "#8c5a3c", "#e377c2", "#17b0c4", "#a8a818", "#414a5c"};

/* Round, square, triangle and diamond, each drawn from its centre. */
static const char *const SHAPES[] = {"m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "m-4.5-4.5h9v9h-9z",
                                     "m0-6l6 10.5h-12z", "m0-6l6 6l-6 6l-6-6z"};

plot_label label_of(const char *format, ...)
{
    plot_label label;
    locale_t before = uselocale(plain_locale());
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    uselocale(before);
    return label;
}

static const char *colour_of(int style)
{
    return style < 0 ? "#b9c0cc" : COLOURS[(size_t)style % COUNT_OF(COLOURS)];
}

static double x_of(const plot *panel, double x)
{
    return panel->left + panel->width * axis_position(&panel->x, x);
}

static double y_of(const plot *panel, double y)
{
    return PANEL_TOP + PANEL_HEIGHT * (1 - axis_position(&panel->y, y));
}

static void draw_text(byte_buffer *svg, double x, double y, const char *attributes,
                      const char *text, size_t most)
{
    if (!text)
        return;
    buffer_printf(svg, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
    markup_text(svg, text, most);
    buffer_text(svg, "</text>\n");
}

static void draw_point(byte_buffer *svg, double x, double y, int style)
{
    size_t shape = style < 0 ? 0 : (size_t)style / COUNT_OF(COLOURS) % COUNT_OF(SHAPES);
    buffer_printf(svg, "<path d='M%.1f %.1f%s' fill='%s'/>\n", x, y, SHAPES[shape],
                  colour_of(style));
}

void plot_open_figure(byte_buffer *svg, const char *title, const char *subtitle)
{
    buffer_printf(svg,
                  "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' role='img' "
                  "font-family='Helvetica, Arial, sans-serif' font-size='18' fill='" INK "'>\n"
                  "<title>",
                  FIGURE_WIDTH, FIGURE_HEIGHT);
    markup_text(svg, title ? title : "", SIZE_MAX);
    buffer_text(svg, "</title>\n<rect width='100%' height='100%' fill='#fff'/>\n");
    draw_text(svg, MARGIN, 56, "font-size='30' font-weight='bold'", title, 68);
    draw_text(svg, MARGIN, 88, "font-size='20' fill='" FAINT_INK "'", subtitle, 120);
}

void plot_close_figure(byte_buffer *svg)
{
    buffer_text(svg, "</svg>\n");
}

static double key_width(const char *name)
{
    return KEY_ROOM +
           LETTER_WIDTH * (double)min_size(markup_length(name ? name : ""), NAME_LETTERS);
}

static void draw_key(byte_buffer *svg, const plot_legend *legend, size_t index, double x, double y)
{
    draw_point(svg, x + 22, y - 6, legend->styles ? legend->styles[index] : (int)index);
    draw_text(svg, x + 34, y, "", legend->names[index], NAME_LETTERS);
}

/* Narrows the panel where the legend has to stand beside it. */
static void draw_legend(plot *panel, const plot_legend *legend, double room_above)
{
    size_t shown = min_size(legend->count, 2 * LEGEND_LINES);
    double total = 0, widest = 0;
    for (size_t i = 0; i < shown; i++) {
        total += key_width(legend->names[i]);
        widest = fmax(widest, key_width(legend->names[i]));
    }
    bool above = total <= room_above;
    if (!above)
        panel->width -= widest * (double)divide_up(shown, LEGEND_LINES);
    double right = panel->left + panel->width;
    for (size_t i = 0; i < shown; i++) {
        size_t column = i / LEGEND_LINES, line = i % LEGEND_LINES;
        if (above)
            draw_key(panel->svg, legend, i, right - total, PANEL_TOP - 22);
        else
            draw_key(panel->svg, legend, i, right + widest * (double)column,
                     PANEL_TOP + 14 + LEGEND_LINE * (double)line);
        total -= key_width(legend->names[i]);
    }
    if (shown < legend->count)
        buffer_printf(panel->svg, "<text x='%.1f' y='%d'>and %zu more</text>\n", right + 34,
                      PANEL_BOTTOM + 26, legend->count - shown);
}

static void draw_ticks(const plot *panel, const axis_scale *scale)
{
    bool upright = scale == &panel->y;
    for (size_t i = 0; i < scale->tick_count; i++) {
        double value = scale->ticks[i];
        double x = upright ? panel->left : x_of(panel, value);
        double y = upright ? y_of(panel, value) : PANEL_BOTTOM;
        buffer_printf(panel->svg,
                      "<path d='M%.1f %.1f%c%.1f' stroke='#e4e7ed'/>"
                      "<text x='%.1f' y='%.1f' text-anchor='%s' fill='" FAINT_INK "'>",
                      x, y, upright ? 'h' : 'v', upright ? panel->width : -PANEL_HEIGHT,
                      upright ? x - 10 : x, y + (upright ? 6 : 26), upright ? "end" : "middle");
        axis_write_tick(scale, value, panel->svg);
        buffer_text(panel->svg, "</text>\n");
    }
}

static void draw_axes(const plot *panel)
{
    byte_buffer *svg = panel->svg;
    draw_ticks(panel, &panel->x);
    draw_ticks(panel, &panel->y);
    buffer_printf(svg, "<path d='M%.1f %dV%dh%.1f' fill='none' stroke='" FAINT_INK "'/>\n",
                  panel->left, PANEL_TOP, PANEL_BOTTOM, panel->width);
    if (panel->y.axis.zero)
        buffer_printf(svg, "<path d='M%.1f %.1fl14-5m0 6l-14 5' stroke='" FAINT_INK "'/>\n",
                      panel->left - 7, y_of(panel, 0) - 20);
    draw_text(svg, panel->left + panel->width / 2, PANEL_BOTTOM + 60,
              "font-size='20' text-anchor='middle'", panel->x.axis.label, 48);
    draw_text(svg, -(PANEL_TOP + PANEL_HEIGHT / 2.0), panel->left - AXIS_ROOM + 16,
              "font-size='20' text-anchor='middle' transform='rotate(-90)'", panel->y.axis.label,
              48);
}

plot plot_open_panel(byte_buffer *svg, const plot_layout *layout)
{
    double start = layout->place == PLOT_RIGHT ? (FIGURE_WIDTH + MARGIN) / 2.0 : MARGIN;
    double end = layout->place == PLOT_LEFT ? (FIGURE_WIDTH - MARGIN) / 2.0 : FIGURE_WIDTH - MARGIN;
    plot panel = {.svg = svg,
                  .x = axis_fit(layout->x),
                  .y = axis_fit(layout->y),
                  .left = start + AXIS_ROOM,
                  .width = end - start - AXIS_ROOM};
    double title_width = layout->title ? 12.0 * (double)markup_length(layout->title) : 0;
    draw_text(svg, panel.left, PANEL_TOP - 22, "font-size='21' font-weight='bold'", layout->title,
              40);
    draw_legend(&panel, &layout->legend, panel.width - title_width);
    draw_axes(&panel);
    return panel;
}

void plot_bars(const plot *panel, const double *values, size_t first, size_t end, int style)
{
    buffer_printf(panel->svg, "<path fill='%s' d='", colour_of(style));
    for (size_t i = first; i < end;) {
        double left = x_of(panel, (double)i + 0.5), right = left, top = PANEL_BOTTOM;
        /* Bars under a pixel wide merge into the tallest of them. */
        for (; i < end && right - left < 1; i++) {
            right = x_of(panel, (double)i + 1.5);
            top = fmin(top, y_of(panel, values[i]));
        }
        double gap = right - left < 4 ? 0 : fmin(0.08 * (right - left), 6);
        buffer_printf(panel->svg, "M%.1f %dV%.1fH%.1fV%dz", left + gap, PANEL_BOTTOM, top,
                      right - gap, PANEL_BOTTOM);
    }
    buffer_text(panel->svg, "'/>\n");
}

void plot_line(const plot *panel, const double *values, size_t first, size_t end, int style)
{
    buffer_printf(panel->svg,
                  "<polyline fill='none' stroke='%s' stroke-width='3' stroke-linejoin='round' "
                  "points='",
                  colour_of(style));
    double last_x = -1, last_y = -1;
    for (size_t i = first; i < end; i++) {
        double x = x_of(panel, (double)i + 1), y = y_of(panel, values[i]);
        if (hypot(x - last_x, y - last_y) < 1 && i + 1 < end)
            continue;
        buffer_printf(panel->svg, "%.1f,%.1f ", x, y);
        last_x = x;
        last_y = y;
    }
    buffer_text(panel->svg, "'/>\n");
    for (size_t i = first; i < end && end - first <= 32; i++)
        draw_point(panel->svg, x_of(panel, (double)i + 1), y_of(panel, values[i]), style);
}

void plot_points(const plot *panel, const double *x, const double *y, size_t stride, size_t count,
                 const size_t *categories)
{
    bool taken[PANEL_BOTTOM / CROWD_GRID + 1][FIGURE_WIDTH / CROWD_GRID] = {0};
    /* A prime step mixes the order, or a sorted table's first category would hide the others. */
    size_t step = count > CROWD && count % 7919 ? 7919 : 1;
    buffer_text(panel->svg, "<g fill-opacity='0.75'>\n");
    for (size_t done = 0, i = 0; done < count; done++, i = (i + step) % count) {
        double across = x_of(panel, x[i * stride]), down = y_of(panel, y[i * stride]);
        bool *cell = &taken[(int)down / CROWD_GRID][(int)across / CROWD_GRID];
        if (count <= CROWD || !*cell)
            draw_point(panel->svg, across, down, categories ? (int)(categories[i] % 40) : 0);
        *cell = true;
    }
    buffer_text(panel->svg, "</g>\n");
}

#define HALO "stroke='#fff' stroke-width='5' stroke-linejoin='round' paint-order='stroke' "

void plot_mark_level(const plot *panel, double y, const char *label)
{
    double down = y_of(panel, y);
    buffer_printf(panel->svg,
                  "<path d='M%.1f %.1fh%.1f' stroke='%s' stroke-width='2' "
                  "stroke-dasharray='7 5'/>\n",
                  panel->left, down, panel->width, colour_of(PLOT_RED));
    draw_text(panel->svg, panel->left + panel->width - 4, down + (down < PANEL_TOP + 30 ? 22 : -9),
              HALO "text-anchor='end' fill='#b52f3c'", label, 40);
}

void plot_mark_point(const plot *panel, double x, double y, const char *label)
{
    double across = x_of(panel, x), down = y_of(panel, y);
    /* The label goes up and right, or near the edge down and left: clear of a falling curve. */
    bool leftward = across > panel->left + panel->width - 260;
    buffer_printf(panel->svg,
                  "<circle cx='%.1f' cy='%.1f' r='7' fill='#fff' stroke='" INK "' "
                  "stroke-width='3'/>\n",
                  across, down);
    draw_text(panel->svg, across + (leftward ? -12 : 12),
              leftward && down < PANEL_BOTTOM - 34 ? down + 28 : fmax(down - 14, PANEL_TOP + 8),
              leftward ? HALO "font-weight='bold' text-anchor='end'" : HALO "font-weight='bold'",
              label, 40);
}
