/* The public options as the library reads them. Each step checks the values that it uses. */
#ifndef SVDIMG_BASE_OPTIONS_H
#define SVDIMG_BASE_OPTIONS_H

#include "svdimg.h"

struct svdimg_options {
    bool given[SVDIMG_OPTION_COUNT];
    double values[SVDIMG_OPTION_COUNT];
};

/* Both accept NULL, which has none. */
static inline bool option_given(const svdimg_options *options, svdimg_option option)
{
    return options && options->given[option];
}

static inline double option_value(const svdimg_options *options, svdimg_option option,
                                  double otherwise)
{
    return option_given(options, option) ? options->values[option] : otherwise;
}

#endif
