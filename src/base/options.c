#include "base/options.h"

#include <stdlib.h>

svdimg_options *svdimg_options_create(void)
{
    return calloc(1, sizeof(svdimg_options));
}

void svdimg_options_free(svdimg_options *options)
{
    free(options);
}

svdimg_status svdimg_options_set(svdimg_options *options, svdimg_option option, double value)
{
    if ((unsigned)option >= SVDIMG_OPTION_COUNT)
        return SVDIMG_UNSUPPORTED;
    options->given[option] = true;
    options->values[option] = value;
    return SVDIMG_OK;
}
