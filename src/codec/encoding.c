#include "codec/encoding.h"

#include "base/context.h"
#include "base/memory.h"
#include "container/exact_planes.h"
#include "image/errors.h"
#include "image/image.h"

#include <math.h>

static const double WORKING_BYTES_PER_SAMPLE = 2;

svdimg_status encoding_admit(const encoding *job, double bytes)
{
    double each = job->image->depth / 8.0 + WORKING_BYTES_PER_SAMPLE;
    return context_admit(job->context, sample_count(job) * each + bytes);
}

static double squared_peak(const encoding *job)
{
    return pow(sample_peak(job->image->depth), 2);
}

void encoding_set_truncation(encoding *job, const double *plane_squares)
{
    const colour_axes *colour = &job->header.colour;
    for (int c = 0; c < job->image->channels; c++) {
        double squares = colour->rotated ? 0 : plane_squares[c];
        for (int p = 0; colour->rotated && p < job->image->channels; p++)
            squares += plane_squares[p] * pow((double)colour->axes[p][c] / AXIS_UNIT, 2);
        job->truncation_squares[c] = squares / squared_peak(job);
    }
}

svdimg_status encoding_measure(encoding *job, const layout_coder *coder, double *unrounded)
{
    row_sink sink = {.header = &job->header, .source = job->image};
    if (unrounded && !(sink.unrounded = allocate(job->image->height, sizeof(double))))
        return FAIL_MEMORY(job->context);
    svdimg_status status = coder->render(coder->self, &sink);
    for (int c = 0; c < job->image->channels; c++)
        job->decoded_squares[c] = (double)sink.squares[c] / squared_peak(job);
    if (unrounded && status == SVDIMG_OK) {
        *unrounded = 0;
        for (size_t y = 0; y < job->image->height; y++)
            *unrounded += sink.unrounded[y];
    }
    release(sink.unrounded);
    return status;
}

svdimg_status encoding_make_lossless(encoding *job, const layout_coder *coder)
{

    const svdimg_image *image = job->image;
    svdimg_image decoded;
    TRY(svdimg_image_create(job->context, image->width, image->height, image->channels,
                            image->depth, false, &decoded));
    svdimg_status status =
        coder->render(coder->self, &(row_sink){.header = &job->header, .picture = &decoded});
    if (status == SVDIMG_OK)
        status = image_distances(job->context, image, &decoded, job->decoded_squares);
    if (status == SVDIMG_OK && channel_total(job->decoded_squares) > 0)
        status = residual_write(job->context, &job->parts[PART_RESIDUAL], image, &decoded);
    svdimg_image_free(&decoded);
    memset(job->decoded_squares, 0, sizeof job->decoded_squares);
    return status;
}

svdimg_status encoding_write_factors(encoding *job, const layout_coder *coder)
{
    job->parts[PART_FACTORS].size = 0;
    return coder->write(coder->self, &job->parts[PART_FACTORS]);
}

svdimg_status encoding_assemble(encoding *job, svdimg_bytes *file)
{
    container contents = {.header = job->header};
    for (container_part part = 0; part < PARTS; part++) {
        if (job->parts[part].failed)
            return FAIL_MEMORY(job->context);
        contents.parts[part] = reader_of(job->parts[part].data, job->parts[part].size);
    }
    return container_write(job->context, &contents, file);
}
