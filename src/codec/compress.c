#include "base/context.h"
#include "codec/layouts.h"
#include "container/exact_planes.h"
#include "container/stored_metadata.h"
#include "image/errors.h"
#include "image/image.h"
#include "linalg/blas.h"

#include <math.h>

svdimg_compress_options svdimg_default_compress_options(void)
{
    return (svdimg_compress_options){.target = SVDIMG_TARGET_QUALITY, .value = 75};
}

/* What is wrong with the options, or NULL. */
static const char *complaint_about(const svdimg_compress_options *options)
{
    double value = options->value;
    bool needs_whole =
        options->target == SVDIMG_TARGET_RANK || options->target == SVDIMG_TARGET_ENERGY;
    if ((unsigned)options->layout > SVDIMG_LAYOUT_PATCH)
        return "there is no such layout";
    if (needs_whole && options->layout == SVDIMG_LAYOUT_PATCH)
        return "a rank or an energy needs the whole layout";
    switch (options->target) {
    case SVDIMG_TARGET_QUALITY:
        return value >= 0 && value <= 100 ? NULL : "a quality is from 0 to 100";
    case SVDIMG_TARGET_RANK:
        return value >= 1 && value == floor(value) ? NULL : "a rank is a whole number, 1 or more";
    case SVDIMG_TARGET_ERROR:
        return value > 0 && value < 1 ? NULL : "an error is between 0 and 1";
    case SVDIMG_TARGET_ENERGY:
        return value > 0 && value <= 1 ? NULL : "an energy is above 0, and at most 1";
    case SVDIMG_TARGET_PSNR:
        return value > 0 && isfinite(value) ? NULL : "a PSNR is a number above 0";
    case SVDIMG_TARGET_SIZE:
        return value >= 1 && isfinite(value) ? NULL : "a size is 1 byte or more";
    }
    return "there is no such target";
}

static svdimg_status encode(encoding *job, const svdimg_compress_options *options,
                            svdimg_bytes *file)
{
    const svdimg_image *image = job->image;
    TRY(encoding_admit(job, 0));
    TRY(image_distances(job->context, image, NULL, job->energies));
    TRY(metadata_write(job->context, &job->parts[PART_METADATA], &image->metadata));
    if (!image_is_opaque(image))
        TRY(alpha_write(job->context, &job->parts[PART_ALPHA], image));

    bool by_rank = options->target == SVDIMG_TARGET_RANK ||
                   options->target == SVDIMG_TARGET_ERROR ||
                   options->target == SVDIMG_TARGET_ENERGY;
    svdimg_layout layout = options->layout ? options->layout
                           : by_rank       ? SVDIMG_LAYOUT_WHOLE
                                           : SVDIMG_LAYOUT_PATCH;
    job->header = header_for(image, layout);
    TRY((layout == SVDIMG_LAYOUT_PATCH ? encode_patches
         : by_rank                     ? encode_at_rank
                                       : encode_rotated)(job, options));
    job->header.lossless = channel_total(job->decoded_squares) == 0;
    return encoding_assemble(job, file);
}

static svdimg_compress_report report_on(const encoding *job, size_t file_size)
{
    container contents = {.header = job->header};
    for (container_part part = 0; part < PARTS; part++)
        contents.parts[part].left = job->parts[part].size;
    int channels = job->image->channels;
    size_t pixels = job->image->width * job->image->height;
    return (svdimg_compress_report){
        .info = container_info(&contents, file_size),
        .truncation = errors_from_squares(job->truncation_squares, job->energies, channels, pixels),
        .decoded = errors_from_squares(job->decoded_squares, job->energies, channels, pixels),
        .notices = job->notices,
    };
}

svdimg_status svdimg_compress(svdimg_context *context, const svdimg_image *image,
                              const svdimg_compress_options *options, svdimg_bytes *file,
                              svdimg_compress_report *report)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    if (report)
        *report = (svdimg_compress_report){0};
    svdimg_compress_options chosen = options ? *options : svdimg_default_compress_options();
    const char *complaint = complaint_about(&chosen);
    if (complaint)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "%s", complaint);
    TRY(image_check(context, image));
    USE_BLAS(context);
    encoding job = {.context = context, .image = image};
    svdimg_status status = encode(&job, &chosen, file);
    if (status == SVDIMG_OK && report)
        *report = report_on(&job, file->size);
    for (container_part part = 0; part < PARTS; part++)
        buffer_free(&job.parts[part]);
    return status;
}
