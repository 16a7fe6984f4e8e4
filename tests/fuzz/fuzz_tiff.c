/* TIFF: the checks, the conversions and the copying of tags, with libtiff behind them. */
#include "arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_array_file(data, size);
    return 0;
}
