/* The parts of the JPEG reader and writer. */
#ifndef SVDIMG_FORMATS_JPEG_JPEG_H
#define SVDIMG_FORMATS_JPEG_JPEG_H

#include "formats/common/job.h"

#include <setjmp.h>
#include <stdio.h> /* jpeglib.h needs it */

#include <jpeglib.h>

#include <jerror.h>

/* Makes libjpeg jump to `escape` on an error, where it would exit, and keeps it from printing. */
typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
} jpeg_trap;

static inline _Noreturn void jpeg_escape(j_common_ptr jpeg)
{
    longjmp(((jpeg_trap *)jpeg->err)->escape, 1);
}

static inline void jpeg_stay_silent(j_common_ptr jpeg)
{
    (void)jpeg;
}

static inline struct jpeg_error_mgr *jpeg_set_trap(jpeg_trap *trap)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = jpeg_escape;
    trap->manager.output_message = jpeg_stay_silent;
    return &trap->manager;
}

enum { MARKER_FRAME = 0xc0, MARKER_SCAN = 0xda };
enum { MARKER_APP1 = JPEG_APP0 + 1, MARKER_APP2, MARKER_APP13 = JPEG_APP0 + 13, MARKER_ADOBE };

typedef struct {
    int marker;
    byte_reader body;
} jpeg_segment;

/* False at the end of the picture, and `rest` is then what follows. */
bool jpeg_next_segment(byte_reader *rest, jpeg_segment *segment);

/* Samsung's panoramas have no closing marker, so only the trailer tells where their pixels end.
 * Gives the file's size where there is none. */
size_t jpeg_samsung_trailer_start(byte_reader file);

void jpeg_read_metadata(picture_job *job, byte_reader segments);

/* Appends the JFIF segment and all that follow it, up to the tables. */
void jpeg_write_metadata(picture_job *job, byte_buffer *file);

#endif
