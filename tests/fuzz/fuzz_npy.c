/* NPY: the header, and the array in any order. */
#include "arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_array_file(data, size);
    return 0;
}
