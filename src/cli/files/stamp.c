#include "cli/files/stamp.h"

#include <endian.h>
#include <isa-l/crc64.h>
#include <sys/xattr.h>

static const char NAME[] = "user.svdimg.source";

uint64_t digest_of(const void *data, size_t size)
{
    return crc64_ecma_refl(0, data, size);
}

void stamp_write(const char *path, uint64_t source, uint64_t output)
{
    uint64_t stamp[] = {htole64(source), htole64(output)};
    setxattr(path, NAME, stamp, sizeof stamp, 0);
}

stamp_finding stamp_read(const char *path, uint64_t source, uint64_t output)
{
    uint64_t stamp[2];
    if (getxattr(path, NAME, stamp, sizeof stamp) != sizeof stamp || le64toh(stamp[1]) != output)
        return STAMP_ABSENT;
    return le64toh(stamp[0]) == source ? STAMP_SAME_SOURCE : STAMP_OTHER_SOURCE;
}
