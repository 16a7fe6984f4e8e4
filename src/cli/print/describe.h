/* The parts of reports that several commands share. None ends its line of text. */
#ifndef SVDIMG_CLI_PRINT_DESCRIBE_H
#define SVDIMG_CLI_PRINT_DESCRIBE_H

#include "cli/print/report.h"
#include "cli/print/text.h"

/* The size, channels, depth and alpha of a picture, in the form that a container gives them. */
svdimg_info shape_of(const svdimg_image *image);

void describe_shape(reporter *out, const svdimg_info *info); /* "768 x 512, colour, 8 bits" */
const char *layout_name(svdimg_layout layout);
void describe_layout(reporter *out, const svdimg_info *info); /* "whole layout, rank 50" */
void describe_storage(reporter *out, const svdimg_info *info);
void describe_errors(reporter *out, const svdimg_errors *errors, int channels);
void describe_sizes(reporter *out, size_t output_bytes, size_t input_bytes);

/* The same report with one form left out, for a part that belongs in the other alone. */
#define ONLY_JSON(out) (&(reporter){nowhere(), (out)->json, (out)->after_value})
#define ONLY_TEXT(out) (&(reporter){(out)->text, nowhere(), false})

#endif
