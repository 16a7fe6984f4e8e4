/* What the lab's script is told of an analysis. lab/data.js reads it. */
#ifndef SVDIMG_REPORT_LAB_DATA_H
#define SVDIMG_REPORT_LAB_DATA_H

#include "analysis/shrink.h"
#include "base/buffer.h"

/* How much of an analysis a page holds. */
typedef struct {
    drawn_size size;
    size_t rank;
    size_t most_rank; /* that any page could hold */
} lab_extent;

/* The bytes of numbers that a page of that size and rank takes, before base64. */
size_t lab_data_bytes(const svdimg_analysis *analysis, drawn_size size, size_t rank);

/* Appends JSON that holds no text, so it may stand in a script element. */
svdimg_status lab_write_data(svdimg_context *context, byte_buffer *json,
                             const svdimg_analysis *analysis, const svdimg_factors *factors,
                             lab_extent extent, double error);

#endif
