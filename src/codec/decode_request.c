#include "codec/decode_request.h"

#include "base/context.h"
#include "base/options.h"

#include <math.h>

static bool is_whole(double number, double least)
{
    return number >= least && number == floor(number);
}

svdimg_status decode_request_from(svdimg_context *context, const svdimg_options *options,
                                  decode_request *asked)
{
    double rank = option_value(options, SVDIMG_OPTION_RANK, 0);
    double fit = option_value(options, SVDIMG_OPTION_FIT, 0);
    double frame = option_value(options, SVDIMG_OPTION_FRAME, 0);
    if (!is_whole(rank, 0))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a rank is a whole number, or 0 for all layers");
    if (!is_whole(fit, 0))
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "the size to fit is a whole number of pixels, or 0 for the full size");
    if (!is_whole(frame, option_given(options, SVDIMG_OPTION_FRAME)))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a frame is a whole number, counted from 1");
    *asked = (decode_request){(size_t)fmin(rank, SVDIMG_MAX_SIDE),
                              (size_t)fmin(fit, SVDIMG_MAX_SIDE), (size_t)fmin(frame, INT32_MAX)};
    return SVDIMG_OK;
}
