#include "cli/batch/picture_output.h"

#include "cli/files/frames.h"
#include "cli/files/output.h"
#include "cli/files/paths.h"
#include "cli/print/contents.h"
#include "cli/print/message.h"
#include "cli/values.h"

#include <math.h>
#include <strings.h>

enum { DEFAULT_JPEG_QUALITY = 90 };

static bool is_stream(const char *path)
{
    struct stat status;
    return output_is_standard(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static int choose_format(const cli_options *options, picture_output *output)
{
    bool given = output->is_chosen = options->given[OPTION_FORMAT];
    output->format = given ? (svdimg_format)options->value[OPTION_FORMAT] : SVDIMG_PNG;
    const char *path = options->output;
    if (!path || plan_has_output_folder(options))
        return EXIT_DONE;
    if (path_format(path, &output->format)) {
        output->is_chosen = true;
        return !given || output->format == (svdimg_format)options->value[OPTION_FORMAT]
                   ? EXIT_DONE
                   : usage_error("--format contradicts the ending of %s; drop one", path);
    }
    return given || is_stream(path)
               ? EXIT_DONE
               : usage_error(
                     "%s: end the name with .png, .jpg, .pnm, .bmp, .tif or .npy, or with / for "
                     "a folder, or give --format",
                     path);
}

static phrase ending_for(const picture_output *output, svdimg_format format)
{
    return phrase_of(".%s.%s", output->mark, value_name(&format_type, (int)format));
}

int picture_output_choose(const cli_options *options, const char *mark, picture_output *output)
{
    int status = choose_format(options, output);
    if (status != EXIT_DONE)
        return status;
    output->mark = mark;
    output->ending = ending_for(output, output->format);
    bool given = options->given[OPTION_QUALITY];
    output->quality = given ? (int)lround(options->value[OPTION_QUALITY]) : DEFAULT_JPEG_QUALITY;
    if (given && output->format != SVDIMG_JPEG)
        return usage_error("--quality is for JPEG output; add --format jpg, or drop it");
    return output->quality >= 1 ? EXIT_DONE : usage_error("JPEG's --quality runs from 1 to 100");
}

svdimg_format picture_output_name(const picture_output *output, file_job *job, svdimg_format source)
{
    svdimg_format format = output->is_chosen ? output->format : source;
    job_set_ending(job, ending_for(output, format).text);
    return format;
}

static bool holds_exif(svdimg_format format)
{
    return format == SVDIMG_PNG || format == SVDIMG_JPEG || format == SVDIMG_TIFF;
}

/* Frees the file. */
static bool deliver(file_job *job, svdimg_status status, svdimg_bytes *file,
                    const unsigned *notices)
{
    bool done = succeeded(job->context, job->task->input, status) && job_write(job, file);
    if (done)
        print_notices(job->task->input, *notices);
    svdimg_bytes_free(file);
    return done;
}

bool picture_output_write(const picture_output *output, file_job *job, svdimg_format format,
                          svdimg_image *image)
{
    const char *path = job->task->output;
    if (job->options->given[OPTION_STRIP])
        svdimg_metadata_strip(&image->metadata);
    if (image->channels == 3 && strcasecmp(path_ending(path), ".pgm") == 0) {
        svdimg_image_to_gray(image);
        print_notice(job->task->input, "colour became grey, as PGM holds no other; PPM keeps it");
    }
    job->located = holds_exif(format) && svdimg_metadata_has_location(&image->metadata);
    svdimg_bytes file;
    unsigned notices = 0;
    return deliver(
        job, svdimg_write_image(job->context, image, format, output->quality, &file, &notices),
        &file, &notices);
}

bool carries_location(const svdimg_stack *stack, svdimg_format format)
{
    return holds_exif(format) && stack_has_location(stack);
}

bool stack_output_write(const picture_output *output, file_job *job, svdimg_format format,
                        svdimg_stack *stack)
{
    if (job->options->given[OPTION_STRIP])
        stack_strip(stack);
    job->located = carries_location(stack, format);
    svdimg_bytes file;
    unsigned notices = 0;
    return deliver(
        job, svdimg_write_stack(job->context, stack, format, output->quality, &file, &notices),
        &file, &notices);
}

void picture_output_end_report(const file_job *job, reporter *out)
{
    json_bool(out, "location", job->located);
    job_end_report(job, out);
    if (job->located)
        fputs("  It carries the location where it was taken; --strip leaves that out.\n",
              out->text);
}
