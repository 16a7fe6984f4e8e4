/* The spectrum as a table and as a plot. */
#include "analysis/analysis.h"
#include "base/context.h"
#include "report/plot.h"

#include <math.h>

/* Past this many values, the few that matter would crowd the left edge of a linear axis. */
enum { MOST_LINEAR_RANKS = 100 };

svdimg_status svdimg_write_spectrum_csv(svdimg_context *context, const svdimg_analysis *analysis,
                                        svdimg_bytes *file)
{
    CALL(context);
    byte_buffer csv = {0};
    buffer_printf(&csv, "rank,%s,frobenius_error,relative_error,energy,psnr,storage_ratio\n",
                  analysis->channels == 1 ? "sigma" : "sigma_red,sigma_green,sigma_blue");
    for (size_t rank = 1; rank <= analysis->count; rank++) {
        svdimg_rank_figures figures = svdimg_analysis_figures(analysis, rank);
        buffer_printf(&csv, "%zu", rank);
        for (int c = 0; c < analysis->channels; c++)
            buffer_printf(&csv, ",%.12g", analysis->spectra[c].sigma[rank - 1]);
        buffer_printf(&csv, ",%.12g,%.12g,%.12g,", figures.errors.frobenius,
                      figures.errors.relative, figures.energy);
        if (analysis_is_picture(analysis))
            buffer_printf(&csv, "%.12g", figures.errors.psnr);
        buffer_printf(&csv, ",%.12g\n", figures.storage_ratio);
    }
    return buffer_finish(context, &csv, file);
}

typedef struct {
    const svdimg_analysis *analysis;
    double target;
    svdimg_rank_figures kept;
    plot_axis ranks;
    double *values; /* room for one at each rank */
    byte_buffer svg;
} spectrum_figure;

static void open_figure(spectrum_figure *figure, const char *name)
{
    const svdimg_rank_figures *kept = &figure->kept;
    plot_label result = label_of("keeps %.2f%% of the energy", 100 * kept->energy);
    if (kept->errors.relative == 0)
        result = label_of("is exact");
    else if (analysis_is_picture(figure->analysis))
        result = label_of("reaches %.1f dB", kept->errors.psnr);
    plot_label line = label_of("Rank %zu of %zu is the smallest with an error under %.6g%%: it %s "
                               "with %.1f%% of the numbers.",
                               kept->rank, figure->analysis->count, 100 * figure->target,
                               result.text, 100 * kept->storage_ratio);
    plot_open_figure(&figure->svg,
                     name ? label_of("The spectrum of %s", name).text : "The spectrum", line.text);
}

static void plot_singular_values(spectrum_figure *figure)
{
    const svdimg_analysis *analysis = figure->analysis;
    double *values = figure->values, least = 1;
    for (size_t k = 0; k < analysis->count; k++) {
        double squares = 0;
        for (int c = 0; c < analysis->channels; c++)
            squares += analysis->spectra[c].sigma[k] * analysis->spectra[c].sigma[k];
        values[k] = sqrt(squares / analysis->channels);
        least = values[k] > 0 ? values[k] : least;
    }
    plot_layout layout = {
        .place = PLOT_LEFT,
        .title = "Singular values",
        .x = figure->ranks,
        .y = {.label = analysis->channels == 1 ? "Singular value σₖ"
                                               : "σₖ (root mean square of R, G and B)",
              .low = least,
              .high = fmax(values[0], least),
              .log = true,
              .zero = values[analysis->count - 1] == 0},
        .legend = {(const char *[]){"kept", "dropped"}, 2, (int[]){PLOT_BLUE, PLOT_GREY}}};
    layout.x.label = figure->ranks.log ? "Layer k (log scale)" : "Layer k";
    plot panel = plot_open_panel(&figure->svg, &layout);
    plot_bars(&panel, values, 0, figure->kept.rank, PLOT_BLUE);
    plot_bars(&panel, values, figure->kept.rank, analysis->count, PLOT_GREY);
}

static void plot_errors(spectrum_figure *figure)
{
    size_t count = figure->analysis->count;
    for (size_t k = 0; k < count; k++)
        figure->values[k] = svdimg_analysis_figures(figure->analysis, k + 1).errors.relative;
    plot_layout layout = {.place = PLOT_RIGHT,
                          .title = "Relative error",
                          .x = figure->ranks,
                          .y = {.label = "‖A − Aₖ‖ / ‖A‖",
                                .high = 1.05 * fmax(figure->values[0], figure->target),
                                .kind = AXIS_PERCENT}};
    layout.y.high = fmin(layout.y.high, 1);
    layout.x.label = figure->ranks.log ? "Rank k (log scale)" : "Rank k";
    plot panel = plot_open_panel(&figure->svg, &layout);
    size_t rank = figure->kept.rank;
    double error = figure->kept.errors.relative;
    plot_line(&panel, figure->values, 0, count, PLOT_BLUE);
    plot_mark_level(&panel, figure->target, label_of("target %.6g%%", 100 * figure->target).text);
    plot_mark_point(&panel, (double)rank, error,
                    label_of("k = %zu: %.4g%%", rank, 100 * error).text);
}

svdimg_status svdimg_write_spectrum_plot(svdimg_context *context, const svdimg_analysis *analysis,
                                         const char *name, double error, svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    TRY(analysis_check_target(context, error));
    spectrum_figure figure = {
        .analysis = analysis,
        .target = error,
        .kept = svdimg_analysis_figures(analysis, svdimg_analysis_smallest_rank(analysis, error)),
        .ranks = {.low = 1,
                  .high = (double)analysis->count,
                  .kind = AXIS_COUNT,
                  .log = analysis->count > MOST_LINEAR_RANKS},
        .values = allocate_zeroed(analysis->count, sizeof(double))};
    if (!figure.values)
        return FAIL_MEMORY(context);
    open_figure(&figure, name);
    plot_singular_values(&figure);
    plot_errors(&figure);
    plot_close_figure(&figure.svg);
    release(figure.values);
    return buffer_finish(context, &figure.svg, file);
}
