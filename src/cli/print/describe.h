/* The parts of reports that several commands share, as text and as JSON. */
#ifndef SVDIMG_CLI_PRINT_DESCRIBE_H
#define SVDIMG_CLI_PRINT_DESCRIBE_H

#include "cli/print/json.h"
#include "cli/print/text.h"
#include "svdimg.h"

const char *layout_name(svdimg_layout layout);

/* The size, channels, depth and alpha of a picture, in the form that a container gives them. */
svdimg_info shape_of(const svdimg_image *image);

/* None of these ends the line. */
void print_shape(FILE *stream, const svdimg_info *info);  /* "768 x 512, colour, 8 bits" */
void print_layout(FILE *stream, const svdimg_info *info); /* "whole layout, rank 50" */
void print_storage(FILE *stream, const svdimg_info *info);
void print_errors(FILE *stream, const svdimg_errors *errors, int channels);
void print_sizes(FILE *stream, size_t output_bytes, size_t input_bytes);

void json_shape(json_writer *json, const svdimg_info *info);
void json_layout(json_writer *json, const svdimg_info *info);
void json_errors(json_writer *json, const svdimg_errors *errors, int channels);
void json_sizes(json_writer *json, size_t output_bytes, size_t input_bytes);

#endif
