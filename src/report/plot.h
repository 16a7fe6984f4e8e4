/* SVG figures in the shape of a slide, of one or two panels side by side:
 *
 *     plot_open_figure(&svg, "Title", "A smaller line");
 *     plot panel = plot_open_panel(&svg, &(plot_layout){.x = ..., .y = ...});
 *     plot_bars(&panel, values, 0, count, PLOT_BLUE);
 *     plot_close_figure(&svg);
 *     return buffer_finish(context, &svg, bytes);
 *
 * Every text is escaped, and may be NULL. Nothing here allocates but the buffer. */
#ifndef SVDIMG_REPORT_PLOT_H
#define SVDIMG_REPORT_PLOT_H

#include "report/axis.h"

/* A style is one of these, or the number of a category: 0, 1, 2 and so on. Ten colours and four
 * shapes of point tell forty categories apart. */
enum { PLOT_GREY = -1, PLOT_BLUE, PLOT_ORANGE, PLOT_GREEN, PLOT_RED };

typedef struct {
    const char *const *names;
    size_t count;
    const int *styles; /* one for each name; NULL stands for 0, 1, 2 and so on */
} plot_legend;

typedef struct {
    enum { PLOT_WHOLE, PLOT_LEFT, PLOT_RIGHT } place;
    const char *title;
    plot_axis x, y;
    plot_legend legend; /* above the panel where it fits one line, else beside it */
} plot_layout;

typedef struct {
    byte_buffer *svg;
    axis_scale x, y;
    double left, width;
} plot;

/* A text returned by value, with a decimal point in any locale. What is too long is cut. */
typedef struct {
    char text[400];
} plot_label;
__attribute__((format(printf, 1, 2))) plot_label label_of(const char *format, ...);

void plot_open_figure(byte_buffer *svg, const char *title, const char *subtitle);
void plot_close_figure(byte_buffer *svg);

/* Draws the axes, the grid and the legend. */
plot plot_open_panel(byte_buffer *svg, const plot_layout *layout);

/* values[i] stands at x = i + 1, for i from `first` up to `end`. */
void plot_bars(const plot *panel, const double *values, size_t first, size_t end, int style);
void plot_line(const plot *panel, const double *values, size_t first, size_t end, int style);

/* Point i is (x[i * stride], y[i * stride]), in the style categories[i], or 0 where that is NULL.
 * Of many thousands, those that would hide behind another are left out. */
void plot_points(const plot *panel, const double *x, const double *y, size_t stride, size_t count,
                 const size_t *categories);

/* A dashed line across the panel at that height, and a ring round that point, each with a label. */
void plot_mark_level(const plot *panel, double y, const char *label);
void plot_mark_point(const plot *panel, double x, double y, const char *label);

#endif
