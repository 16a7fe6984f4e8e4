/* A record of the file that an output was made from. It is an extended attribute, so it suits every
 * format, costs no bytes, and is not handed on with the picture. */
#ifndef SVDIMG_CLI_FILES_STAMP_H
#define SVDIMG_CLI_FILES_STAMP_H

#include <stddef.h>
#include <stdint.h>

typedef enum { STAMP_ABSENT, STAMP_SAME_SOURCE, STAMP_OTHER_SOURCE } stamp_finding;

uint64_t digest_of(const void *data, size_t size);

/* Both take the digests of the source and of the output. A stamp for other content than the output
 * now has counts as absent. Where the file system keeps no attributes, all are absent. */
void stamp_write(const char *path, uint64_t source, uint64_t output);
stamp_finding stamp_read(const char *path, uint64_t source, uint64_t output);

#endif
