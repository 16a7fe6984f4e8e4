#include "round_trip.h"

#include "base/random.h"
#include "image/image.h"

/* In plain loops, apart from the library's own measure. */
static double frobenius_distance(const svdimg_image *a, const svdimg_image *b, bool visible_only)
{
    double squares = 0;
    for (int c = 0; c < a->channels; c++)
        for (size_t i = 0; i < a->width * a->height; i++) {
            double difference =
                sample_at(a->planes[c], a->depth, i) - sample_at(b->planes[c], b->depth, i);
            squares += visible_only && is_hidden(a, i) ? 0 : difference * difference;
        }
    return sqrt(squares) / sample_peak(a->depth);
}

trip round_trip(const svdimg_image *image, svdimg_layout layout, svdimg_target target, double value)
{
    trip done;
    assert_ok(svdimg_compress(context, image, &(svdimg_compress_options){layout, target, value},
                              &done.file, &done.report));
    assert_ok(svdimg_decompress(context, done.file.data, done.file.size, 0, &done.decoded));
    assert_int_equal(done.decoded.width, image->width);
    assert_int_equal(done.decoded.height, image->height);
    assert_int_equal(done.decoded.channels, image->channels);
    assert_int_equal(done.decoded.depth, image->depth);
    assert_int_equal(done.decoded.alpha == NULL, image_is_opaque(image));
    if (done.decoded.alpha)
        assert_memory_equal(done.decoded.alpha, image->alpha,
                            image->width * image->height * sample_bytes(image->depth));
    bool drops_hidden = done.report.info.layout == SVDIMG_LAYOUT_PATCH ||
                        (target == SVDIMG_TARGET_MAX_ERROR && value >= 1);
    double distance = frobenius_distance(image, &done.decoded, drops_hidden);
    assert_near(done.report.decoded.frobenius, distance, 1e-12 * distance);

    svdimg_info info;
    assert_ok(svdimg_inspect(context, done.file.data, done.file.size, &info, NULL));
    assert_int_equal(info.bytes, done.report.info.bytes);
    assert_int_equal(info.rank, done.report.info.rank);
    assert_int_equal(info.lossless,
                     distance == 0 && !(drops_hidden && visible_pixels(image, image) <
                                                            image->width * image->height));
    if (layout != SVDIMG_LAYOUT_AUTO)
        assert_int_equal(info.layout, layout);
    return done;
}

void trip_free(trip *done)
{
    svdimg_bytes_free(&done->file);
    svdimg_image_free(&done->decoded);
}

svdimg_image make_noise(size_t width, size_t height, int channels, int depth, uint64_t seed)
{
    svdimg_image image;
    assert_ok(svdimg_image_create(context, width, height, channels, depth, false, &image));
    for (int c = 0; c < channels; c++)
        for (size_t i = 0; i < width * height; i++)
            sample_set(image.planes[c], depth, i, (int)(random_bits(&seed) & 0xffff));
    return image;
}
