/* What the npm package asks of the library, on pictures of any stated size. */
#include "../fuzz/fuzz.h"

#include "base/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = with_checksum_mended(data, size);
    svdimg_context *context = fuzz_context();
    svdimg_info info;
    svdimg_stack stack;
    if (svdimg_inspect(context, mended, size, &info, NULL) == SVDIMG_OK) {
        /* The checksum is overwritten, so its bytes are free to choose the options. */
        const uint8_t *choice = data + size - 4;
        size_t fit = choice[0] % 2 ? choice[0] : 0;
        svdimg_options options = {0};
        svdimg_options_set(&options, SVDIMG_OPTION_FIT, (double)fit);
        svdimg_options_set(&options, SVDIMG_OPTION_RANK, choice[1] > 200 ? choice[1] % 8 : 0);
        svdimg_options_set(&options, SVDIMG_OPTION_FRAME, choice[2] > 200 ? choice[2] - 200 : 1);
        svdimg_pixels pixels = {.depth = choice[3] % 2 ? 16 : 8};
        svdimg_fit_size(fit, &info.width, &info.height);
        if (svdimg_decompress_pixels(context, mended, size, &options, &pixels) == SVDIMG_OK)
            REQUIRE(pixels.width == info.width && pixels.height == info.height);
        svdimg_pixels_free(&pixels);
    }
    if (svdimg_inspect_stack(context, mended, size, &stack) == SVDIMG_OK)
        svdimg_stack_free(&stack);
    svdimg_context_free(context);
    free(mended);
    return 0;
}
