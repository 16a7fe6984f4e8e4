/* A container's pixels, and its description. */
#include "base/context.h"
#include "container/exact_planes.h"
#include "container/stored_metadata.h"
#include "patch/decoder.h"
#include "whole/decoder.h"
#include "whole/first_layers.h"

svdimg_status svdimg_inspect(svdimg_context *context, const void *data, size_t size,
                             svdimg_info *info, svdimg_metadata *metadata)
{
    CALL(context);
    *info = (svdimg_info){0};
    if (metadata)
        *metadata = (svdimg_metadata){0};
    container contents;
    TRY(container_read(context, data, size, &contents));
    svdimg_status status =
        metadata ? metadata_read(context, contents.parts[PART_METADATA], metadata) : SVDIMG_OK;
    if (status == SVDIMG_OK)
        *info = container_info(&contents, size);
    else
        svdimg_metadata_free(metadata);
    return status;
}

static svdimg_status create_picture(svdimg_context *context, const container *contents,
                                    svdimg_image *image)
{
    const svdimg_image *shape = &contents->header.shape;
    return svdimg_image_create(context, shape->width, shape->height, shape->channels, shape->depth,
                               contents->parts[PART_ALPHA].left > 0, image);
}

static svdimg_status decode_whole(svdimg_context *context, container *contents, size_t rank,
                                  row_sink *sink)
{
    whole_factors factors;
    svdimg_status status = read_first_layers(context, contents, rank, &factors);
    if (status == SVDIMG_OK)
        status = create_picture(context, contents, sink->picture);
    if (status == SVDIMG_OK)
        status = whole_render(context, &factors, sink);
    whole_factors_free(&factors);
    return status;
}

static svdimg_status decode_patches(svdimg_context *context, const container *contents,
                                    row_sink *sink)
{
    TRY(create_picture(context, contents, sink->picture));
    patch_factors *factors;
    svdimg_status status = patch_factors_read(context, contents, &factors);
    if (status == SVDIMG_OK)
        status = patches_render(context, factors, sink);
    patch_factors_free(factors);
    return status;
}

static svdimg_status decode(svdimg_context *context, container *contents, size_t rank,
                            svdimg_image *image)
{
    row_sink sink = {.header = &contents->header, .picture = image};
    if (contents->header.layout == SVDIMG_LAYOUT_PATCH && !rank)
        TRY(decode_patches(context, contents, &sink));
    else
        TRY(decode_whole(context, contents, rank, &sink));
    if (contents->parts[PART_RESIDUAL].left)
        TRY(residual_read(context, contents->parts[PART_RESIDUAL], image));
    if (contents->parts[PART_ALPHA].left)
        TRY(alpha_read(context, contents->parts[PART_ALPHA], image));
    return metadata_read(context, contents->parts[PART_METADATA], &image->metadata);
}

svdimg_status svdimg_decompress(svdimg_context *context, const void *data, size_t size, size_t rank,
                                svdimg_image *image)
{
    CALL(context);
    *image = (svdimg_image){0};
    container contents;
    TRY(container_read(context, data, size, &contents));
    svdimg_status status = decode(context, &contents, rank, image);
    if (status != SVDIMG_OK)
        svdimg_image_free(image);
    return status;
}
