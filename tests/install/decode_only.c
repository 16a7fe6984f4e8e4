/* Decodes standard input. It has to link without BLAS. */
#include <stdio.h>
#include <svdimg.h>

int main(void)
{
    static uint8_t file[1 << 20];
    size_t size = fread(file, 1, sizeof file, stdin);
    svdimg_context *context = svdimg_context_create(NULL);
    svdimg_info info;
    svdimg_pixels pixels = {0};
    bool done = context && svdimg_inspect(context, file, size, &info, NULL) == SVDIMG_OK &&
                svdimg_decompress_pixels(context, file, size, NULL, &pixels) == SVDIMG_OK;
    printf("%zu x %zu\n", pixels.width, pixels.height);
    svdimg_pixels_free(&pixels);
    svdimg_context_free(context);
    return !done;
}
