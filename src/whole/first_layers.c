#include "whole/first_layers.h"

#include "base/context.h"

svdimg_status read_first_layers(svdimg_context *context, container *contents, size_t rank,
                                whole_factors *factors)
{
    *factors = (whole_factors){0};
    container_header *header = &contents->header;
    if (header->layout != SVDIMG_LAYOUT_WHOLE)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "this file has the %s layout, and only the whole layout has layers of the "
                    "whole picture; compress the picture at a rank to get those",
                    header->layout == SVDIMG_LAYOUT_PATCH ? "patch" : "exact");
    size_t most = rank ? rank : SIZE_MAX;
    TRY(whole_factors_read(context, contents, most, factors));
    for (size_t p = 0; p < factors->count; p++) {
        header->ranks[p] = min_size(header->ranks[p], most);
        if (factors->planes[p].cut_short) {
            header->lossless = false;
            contents->parts[PART_RESIDUAL] = contents->parts[PART_SAMPLES] = (byte_reader){0};
        }
    }
    return SVDIMG_OK;
}
