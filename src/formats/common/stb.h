/* stb_image, which decodes PNG, BMP and GIF. It trusts much that it should check, so each reader
 * looks the file over first, and gives it a header that has been put right. */
#ifndef SVDIMG_FORMATS_COMMON_STB_H
#define SVDIMG_FORMATS_COMMON_STB_H

#include "formats/common/job.h"

typedef struct {
    const char *format;   /* its name */
    byte_reader parts[3]; /* the file; the first has failed if memory ran out */
    size_t width, height;
    int planes, depth;    /* stb_image gives 2 or 4 planes where the last is alpha */
    bool may_be_grey;     /* the format stores grey as three equal channels */
    double working_bytes; /* what stb_image holds at most beside the samples */
} stb_picture;

svdimg_status stb_read(picture_job *job, stb_picture picture);

#endif
