/* The scree plot and the scatter of the first two scores. */

#include "base/context.h"
#include "base/sizes.h"
#include "pca/names.h"
#include "report/plot.h"

#include <math.h>
#include <string.h>

static void open_figure(byte_buffer *svg, const svdimg_model *model, const char *title)
{
    plot_label subtitle =
        label_of("Principal components of %zu observations of %zu feature%s", model->observations,
                 model->features, model->features == 1 ? "" : "s");
    plot_open_figure(svg, title, subtitle.text);
}

static void draw_scree(byte_buffer *svg, const svdimg_pca *pca, const double *cumulative)
{
    size_t kept = pca->model.components;
    plot_axis across = {"Component", 1, (double)pca->count, AXIS_COUNT, false, false};
    plot_legend legend = {(const char *const[]){"kept", "dropped"}, kept < pca->count ? 2 : 0,
                          (const int[]){PLOT_BLUE, PLOT_GREY}};
    plot_axis share = {"Share of the variance", 0, pca->explained[0], AXIS_PERCENT, false, false};
    plot each = plot_open_panel(svg, &(plot_layout){PLOT_LEFT, "Each", across, share, legend});
    plot_bars(&each, pca->explained, 0, kept, PLOT_BLUE);
    plot_bars(&each, pca->explained, kept, pca->count, PLOT_GREY);

    share.high = 1;
    across.label = "Components kept";
    plot all = plot_open_panel(svg, &(plot_layout){PLOT_RIGHT, "Together", across, share, {0}});
    plot_line(&all, cumulative, 0, pca->count, PLOT_BLUE);
    double reached = cumulative[kept - 1];
    plot_mark_point(&all, (double)kept, reached,
                    label_of("%zu kept: %.1f%%", kept, 100 * reached).text);
}

svdimg_status svdimg_write_scree_plot(svdimg_context *context, const svdimg_pca *pca,
                                      const char *title, svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    if (pca->count == 0)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the fit is empty");
    SCOPED_BLOCK double *cumulative = allocate(pca->count, sizeof *cumulative);
    if (!cumulative)
        return FAIL_MEMORY(context);
    for (size_t k = 0; k < pca->count; k++)
        cumulative[k] = pca->explained[k] + (k ? cumulative[k - 1] : 0);
    byte_buffer svg = {0};
    open_figure(&svg, &pca->model, title);
    draw_scree(&svg, pca, cumulative);
    plot_close_figure(&svg);

    return buffer_finish(context, &svg, file);
}

/* A row's category is its label, and a picture's is the folder that holds it. */
static size_t category_for(category_list *list, svdimg_pca_kind kind, const char *name)
{
    if (kind == SVDIMG_PCA_TABLE)
        return category_of(list, name, strlen(name));
    const char *slash = strrchr(name, '/'), *end = slash ? slash : name, *start = end;
    while (start > name && start[-1] != '/')
        start--;
    return category_of(list, start, (size_t)(end - start));
}

/* Leaves the list empty unless colours would tell something. */
static void sort_into_categories(const svdimg_model *model, category_list *list, size_t *categories)
{
    bool full = false;
    for (size_t i = 0; model->names && i < model->observations && !full; i++) {
        categories[i] = category_for(list, model->kind, model->names[i]);
        full = categories[i] == MOST_CATEGORIES;
    }
    list->count = full || list->count == 1 ? 0 : list->count;
}

static plot_axis axis_of(const double *points, size_t count, const char *label)
{
    plot_axis axis = {label, points[0], points[0], AXIS_NUMBER, false, false};
    for (size_t i = 0; i < count; i++) {
        axis.low = fmin(axis.low, points[2 * i]);
        axis.high = fmax(axis.high, points[2 * i]);
    }
    return axis;
}

/* With one component, the points are spread upward in their order. */
static void draw_scatter(byte_buffer *svg, const svdimg_pca *pca, double *points,
                         size_t *categories)
{
    const svdimg_model *model = &pca->model;
    size_t count = model->observations;
    bool flat = model->components == 1;
    for (size_t i = 0; i < count; i++) {
        const double *scores = model->scores + i * model->components;
        points[2 * i] = scores[0];
        points[2 * i + 1] = flat ? (double)(i + 1) : pca->singular_values[1] > 0 ? scores[1] : 0;
    }
    plot_label labels[2] = {{""}, {"Observation"}}, texts[MOST_CATEGORIES];
    for (size_t k = 0; k < min_size(2, model->components); k++)
        labels[k] =
            label_of("Component %zu (%.1f%% of the variance)", k + 1, 100 * pca->explained[k]);
    category_list list = {0};
    sort_into_categories(model, &list, categories);
    const char *names[MOST_CATEGORIES];
    for (size_t i = 0; i < list.count; i++) {
        texts[i] = label_of("%.*s", (int)list.sizes[i], list.labels[i]);
        names[i] = list.sizes[i] ? texts[i].text : "(none)";
    }
    plot_layout layout = {.x = axis_of(points, count, labels[0].text),
                          .y = axis_of(points + 1, count, labels[1].text),
                          .legend = {names, list.count, NULL}};
    plot panel = plot_open_panel(svg, &layout);
    plot_points(&panel, points, points + 1, 2, count, list.count ? categories : NULL);
}

svdimg_status svdimg_write_scatter_plot(svdimg_context *context, const svdimg_pca *pca,
                                        const char *title, svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    if (!pca->model.scores)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the fit has no scores to plot");
    SCOPED_BLOCK double *points = allocate_zeroed(pca->model.observations, 2 * sizeof *points);
    SCOPED_BLOCK size_t *categories = allocate(pca->model.observations, sizeof *categories);
    byte_buffer svg = {.failed = !points || !categories};
    open_figure(&svg, &pca->model, title);
    if (points && categories)
        draw_scatter(&svg, pca, points, categories);
    plot_close_figure(&svg);

    return buffer_finish(context, &svg, file);
}
