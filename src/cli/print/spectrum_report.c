#include "cli/print/spectrum_report.h"

#include "cli/print/message.h"
#include "cli/print/report.h"
#include "cli/print/text.h"

#include <math.h>
#include <unistd.h>

enum { CHART_COLUMNS = 64, CHART_LINES = 6, EIGHTHS = 8, LEADING_VALUES = 6 };

/* The root mean square over the channels. */
static double pooled_sigma(const svdimg_spectrum *spectrum, size_t rank)
{
    double length = 0;
    for (int c = 0; c < spectrum->channels; c++)
        length = hypot(length, spectrum->sigma[c][rank - 1]);
    return length / sqrt(spectrum->channels);
}

/* One column for each rank where they fit, and otherwise a log scale. */
static size_t rank_at_column(size_t count, int column)
{
    if (count <= CHART_COLUMNS)
        return (size_t)column + 1;
    return (size_t)lround(pow((double)count, column / (CHART_COLUMNS - 1.0)));
}

/* On a log scale. Only a value of 0 has no height. */
static int eighths_of(double sigma, double least, double most)
{
    if (sigma == 0)
        return 0;
    double share = most > 1.001 * least ? log(sigma / least) / log(most / least) : 1;
    return 1 + (int)lround(share * (CHART_LINES * EIGHTHS - 1));
}

static void print_chart(const svdimg_spectrum *spectrum, size_t kept)
{
    static const char *const BLOCKS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int columns = spectrum->count < CHART_COLUMNS ? (int)spectrum->count : CHART_COLUMNS;
    double values[CHART_COLUMNS], most = pooled_sigma(spectrum, 1), least = most;
    for (int x = 0; x < columns; x++) {
        values[x] = pooled_sigma(spectrum, rank_at_column(spectrum->count, x));
        least = values[x] > 0 ? values[x] : least;
    }
    for (int line = CHART_LINES - 1; line >= 0; line--) {
        if (line == CHART_LINES - 1 || (line == 0 && most > 1.001 * least))
            printf("%10.3g ┤", line ? most : least);
        else
            fputs(line == CHART_LINES / 2 ? "   σ (log) │" : "           │", stdout);
        for (int x = 0; x < columns; x++) {
            int filled = eighths_of(values[x], least, most) - line * EIGHTHS;
            fputs(BLOCKS[filled < 0 ? 0 : filled > EIGHTHS ? EIGHTHS : filled], stdout);
        }
        putchar('\n');
    }
    printf("%10s └", "");
    for (int x = 0; x < columns; x++)
        fputs(rank_at_column(spectrum->count, x) <= kept ? "━" : "╌", stdout);
    printf("\n%10s  k = 1 to %zu%s: ━ kept at rank %zu, ╌ dropped\n\n", "", spectrum->count,
           spectrum->count > CHART_COLUMNS ? " (log)" : "", kept);
}

static void print_leading_values(const svdimg_spectrum *spectrum)
{
    static const char *const NAMES[] = {"Red", "Green", "Blue"};
    for (int c = 0; c < spectrum->channels && c < SVDIMG_MAX_CHANNELS; c++) {
        printf("%-5s  rank %zu, singular values", spectrum->channels > 1 ? NAMES[c] : "Matrix",
               spectrum->matrix_rank[c]);
        for (size_t k = 0; k < spectrum->count && k < LEADING_VALUES; k++)
            printf(" %.5g", spectrum->sigma[c][k]);
        puts(spectrum->count > LEADING_VALUES ? " ..." : "");
    }
}

static void print_table(const spectrum_report *report)
{
    bool has_psnr = !report->source.table.rows;
    printf("\n%6s %16s %15s %8s%s %8s%s\n", "Rank", "Frobenius error", "Relative error", "Energy",
           has_psnr ? "       PSNR" : "", "Storage", report->folder ? "  Layer peak" : "");
    for (size_t i = 0; i < report->rank_count; i++) {
        svdimg_rank_figures at = svdimg_analysis_figures(report->source.analysis, report->ranks[i]);
        double error = at.errors.frobenius;
        printf(error == 0 || (error >= 0.01 && error < 1e9) ? "%6zu %16.4f" : "%6zu %16.4e",
               at.rank, error);
        printf(" %15s %8.4f", percent_phrase(at.errors.relative).text, at.energy);
        if (has_psnr)
            printf(" %10s", psnr_phrase(at.errors.psnr).text);
        printf(" %7.1f%%", 100 * at.storage_ratio);
        if (report->folder)
            printf(" %11.4g", report->peaks[i]);
        putchar('\n');
    }
}

void spectrum_report_text(const spectrum_report *report)
{
    const subject *source = &report->source;
    const svdimg_spectrum *spectrum = &source->spectrum;
    if (source->table.rows)
        print_line(stdout, "%s: a table of %s and %s%s", input_name(source->path),
                   count_phrase(spectrum->rows, "row").text,
                   count_phrase(spectrum->columns, "column").text,
                   source->table.has_header ? ", under a header" : "");
    else
        print_line(stdout, "%s: %zu x %zu pixels, %s, whole layout", input_name(source->path),
                   spectrum->columns, spectrum->rows, spectrum->channels > 1 ? "colour" : "grey");
    putchar('\n');
    if (isatty(STDOUT_FILENO))
        print_chart(spectrum, report->smallest.rank);
    print_leading_values(spectrum);
    print_table(report);
    printf("\nThe smallest rank under %.6g%% is %zu: error %s", 100 * report->target,
           report->smallest.rank, percent_phrase(report->smallest.errors.relative).text);
    if (!source->table.rows)
        printf(", PSNR %s", psnr_phrase(report->smallest.errors.psnr).text);
    puts(".");
    if (report->folder)
        print_line(stdout, "Wrote the pictures and the spectrum into %s. Open its index.html.",
                   report->folder);
}

static void json_row(reporter *json, const spectrum_report *report, size_t index)
{
    svdimg_rank_figures at = svdimg_analysis_figures(report->source.analysis, report->ranks[index]);
    size_t channels = (size_t)report->source.spectrum.channels;
    json_open(json, NULL, '{');
    json_integer(json, "rank", at.rank);
    json_number(json, "frobenius_error", at.errors.frobenius);
    json_number(json, "relative_error", at.errors.relative);
    json_numbers(json, "channel_errors", at.errors.channels, channels);
    json_number(json, "energy", at.energy);
    json_number(json, "psnr", at.errors.psnr);
    json_number(json, "storage_ratio", at.storage_ratio);
    json_numbers(json, "condition", at.condition, channels);
    if (report->folder)
        json_number(json, "layer_peak", report->peaks[index]);
    json_close(json, '}');
}

void spectrum_report_json(const spectrum_report *report)
{
    const svdimg_spectrum *spectrum = &report->source.spectrum;
    reporter json = report_begin(stdout);
    json_string(&json, "input", report->source.path);
    if (report->folder)
        json_string(&json, "output", report->folder);
    json_integer(&json, "width", spectrum->columns);
    json_integer(&json, "height", spectrum->rows);
    json_integer(&json, "channels", (size_t)spectrum->channels);
    json_string(&json, "layout", "whole");
    json_open(&json, "singular_values", '[');
    for (int c = 0; c < spectrum->channels; c++)
        json_numbers(&json, NULL, spectrum->sigma[c], spectrum->count);
    json_close(&json, ']');
    json_integers(&json, "matrix_rank", spectrum->matrix_rank, (size_t)spectrum->channels);
    json_open(&json, "table", '[');
    for (size_t i = 0; i < report->rank_count; i++)
        json_row(&json, report, i);
    json_close(&json, ']');
    json_open(&json, "smallest_rank", '{');
    json_number(&json, "error", report->target);
    json_integer(&json, "rank", report->smallest.rank);
    json_number(&json, "relative_error", report->smallest.errors.relative);
    json_number(&json, "psnr", report->smallest.errors.psnr);
    json_close(&json, '}');
    report_end(&json);
}
