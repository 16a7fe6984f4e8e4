#include "cli/command.h"
#include "cli/engine.h"
#include "cli/files/folder.h"
#include "cli/files/subject.h"
#include "cli/files/tables.h"
#include "cli/print/message.h"
#include "cli/print/progress.h"
#include "cli/print/report.h"
#include "cli/print/text.h"

static const char *const NAMES[] = {
    [SVDIMG_NPY_U] = "U.npy", [SVDIMG_NPY_S] = "s.npy", [SVDIMG_NPY_VT] = "Vt.npy"};
enum { PARTS = sizeof NAMES / sizeof *NAMES };

typedef struct {
    svdimg_context *context;
    const cli_options *options;
    input_file input;
    bool stored; /* taken from a container, not computed */
    int channels;
    svdimg_factors factors[SVDIMG_MAX_CHANNELS];
} export_job;

static bool take_stored_factors(export_job *job)
{
    const input_file *input = &job->input;
    svdimg_info info;
    if (!succeeded(job->context, input->path,
                   svdimg_inspect(job->context, input->data, input->size, &info, NULL)))
        return false;
    if (info.layout == SVDIMG_LAYOUT_STACK)
        return FAILED(input->path, "this holds a stack; svdimg pca bands writes its components");
    if (info.layout != SVDIMG_LAYOUT_WHOLE)
        return FAILED(input->path, "it holds no factors of the whole picture; "
                                   "decompress it, and export the picture");
    if (job->options->given[OPTION_GRAY] && info.channels > 1)
        return FAILED(input->path, "it stores the factors of a colour picture; for --gray, "
                                   "decompress it, and export the picture");
    job->channels = info.channels;
    return succeeded(job->context, input->path,
                     svdimg_stored_factors(job->context, input->data, input->size,
                                           (size_t)job->options->value[OPTION_RANK], job->factors));
}

static bool compute_factors(export_job *job)
{
    subject source;
    bool done =
        subject_analyze(job->context, job->options, &job->input, &source) &&
        succeeded(job->context, source.path,
                  svdimg_analysis_factors(job->context, source.analysis,
                                          (size_t)job->options->value[OPTION_RANK], job->factors));
    job->channels = source.spectrum.channels;
    subject_free(&source);
    return done;
}

static bool write_part(const export_job *job, const output_folder *folder, svdimg_npy_part part)
{
    SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
    return succeeded(job->context, job->input.path,
                     svdimg_write_npy(job->context, job->factors, job->channels, part, &file)) &&
           folder_write(folder, NAMES[part], file.data, file.size);
}

static void report(const export_job *job)
{
    const cli_options *options = job->options;
    const svdimg_factors *shape = job->factors;
    if ((size_t)options->value[OPTION_RANK] > shape->rank)
        print_notice(job->input.path, "it has only %s", count_phrase(shape->rank, "layer").text);
    reporter out = report_begin(stdout);
    json_string(&out, "input", job->input.path);
    json_string(&out, "output", options->output);
    json_integer(&out, "width", shape->columns);
    json_integer(&out, "height", shape->rows);
    json_integer(&out, "channels", (size_t)job->channels);
    json_string(&out, "layout", "whole");
    json_integer(&out, "rank", shape->rank);
    json_bool(&out, "stored", job->stored);
    print_line(out.text, "%s -> %s: %s %s, whole layout", input_name(job->input.path),
               options->output, count_phrase(shape->rank, "layer").text,
               job->stored ? "as stored" : "of the exact SVD");
    fprintf(out.text, "  U.npy   (%d, %zu, %zu)\n  s.npy   (%d, %zu)\n  Vt.npy  (%d, %zu, %zu)\n",
            job->channels, shape->rows, shape->rank, job->channels, shape->rank, job->channels,
            shape->rank, shape->columns);
    report_end(&out);
}

static bool export_factors(export_job *job, const output_folder *folder)
{
    if (!input_read(job->context, job->options, job->options->operands[0],
                    INPUT_PICTURE | INPUT_CONTAINER | INPUT_TABLE, &job->input))
        return false;
    progress_begin(job->options, "exporting", 1);
    job->stored = svdimg_is_container(job->input.data, job->input.size);
    bool done = job->stored ? take_stored_factors(job) : compute_factors(job);
    for (int part = 0; done && part < PARTS; part++)
        done = write_part(job, folder, (svdimg_npy_part)part);
    done = done && folder_finish(folder, NULL, NULL);
    progress_end();
    if (done)
        report(job);
    return done;
}

static int run(const cli_options *options)
{
    output_folder folder;
    int status = folder_open(options, options->operands, 1, &folder);
    if (status != EXIT_DONE)
        return status;
    for (int part = 0; part < PARTS; part++)
        if (!folder_check(&folder, NAMES[part]))
            return EXIT_FAILED;
    export_job job = {.context = engine_start(options, true), .options = options};
    bool done = job.context && export_factors(&job, &folder);
    for (int c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        svdimg_factors_free(&job.factors[c]);
    input_free(&job.input);
    svdimg_context_free(job.context);
    return done ? EXIT_DONE : EXIT_FAILED;
}

const cli_command export_command = {
    .name = "export",
    .summary = "write the factors as NumPy arrays",
    .operands = "IMAGE|TABLE|FILE -o DIR",
    .least = 1,
    .most = 1,
    .description =
        "Writes U.npy, s.npy and Vt.npy, channel first, so that (U * s[:, None]) @ Vt\n"
        "is the picture on a scale of 0 to 1. From a picture or a table they are its\n"
        "exact SVD; from a .svdz file of the whole layout, the factors that it stores.\n",
    .examples = "  svdimg export photo.jpg --rank 50 -o factors\n"
                "  svdimg export photo.svdz -o factors\n",
    .options =
        (const option_use[]){
            {OPTION_RANK, "only the first K layers (default: all)"},
            {OPTION_GRAY, NULL},
            {OPTION_LABEL, "a column to leave out, by name or number; repeatable"},
            TABLE_OPTIONS,
            {OPTION_OUTPUT, "the folder for the three files"},
            {OPTION_NONE, NULL},
        },
    .run = run,
};
