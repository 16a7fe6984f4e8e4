/* The truth is libjpeg used plainly: one encoder or decoder, from the first row to the last. */
#include "picture_files.h"

#include "formats/jpeg/jpeg.h"

#include <lcms2.h>

typedef struct {
    int across, down; /* the luma's sampling; 0 for libjpeg's default */
    bool progressive, arithmetic, no_tables;
    int restart, quality;
    J_COLOR_SPACE space;
    const jpeg_scan_info *scans;
    int scan_count;
} recipe;

static void follow(struct jpeg_compress_struct *jpeg, recipe how)
{
    jpeg_set_defaults(jpeg);
    if (how.space)
        jpeg_set_colorspace(jpeg, how.space);
    jpeg_set_quality(jpeg, how.quality ? how.quality : 95, TRUE);
    if (how.across) {
        jpeg->comp_info[0].h_samp_factor = how.across;
        jpeg->comp_info[0].v_samp_factor = how.down;
    }
    jpeg->arith_code = how.arithmetic;
    jpeg->restart_interval = how.restart;
    jpeg->scan_info = how.scans;
    jpeg->num_scans = how.scan_count;
    if (how.progressive)
        jpeg_simple_progression(jpeg);
    for (int i = 0; i < 2; i++)
        jpeg->dc_huff_tbl_ptrs[i]->sent_table = jpeg->ac_huff_tbl_ptrs[i]->sent_table =
            how.no_tables;
}

/* A picture with alpha stands for CMYK. */
static byte_buffer encode(const svdimg_image *image, recipe how)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *data = NULL, pixels[4096], *row = pixels;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &data, &size);
    jpeg.image_width = image->width;
    jpeg.image_height = image->height;
    jpeg.input_components = image->channels + !!image->alpha;
    jpeg.in_color_space = image->alpha ? JCS_CMYK : image->channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    follow(&jpeg, how);
    jpeg_start_compress(&jpeg, FALSE);
    for (size_t y = 0; y < image->height; y++) {
        svdimg_image_get_row(image, y, row);
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return (byte_buffer){data, size, size, false};
}

static svdimg_image decode(const byte_buffer *file)
{
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char pixels[4096], *row = pixels;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file->data, file->size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg_start_decompress(&jpeg);
    svdimg_image image;
    assert_ok(svdimg_image_create(context, jpeg.output_width, jpeg.output_height,
                                  jpeg.num_components == 1 ? 1 : 3, 8, jpeg.num_components == 4,
                                  &image));
    for (size_t y = 0; y < image.height; y++) {
        jpeg_read_scanlines(&jpeg, &row, 1);
        svdimg_image_set_row(&image, y, row);
    }
    jpeg_finish_decompress(&jpeg);
    assert_int_equal(errors.num_warnings, 0);
    jpeg_destroy_decompress(&jpeg);
    return image;
}

static byte_buffer small_file(recipe how)
{
    bool cmyk = how.space == JCS_CMYK || how.space == JCS_YCCK;
    svdimg_image scene = make_scene(45, 35, 3, 8, cmyk, 2);
    byte_buffer file = encode(&scene, how);
    svdimg_image_free(&scene);
    return file;
}

static const jpeg_scan_info SCAN_FOR_EACH_COMPONENT[] = {
    {1, {0}, 0, 63, 0, 0}, {1, {1}, 0, 63, 0, 0}, {1, {2}, 0, 63, 0, 0}};

static const recipe VARIANTS[] = {
    {.across = 2, .down = 2},
    {.progressive = true},
    {.arithmetic = true},
    {.restart = 2},
    {.scans = SCAN_FOR_EACH_COMPONENT, .scan_count = 3},
    {.progressive = true, .arithmetic = true},
    {.no_tables = true},
    {.space = JCS_RGB},
    {.space = JCS_GRAYSCALE, .across = 2, .down = 2},
    {.across = 1, .down = 1},
    {.across = 2, .down = 1},
    {.across = 1, .down = 2},
    {.across = 4, .down = 1},
    {.across = 4, .down = 2},
    {.across = 1, .down = 4},
    {.across = 3, .down = 2},
};

static void every_variant_gives_libjpegs_pixels(void **state)
{
    (void)state;
    svdimg_image scene = make_scene(333, 797, 3, 8, false, 3); /* enough for two decoders */
    for (size_t i = 0; i < COUNT_OF(VARIANTS); i++) {
        byte_buffer file = encode(&scene, VARIANTS[i]);
        svdimg_image wanted = decode(&file);
        assert_reads_as(&file, &wanted, 0);
        assert_not_read(file.data, file.size / 10, SVDIMG_DAMAGED, "cut off");
        assert_not_read(file.data, file.size - 50, SVDIMG_DAMAGED, "cut off");
        svdimg_image_free(&wanted);
        buffer_free(&file);
    }
    svdimg_image_free(&scene);
}

static void no_cut_gives_wrong_pixels(void **state)
{
    (void)state;
    for (size_t i = 0; i < 5; i++) {
        byte_buffer file = small_file(VARIANTS[i]);
        for (size_t size = 2; size < file.size - 2; size++)
            assert_not_read(file.data, size, SVDIMG_DAMAGED, "");
        buffer_free(&file);
    }
}

static void harmless_quirks_pass(void **state)
{
    (void)state;
    for (int progressive = 0; progressive < 2; progressive++) {
        byte_buffer file = small_file((recipe){.progressive = progressive});
        svdimg_image wanted = decode(&file);
        insert_bytes(&file, offset_of(&file, "\xff\xdb", 2), LITERAL("stray\xff\0\xff\xff"));
        file.data[offset_of(&file, "JFIF", 4) + 5] = 9; /* an unknown version */
        assert_reads_as(&file, &wanted, 0);
        file.size -= 2; /* no closing marker */
        assert_reads_as(&file, &wanted, 0);
        if (!progressive) {
            buffer_text(&file, "\xff\xd8\xff\xe0 a second picture");
            assert_reads_as(&file, &wanted, SVDIMG_NOTICE_EXTRA_PICTURES);
            file.size = offset_of(&file, LITERAL("\xff\xd8\xff\xe0 a"));
        }
        memset(buffer_extend(&file, 300), 0, 300);
        buffer_text(&file, "\xff\xd9\xff\xff\r\n");
        assert_reads_as(&file, &wanted, 0);
        buffer_text(&file, "RIFF and a sound");
        assert_reads_as(&file, &wanted, SVDIMG_NOTICE_EXTRA_PICTURES);
        buffer_append(&file, LITERAL("\0\0\0\x18"
                                     "ftypmp42"));
        assert_reads_as(&file, &wanted, SVDIMG_NOTICE_EXTRA_PICTURES);
        svdimg_image_free(&wanted);
        buffer_free(&file);
    }
}

static void append_samsung_trailer(byte_buffer *file, size_t size)
{
    byte_buffer block = make_profile("film", size);
    buffer_append(file, block.data, size);
    buffer_append(file, LITERAL("SEFH\x65\0\0\0\1\0\0\0\0\0\1\2"));
    buffer_integer(file, size << 32 | size, 8);
    buffer_append(file, LITERAL("\x18\0\0\0SEFT"));
    buffer_free(&block);
}

static void a_trailer_may_stand_in_for_the_closing_marker(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        byte_buffer file = small_file((recipe){.progressive = i % 2});
        svdimg_image wanted = decode(&file);
        size_t end = file.size - 2, size = i < 2 ? 60 : 100000;
        file.size = end;
        append_samsung_trailer(&file, size);
        assert_reads_as(&file, &wanted, SVDIMG_NOTICE_EXTRA_PICTURES);
        file.size = end - 20;
        append_samsung_trailer(&file, size);
        assert_not_read(file.data, file.size, SVDIMG_DAMAGED, "cut off");
        svdimg_image_free(&wanted);
        buffer_free(&file);
    }
}

static void every_dropped_segment_with_content_is_noticed(void **state)
{
    (void)state;
    for (int i = 0; i < 32; i++) {
        byte_buffer file = small_file((recipe){0});
        add_segment(&file, 0xe0 + i / 2, "", 0, i % 2 ? "HEAPJPGM" : "\0\0\0\0\0\0\0", 8);
        svdimg_image image = read_and_free(&file, i % 2 ? SVDIMG_NOTICE_METADATA_DROPPED : 0);
        svdimg_image_free(&image);
    }
}

static void lost_data_is_refused(void **state)
{
    (void)state;
    byte_buffer file = small_file((recipe){.restart = 2});
    file.data[offset_of(&file, "\xff\xd1", 2) + 1] = 0xd2;
    assert_not_read(file.data, file.size, SVDIMG_DAMAGED, "damaged");
    buffer_free(&file);

    file = small_file((recipe){0});
    size_t frame = offset_of(&file, "\xff\xc0", 2);
    file.data[frame + 6] = 16; /* the decoder is done long before the data is */
    assert_not_read(file.data, file.size, SVDIMG_DAMAGED, "left over");
    file.data[frame + 6] = 99; /* and the other way round */
    assert_not_read(file.data, file.size, SVDIMG_DAMAGED, "premature end");
    file.data[frame + 6] = 35;
    file.size -= 200; /* a download that stopped, in a file made at its full size */
    memset(buffer_extend(&file, 20000), 0, 20000);
    assert_not_read(file.data, file.size, SVDIMG_DAMAGED, "cut off");
    buffer_free(&file);
}

static void headers_are_refused_by_name(void **state)
{
    (void)state;
    static const struct {
        size_t offset; /* from the frame's marker */
        const char *bytes;
        svdimg_status status;
        const char *words;
    } CHANGES[] = {
        {4, "\x0c", SVDIMG_UNSUPPORTED, "12-bit"},
        {1, "\xc3", SVDIMG_UNSUPPORTED, "lossless"},
        {1, "\xc5", SVDIMG_UNSUPPORTED, "hierarchical"},
        {1, "\xf7", SVDIMG_UNSUPPORTED, "JPEG-LS"},
        {5, "\xea\x60\xea\x60", SVDIMG_OVER_LIMIT, "60000 x 60000"},
        {7, "\xff\xff", SVDIMG_OVER_LIMIT, "65500"},
        {5, "\x3e\x80\x3e\x80", SVDIMG_DAMAGED, "too little data"},
    };
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        byte_buffer file = small_file((recipe){.progressive = true});
        memcpy(file.data + offset_of(&file, "\xff\xc2", 2) + CHANGES[i].offset, CHANGES[i].bytes,
               strlen(CHANGES[i].bytes));
        assert_not_read(file.data, file.size, CHANGES[i].status, CHANGES[i].words);
        buffer_free(&file);
    }
}

static void scans_are_capped(void **state)
{
    (void)state;
    jpeg_scan_info scans[1 + 3 * 63 * 2] = {{3, {0, 1, 2}, 0, 0, 0, 0}};
    for (int i = 0; i < 3 * 63 * 2; i++)
        scans[1 + i] =
            (jpeg_scan_info){1, {i / 126}, 1 + i / 2 % 63, 1 + i / 2 % 63, i % 2, !(i % 2)};
    byte_buffer file = small_file((recipe){.scans = scans, .scan_count = COUNT_OF(scans)});
    assert_not_read(file.data, file.size, SVDIMG_OVER_LIMIT, "256 scans");
    buffer_free(&file);
}

/* A press whose paper has a lightness of 90, and on which only black ink shows. */
static int print_in_black(const cmsUInt16Number inks[], cmsUInt16Number lab[], void *unused)
{
    (void)unused;
    cmsFloat2LabEncoded(lab, &(cmsCIELab){90 - 80.0 * inks[3] / 65535, 0, 0});
    return TRUE;
}

static byte_buffer press_profile(void)
{
    cmsHPROFILE press = cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(press, 4.3);
    cmsSetDeviceClass(press, cmsSigInputClass);
    cmsSetColorSpace(press, cmsSigCmykData);
    cmsSetPCS(press, cmsSigLabData);
    cmsPipeline *steps = cmsPipelineAlloc(NULL, 4, 3);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, 2, 4, 3, NULL);
    cmsStageSampleCLut16bit(table, print_in_black, NULL, 0);
    cmsPipelineInsertStage(steps, cmsAT_END, cmsStageAllocToneCurves(NULL, 4, NULL));
    cmsPipelineInsertStage(steps, cmsAT_END, table);
    cmsPipelineInsertStage(steps, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    cmsWriteTag(press, cmsSigAToB0Tag, steps);
    byte_buffer profile = {0};
    cmsUInt32Number size = 4096;
    assert_true(cmsSaveProfileToMem(press, buffer_extend(&profile, size), &size));
    profile.size = size;
    cmsPipelineFree(steps);
    cmsCloseProfile(press);
    return profile;
}

static void cmyk_becomes_srgb(void **state)
{
    (void)state;
    for (J_COLOR_SPACE space = JCS_CMYK; space <= JCS_YCCK; space++) {
        byte_buffer file = small_file((recipe){.space = space}), profile = press_profile();
        svdimg_image inks = decode(&file), plain = read_picture(&file, SVDIMG_NOTICE_FROM_CMYK);
        add_segment(&file, 0xe2, LITERAL("ICC_PROFILE\0\1\1"), profile.data, profile.size);
        svdimg_image printed = read_and_free(&file, SVDIMG_NOTICE_FROM_CMYK);
        assert_true(!plain.alpha && !printed.alpha && printed.metadata.count == 0);
        for (size_t i = 0; i < inks.width * inks.height; i++)
            for (int c = 0; c < 3; c++) {
                double paper = sample_at(inks.alpha, 8, i) / 255.0; /* what black leaves bare */
                assert_near(sample_at(plain.planes[c], 8, i),
                            sample_at(inks.planes[c], 8, i) * paper, 0.5);
                double light = pow((10 + 80 * paper + 16) / 116, 3);
                if (paper > 0.5) /* clear of the correction of the black point */
                    assert_near(sample_at(printed.planes[c], 8, i),
                                255 * (1.055 * pow(light, 1 / 2.4) - 0.055), 3);
            }
        svdimg_image_free(&inks);
        svdimg_image_free(&plain);
        svdimg_image_free(&printed);
        buffer_free(&profile);
    }
}

static void strips_join_into_the_picture_of_one_encoder(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        int quality = i % 2 ? 90 : 60, sampling = i % 2 ? 1 : 2;
        svdimg_image scene = make_scene(51, 1601, i < 2 ? 3 : 1, 8, false, i);
        byte_buffer plain =
            encode(&scene, (recipe){.across = sampling, .down = sampling, .quality = quality});
        svdimg_bytes file;
        assert_ok(svdimg_write_image(context, &scene, SVDIMG_JPEG, quality, &file, NULL));
        svdimg_image wanted = decode(&plain);
        svdimg_image got = decode(&(byte_buffer){.data = file.data, .size = file.size});
        assert_same_pixels(&got, &wanted);
        svdimg_image_free(&got);
        svdimg_image_free(&wanted);
        svdimg_image_free(&scene);
        svdimg_bytes_free(&file);
        buffer_free(&plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_gives_libjpegs_pixels),
        cmocka_unit_test(no_cut_gives_wrong_pixels),
        cmocka_unit_test(harmless_quirks_pass),
        cmocka_unit_test(a_trailer_may_stand_in_for_the_closing_marker),
        cmocka_unit_test(every_dropped_segment_with_content_is_noticed),
        cmocka_unit_test(lost_data_is_refused),
        cmocka_unit_test(headers_are_refused_by_name),
        cmocka_unit_test(scans_are_capped),
        cmocka_unit_test(cmyk_becomes_srgb),
        cmocka_unit_test(strips_join_into_the_picture_of_one_encoder),
    };
    return RUN_TESTS(tests);
}
