#include "cli/command.h"
#include "cli/engine.h"
#include "cli/files/folder.h"
#include "cli/files/paths.h"
#include "cli/files/tables.h"
#include "cli/print/message.h"
#include "cli/print/progress.h"
#include "cli/print/spectrum_report.h"
#include "cli/print/text.h"

#include <string.h>

static const double DEFAULT_TARGET = 0.1;
static const size_t LADDER[] = {1, 2, 5, 10, 20, 50};
static const char CSV_NAME[] = "spectrum.csv", PLOT_NAME[] = "spectrum.svg",
                  LAB_NAME[] = "index.html", SHEET_NAME[] = "ranks.png",
                  ANIMATION_NAME[] = "layers.gif";

typedef struct {
    svdimg_context *context;
    output_folder folder;
    spectrum_report report;
    svdimg_factors factors[SVDIMG_MAX_CHANNELS];
} analyze_job;

static void add_rank(spectrum_report *report, size_t rank)
{
    size_t *ranks = report->ranks, place = 0;
    while (place < report->rank_count && ranks[place] < rank)
        place++;
    if (place < report->rank_count && ranks[place] == rank)
        return;
    memmove(ranks + place + 1, ranks + place, (report->rank_count++ - place) * sizeof *ranks);
    ranks[place] = rank;
}

/* It ends early at the rank that is exact, as all past that look alike. */
static void add_ladder(spectrum_report *report)
{
    const svdimg_spectrum *spectrum = &report->source.spectrum;
    size_t exact = 1;
    for (int c = 0; c < spectrum->channels; c++)
        exact = spectrum->matrix_rank[c] > exact ? spectrum->matrix_rank[c] : exact;
    for (size_t i = 0; i < sizeof LADDER / sizeof *LADDER; i++)
        add_rank(report, LADDER[i] < exact ? LADDER[i] : exact);
    add_rank(report, report->smallest.rank);
}

static void choose_ranks(const cli_options *options, spectrum_report *report)
{
    const svdimg_analysis *analysis = report->source.analysis;
    report->target = options->given[OPTION_ERROR] ? options->value[OPTION_ERROR] : DEFAULT_TARGET;
    report->smallest =
        svdimg_analysis_figures(analysis, svdimg_analysis_smallest_rank(analysis, report->target));
    size_t most = report->source.spectrum.count;
    bool lowered = false;
    for (size_t i = 0; i < options->rank_count; i++) {
        lowered = lowered || options->ranks[i] > most;
        add_rank(report, options->ranks[i] > most ? most : options->ranks[i]);
    }
    if (lowered)
        print_notices(report->source.path, SVDIMG_NOTICE_RANK_LOWERED);
    if (!options->rank_count)
        add_ladder(report);
}

static bool is_leftover(const void *argument, const char *name)
{
    const spectrum_report *report = argument;
    size_t rank = number_in_name("rank", name) + number_in_name("layer", name);
    for (size_t i = 0; i < report->rank_count; i++)
        if (report->ranks[i] == rank)
            return false;
    return rank > 0;
}

/* These two take the status of the call that made the output, and free it. */
static bool save_picture(const analyze_job *job, const char *name, svdimg_status status,
                         svdimg_image *picture)
{
    bool done = succeeded(job->context, job->report.source.path, status) &&
                folder_write_png(&job->folder, job->context, name, picture);
    svdimg_image_free(picture);
    return done;
}

static bool save_file(const analyze_job *job, const char *name, svdimg_status status,
                      svdimg_bytes *file)
{
    bool done = succeeded(job->context, job->report.source.path, status) &&
                folder_write(&job->folder, name, file->data, file->size);
    svdimg_bytes_free(file);
    return done;
}

static bool write_pictures(analyze_job *job, size_t rank, double *peak)
{
    const svdimg_analysis *analysis = job->report.source.analysis;
    svdimg_image picture;
    return save_picture(job, numbered_name("rank", rank).text,
                        svdimg_draw_rank(job->context, analysis, job->factors, rank, &picture),
                        &picture) &&
           save_picture(
               job, numbered_name("layer", rank).text,
               svdimg_draw_layer(job->context, analysis, job->factors, rank, &picture, peak),
               &picture);
}

static bool write_slides(const analyze_job *job)
{
    const spectrum_report *report = &job->report;
    svdimg_image sheet;
    svdimg_bytes file;
    return save_picture(job, SHEET_NAME,
                        svdimg_draw_rank_sheet(job->context, report->source.analysis, job->factors,
                                               report->ranks, report->rank_count, &sheet),
                        &sheet) &&
           save_file(job, ANIMATION_NAME,
                     svdimg_write_rank_animation(job->context, report->source.analysis,
                                                 job->factors, report->ranks, report->rank_count,
                                                 &file),
                     &file);
}

static bool write_documents(const analyze_job *job)
{
    svdimg_context *context = job->context;
    const svdimg_analysis *analysis = job->report.source.analysis;
    /* These get passed around, so they carry the file's name without its folders. */
    const char *name = path_name(input_name(job->report.source.path));
    double target = job->report.target;
    svdimg_bytes file;
    return save_file(job, CSV_NAME, svdimg_write_spectrum_csv(context, analysis, &file), &file) &&
           save_file(job, PLOT_NAME,
                     svdimg_write_spectrum_plot(context, analysis, name, target, &file), &file) &&
           save_file(job, LAB_NAME,
                     svdimg_write_lab(context, analysis, job->factors, name, target, &file), &file);
}

static bool write_folder(analyze_job *job)
{
    spectrum_report *report = &job->report;
    for (size_t i = 0; i < report->rank_count; i++)
        if (!folder_check(&job->folder, numbered_name("rank", report->ranks[i]).text) ||
            !folder_check(&job->folder, numbered_name("layer", report->ranks[i]).text))
            return false;
    const svdimg_analysis *analysis = report->source.analysis;
    size_t drawn = report->ranks[report->rank_count - 1], stored = svdimg_lab_rank(analysis);
    bool done = succeeded(job->context, report->source.path,
                          svdimg_analysis_factors(job->context, analysis,
                                                  drawn > stored ? drawn : stored, job->factors));
    for (size_t i = 0; done && i < report->rank_count; i++)
        done = write_pictures(job, report->ranks[i], &report->peaks[i]);
    return done && write_slides(job) && write_documents(job) &&
           folder_finish(&job->folder, is_leftover, report);
}

static bool analyze(const cli_options *options, analyze_job *job)
{
    input_file input;
    if (!input_read(job->context, options, options->operands[0],
                    INPUT_PICTURE | INPUT_CONTAINER | INPUT_TABLE, &input))
        return false;
    progress_begin(options, "analysing", 1);
    if (!subject_analyze(job->context, options, &input, &job->report.source))
        return false;
    choose_ranks(options, &job->report);
    if (options->output && !write_folder(job))
        return false;
    progress_end();
    if (options->given[OPTION_JSON])
        spectrum_report_json(&job->report);
    else if (!options->given[OPTION_QUIET])
        spectrum_report_text(&job->report);
    return true;
}

static int run(const cli_options *options)
{
    analyze_job job = {.report.folder = options->output};
    if (options->output) {
        int status = folder_open(options, options->operands, 1, &job.folder);
        if (status != EXIT_DONE)
            return status;
        if (!folder_check(&job.folder, LAB_NAME) || !folder_check(&job.folder, CSV_NAME) ||
            !folder_check(&job.folder, PLOT_NAME) || !folder_check(&job.folder, SHEET_NAME) ||
            !folder_check(&job.folder, ANIMATION_NAME))
            return EXIT_FAILED;
    }
    job.context = engine_start(options, true);
    bool done = job.context && analyze(options, &job);
    for (int c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        svdimg_factors_free(&job.factors[c]);
    subject_free(&job.report.source);
    svdimg_context_free(job.context);
    return done ? EXIT_DONE : EXIT_FAILED;
}

const cli_command analyze_command = {
    .name = "analyze",
    .summary = "show the spectrum, the error at each rank, and the layers",
    .operands = "IMAGE|TABLE",
    .least = 1,
    .most = 1,
    .description =
        "Finds every singular value of a picture, or of a table of numbers taken as one\n"
        "matrix, and reports the exact error at each rank. With -o it also writes\n"
        "rank-K.png and layer-K.png for each rank, ranks.png and layers.gif for slides,\n"
        "spectrum.csv, spectrum.svg, and index.html: a page with a rank slider, which\n"
        "works offline.\n",
    .examples = "  svdimg analyze photo.jpg -o lab\n"
                "  svdimg analyze photo.jpg --rank 1,5,20 --error 5% --gray\n"
                "  svdimg analyze photo.jpg --rank 1-30 --fit 800 -o slides\n"
                "  svdimg analyze matrix.csv --json\n",
    .options =
        (const option_use[]){
            {OPTION_RANK_LIST, "ranks such as 1-5,20 (default: a ladder to 50)"},
            {OPTION_ERROR, "find the smallest rank under this error (default 10%)"},
            {OPTION_FIT, "first shrink to at most this on the longer side"},
            {OPTION_GRAY, NULL},
            {OPTION_LABEL, "a column to leave out, by name or number; repeatable"},
            TABLE_OPTIONS,
            {OPTION_OUTPUT, "a folder for the pictures, the spectrum and the page"},
            {OPTION_NONE, NULL},
        },
    .run = run,
};
