/* Stacks: every target on every type, against errors measured here and against LAPACK's SVD. */
#include "support.h"

#include "base/random.h"
#include "base/simd.h"
#include "base/sizes.h"

#include <lapacke.h>

#define NO_TARGET SVDIMG_OPTION_COUNT

enum { PATTERNS = 4 };

static const struct {
    double least, span;
} TYPES[] = {{0, 255}, {-128, 255}, {0, 65535}, {-32768, 65535}, {-0.3, 1}, {5e-7, 1e-6}};

static size_t sample_count(const svdimg_stack *stack)
{
    return stack->frames * (size_t)stack->channels * stack->height * stack->width;
}

/* These two are for stacks that the library laid out. */
static double get(const svdimg_stack *stack, size_t i)
{
    const void *data = stack->data;
    switch (stack->type) {
    case SVDIMG_ENTRIES_UINT8:
        return ((const uint8_t *)data)[i];
    case SVDIMG_ENTRIES_INT8:
        return ((const int8_t *)data)[i];
    case SVDIMG_ENTRIES_UINT16:
        return ((const uint16_t *)data)[i];
    case SVDIMG_ENTRIES_INT16:
        return ((const int16_t *)data)[i];
    default:
        return stack->type == SVDIMG_ENTRIES_FLOAT ? ((const float *)data)[i]
                                                   : ((const double *)data)[i];
    }
}

static void set(const svdimg_stack *stack, size_t i, double sample)
{
    if (stack->type == SVDIMG_ENTRIES_DOUBLE)
        ((double *)stack->data)[i] = sample;
    else if (stack->type == SVDIMG_ENTRIES_FLOAT)
        ((float *)stack->data)[i] = (float)sample;
    else if (stack->type >= SVDIMG_ENTRIES_UINT16)
        ((uint16_t *)stack->data)[i] = (uint16_t)lround(sample);
    else
        ((uint8_t *)stack->data)[i] = (uint8_t)lround(sample);
}

/* A few patterns of falling strength, mixed differently in each plane, under some noise. */
static svdimg_stack make_stack(size_t frames, size_t width, size_t height, int channels,
                               svdimg_entry_type type, uint64_t seed)
{
    svdimg_stack stack;
    assert_ok(svdimg_stack_create(context, frames, width, height, channels, type, &stack));
    double weights[PATTERNS] = {0};
    for (size_t i = 0; i < sample_count(&stack); i++) {
        size_t pixel = i % (width * height), x = pixel % width, y = pixel / width;
        double value = 0.5 + 0.02 * (random_uniform(&seed) - 0.5);
        for (size_t k = 0; k < PATTERNS; k++) {
            weights[k] = pixel ? weights[k] : (random_uniform(&seed) - 0.5) * 0.4 / (1 + k);
            value += weights[k] * sin((k + 1) * 0.11 * x + 0.3 * y / (k + 1) + 0.004 * k * x * y);
        }
        set(&stack, i, TYPES[type].least + TYPES[type].span * value);
    }
    return stack;
}

static svdimg_options *options_with(svdimg_option option, double value)
{
    svdimg_options *options = svdimg_options_create();
    if (option != NO_TARGET)
        svdimg_options_set(options, option, value);
    return options;
}

static svdimg_status try_compress(const svdimg_stack *stack, svdimg_option option, double value,
                                  svdimg_compressed_stack **made)
{
    svdimg_options *options = options_with(option, value);
    svdimg_status status = svdimg_compress_stack(context, stack, options, made);
    svdimg_options_free(options);
    return status;
}

static svdimg_status try_decode(svdimg_bytes file, svdimg_option option, double value,
                                svdimg_stack *stack)
{
    svdimg_options *options = options_with(option, value);
    svdimg_status status = svdimg_decompress_stack(context, file.data, file.size, options, stack);
    svdimg_options_free(options);
    return status;
}

typedef struct {
    svdimg_compressed_stack *made;
    svdimg_stack copy;
    double squares, energy, count, largest;
    double worst; /* a frame's mean squared error, over the square of its range */
} stack_trip;

static bool is_gap(const svdimg_stack *stack, double sample)
{
    return !isfinite(sample) || (stack->has_missing && sample == stack->missing);
}

/* Asserts that gaps and alpha come back exactly, and that there are no new gaps. */
static void measure_frame(const svdimg_stack *stack, size_t frame, stack_trip *trip)
{
    size_t pixels = stack->width * stack->height, samples = pixels * stack->channels;
    double low = INFINITY, high = -INFINITY, squares = 0, count = 0;
    for (size_t i = 0; i < samples; i++) {
        double a = get(stack, frame * samples + i), b = get(&trip->copy, frame * samples + i);
        if (is_gap(stack, a) || (stack->channels % 2 == 0 && i >= samples - pixels)) {
            assert_true(a == b || (isnan(a) && isnan(b)));
            continue;
        }
        assert_false(is_gap(stack, b));
        low = fmin(low, a);
        high = fmax(high, a);
        squares += (a - b) * (a - b);
        count++;
        trip->energy += a * a;
        trip->largest = fmax(trip->largest, fabs(a - b));
    }
    trip->squares += squares;
    trip->count += count;
    trip->worst = fmax(trip->worst, squares > 0 ? squares / count / pow(high - low, 2) : 0);
}

/* Asserts that the report, and a comparison, are true of the file. */
static stack_trip stack_round_trip(const svdimg_stack *stack, svdimg_option option, double value)
{
    stack_trip trip = {0};
    assert_ok(try_compress(stack, option, value, &trip.made));
    assert_ok(try_decode(trip.made->file, NO_TARGET, 0, &trip.copy));
    assert_int_equal(sample_count(&trip.copy), sample_count(stack));
    assert_int_equal(trip.copy.type, stack->type);
    for (size_t frame = 0; frame < stack->frames; frame++)
        measure_frame(stack, frame, &trip);
    svdimg_stack_errors found[2] = {trip.made->decoded};
    assert_ok(svdimg_compare_stacks(context, stack, &trip.copy, &found[1]));
    for (size_t i = 0; i < 2; i++) {
        assert_near(found[i].frobenius, sqrt(trip.squares), 1e-9 * sqrt(trip.squares));
        assert_near(found[i].largest, trip.largest, 0);
        assert_near(pow(10, fmin(-found[i].worst_psnr / 10, 9)), fmin(trip.worst, 1e9),
                    1e-9 * trip.worst);
        assert_int_equal(found[i].unmatched, 0);
    }
    assert_int_equal(trip.made->info.lossless, trip.largest == 0);
    assert_int_equal(trip.made->info.bytes, trip.made->file.size);
    return trip;
}

static void trip_end(stack_trip *trip)
{
    svdimg_compressed_stack_free(trip->made);
    svdimg_stack_free(&trip->copy);
}

static size_t bytes_at(const svdimg_stack *stack, svdimg_option option, double value)
{
    stack_trip trip = stack_round_trip(stack, option, value);
    size_t bytes = trip.made->file.size;
    trip_end(&trip);
    return bytes;
}

static void assert_meets_targets(const svdimg_stack *stack)
{
    double span = TYPES[stack->type].span;
    stack_trip trip = stack_round_trip(stack, NO_TARGET, 0);
    assert_true(trip.worst <= 1e-4);
    trip_end(&trip);
    trip = stack_round_trip(stack, SVDIMG_OPTION_ERROR, 0.02);
    assert_true(trip.squares <= 0.02 * 0.02 * trip.energy);
    size_t room = trip.made->file.size + 20;
    trip_end(&trip);
    assert_in_range(bytes_at(stack, SVDIMG_OPTION_SIZE, room), 1, room);
    trip = stack_round_trip(stack, SVDIMG_OPTION_MAX_ERROR, span / 80);
    assert_true(trip.largest <= span / 80);
    trip_end(&trip);
    if (stack->type < SVDIMG_ENTRIES_FLOAT) {
        trip = stack_round_trip(stack, SVDIMG_OPTION_LOSSLESS, 1);
        assert_true(trip.largest == 0);
        trip_end(&trip);
    }
}

static void any_shape_and_type_meets_every_target(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t round = 0; round < 48; round++) {
        svdimg_entry_type type = round % 6;
        bool may_have_alpha = type == SVDIMG_ENTRIES_UINT8 || type == SVDIMG_ENTRIES_UINT16;
        size_t width = 1 + random_bits(&seed) % (round % 5 ? 40 : 300);
        size_t height = 1 + random_bits(&seed) % (round % 7 ? 30 : 2);
        int channels = (round / 6 % 2 ? 3 : 1) + (may_have_alpha && round / 12 % 2);
        svdimg_stack stack =
            make_stack(1 + random_bits(&seed) % 9, width, height, channels, type, seed);
        if (round >= 24) {
            /* A mark amid the samples, so that others would decode to it. */
            stack.has_missing = true;
            stack.missing = get(&stack, sample_count(&stack) / 3);
            static const double GAPS[] = {NAN, INFINITY, -INFINITY};
            for (size_t i = round % 4; i < sample_count(&stack); i += 1 + random_bits(&seed) % 23)
                set(&stack, i, type >= SVDIMG_ENTRIES_FLOAT && i % 4 ? GAPS[i % 3] : stack.missing);
        }
        assert_meets_targets(&stack);
        svdimg_stack_free(&stack);
    }
}

static void flat_and_empty_frames_come_back(void **state)
{
    (void)state;
    static const double FILLS[] = {0, 0.25, NAN};
    for (size_t fill = 0; fill < COUNT_OF(FILLS); fill++)
        for (size_t frames = 1; frames <= 4; frames += 3) {
            svdimg_stack stack = make_stack(4, 20, 12, 1, SVDIMG_ENTRIES_FLOAT, 2);
            for (size_t i = 0; i < frames * 20 * 12; i++)
                set(&stack, i, FILLS[fill]);
            assert_meets_targets(&stack);
            assert_true(bytes_at(&stack, SVDIMG_OPTION_RANK, 2) > 0);
            svdimg_stack_free(&stack);
        }
}

static void targets_are_met_closely(void **state)
{
    (void)state;
    svdimg_stack stack = make_stack(30, 90, 70, 1, SVDIMG_ENTRIES_UINT16, 3);
    for (int decibels = 30; decibels <= 90; decibels += 12) {
        stack_trip trip = stack_round_trip(&stack, SVDIMG_OPTION_PSNR, decibels);
        assert_near(10 * log10(65535.0 * 65535 * trip.count / trip.squares), decibels + 0.1, 0.1);
        trip_end(&trip);
    }
    for (size_t bytes = 2000; bytes < 200000; bytes *= 5)
        assert_in_range(bytes_at(&stack, SVDIMG_OPTION_SIZE, bytes), 0.97 * bytes, bytes);
    size_t exact = bytes_at(&stack, SVDIMG_OPTION_LOSSLESS, 1);
    stack_trip trip = stack_round_trip(&stack, SVDIMG_OPTION_SIZE, exact);
    assert_true(trip.made->info.lossless);
    trip_end(&trip);
    svdimg_compressed_stack *made;
    assert_refused(try_compress(&stack, SVDIMG_OPTION_SIZE, 20, &made), SVDIMG_UNREACHABLE,
                   "the smallest takes");
    svdimg_stack_free(&stack);
}

static void a_faint_frame_keeps_its_own_range(void **state)
{
    (void)state;
    svdimg_stack stack = make_stack(8, 50, 40, 1, SVDIMG_ENTRIES_DOUBLE, 4);
    for (size_t i = 0; i < (size_t)50 * 40; i++)
        set(&stack, i, get(&stack, i) * 1e-12);
    stack_trip trip = stack_round_trip(&stack, NO_TARGET, 0);
    assert_near(-10 * log10(trip.worst), 40.5, 0.5);
    assert_true(trip.made->info.rank > 0);
    trip_end(&trip);
    svdimg_stack_free(&stack);
}

static void a_few_far_samples_do_not_wipe_out_the_scene(void **state)
{
    (void)state;
    enum { PIXELS = 50 * 40 };
    for (svdimg_entry_type type = SVDIMG_ENTRIES_INT16; type <= SVDIMG_ENTRIES_FLOAT; type++)
        for (size_t far = 1; far < PIXELS; far *= 500) {
            svdimg_stack stack = make_stack(4, 50, 40, 1, type, 4);
            for (size_t i = 0; i < sample_count(&stack); i++)
                set(&stack, i, i % PIXELS < far ? -9999 : get(&stack, i) * 300 / TYPES[type].span);
            stack_trip trip = stack_round_trip(&stack, NO_TARGET, 0);
            assert_true(sqrt(trip.squares / trip.count) < 3);
            trip_end(&trip);
            svdimg_stack_free(&stack);
        }
    svdimg_stack stack = make_stack(4, 50, 40, 1, SVDIMG_ENTRIES_FLOAT, 4);
    svdimg_compressed_stack *made;
    static const double FILLS[] = {1e20, -99999};
    for (size_t i = 0; i < COUNT_OF(FILLS); i++) {
        set(&stack, PIXELS + 7, FILLS[i]);
        assert_refused(try_compress(&stack, NO_TARGET, 0, &made), SVDIMG_UNREACHABLE,
                       "frame 2 holds the value");
    }
    svdimg_stack_free(&stack);
}

static void ranks_are_within_a_hundredth_of_lapacks(void **state)
{
    (void)state;
    enum { FRAMES = 12, WIDTH = 48, HEIGHT = 40, PIXELS = WIDTH * HEIGHT };
    for (svdimg_entry_type type = SVDIMG_ENTRIES_UINT16; type <= SVDIMG_ENTRIES_DOUBLE; type++) {
        svdimg_stack stack = make_stack(FRAMES, WIDTH, HEIGHT, 1, type, 5);
        static double matrix[FRAMES * PIXELS];
        double sigma[FRAMES], rest[FRAMES + 1] = {0};
        for (size_t i = 0; i < COUNT_OF(matrix); i++)
            matrix[i] = get(&stack, i);
        assert_int_equal(LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', PIXELS, FRAMES, matrix, PIXELS,
                                        sigma, NULL, 1, NULL, 1),
                         0);
        for (size_t k = FRAMES; k-- > 0;)
            rest[k] = rest[k + 1] + sigma[k] * sigma[k];
        for (size_t rank = 1; rank < 9; rank += 3) {
            stack_trip trip = stack_round_trip(&stack, SVDIMG_OPTION_RANK, rank);
            assert_int_equal(trip.made->info.rank, rank);
            assert_near(sqrt(trip.squares / rest[rank]), 1, 0.01);
            assert_near(trip.made->info.storage_ratio,
                        rank * (FRAMES + PIXELS + 1.0) / (FRAMES * PIXELS), 1e-12);
            trip_end(&trip);
        }
        stack_trip trip =
            stack_round_trip(&stack, SVDIMG_OPTION_ENERGY, 1 - (rest[2] + rest[3]) / 2 / rest[0]);
        assert_int_equal(trip.made->info.rank, 3);
        trip_end(&trip);
        trip = stack_round_trip(&stack, SVDIMG_OPTION_RANK, 99);
        assert_int_equal(trip.made->notices, SVDIMG_NOTICE_RANK_LOWERED);
        assert_true(trip.squares <= 1e-9 * trip.energy);
        trip_end(&trip);
        svdimg_stack_free(&stack);
    }
}

/* The frames of b are those of a from `first` on. */
static void assert_same_frames(const svdimg_stack *a, size_t first, const svdimg_stack *b)
{
    assert_memory_equal((char *)a->data + first * a->frame_stride, b->data,
                        b->frames * b->frame_stride);
}

static void frames_and_first_ranks_match_the_whole(void **state)
{
    (void)state;
    svdimg_stack stack = make_stack(7, 70, 33, 4, SVDIMG_ENTRIES_UINT8, 6), part, other;
    for (size_t frame = 0; frame < 7; frame++)
        assert_ok(svdimg_metadata_add(context, &stack.frame_metadata[frame], SVDIMG_META_NAME,
                                      &"abcdefg"[frame], 1));
    static const svdimg_option TARGETS[] = {SVDIMG_OPTION_RANK, SVDIMG_OPTION_PSNR,
                                            SVDIMG_OPTION_LOSSLESS};
    for (size_t t = 0; t < COUNT_OF(TARGETS); t++) {
        stack_trip trip = stack_round_trip(&stack, TARGETS[t], t == 1 ? 47 : 5);
        svdimg_bytes file = trip.made->file, shorter;
        for (size_t frame = 0; frame < 7; frame += 3) {
            assert_ok(try_decode(file, SVDIMG_OPTION_FRAME, frame + 1, &part));
            assert_same_frames(&trip.copy, frame, &part);
            assert_int_equal(part.frame_metadata[0].items[0].bytes.data[0], 'a' + frame);
            svdimg_stack_free(&part);
        }
        assert_refused(try_decode(file, SVDIMG_OPTION_FRAME, 8, &part), SVDIMG_BAD_ARGUMENT,
                       "no frame 8");
        svdimg_image first, decoded;
        assert_ok(svdimg_stack_frame(context, &trip.copy, 0, &first));
        assert_ok(svdimg_decompress(context, file.data, file.size, 0, &decoded));
        assert_same_pixels(&first, &decoded);
        svdimg_image_free(&first);
        svdimg_image_free(&decoded);
        if (TARGETS[t] == SVDIMG_OPTION_LOSSLESS) {
            assert_refused(svdimg_truncate(context, file.data, file.size, 2, &shorter),
                           SVDIMG_BAD_ARGUMENT, "no eigenpictures");
        } else {
            assert_ok(svdimg_truncate(context, file.data, file.size, 2, &shorter));
            assert_true(shorter.size < file.size);
            assert_ok(try_decode(file, SVDIMG_OPTION_RANK, 2, &part));
            assert_ok(try_decode(shorter, NO_TARGET, 0, &other));
            assert_same_frames(&part, 0, &other);
            svdimg_stack_free(&part);
            svdimg_stack_free(&other);
            svdimg_bytes_free(&shorter);
        }
        trip_end(&trip);
    }
    svdimg_stack_free(&stack);
}

static void frames_share_eigenpictures_only_where_that_pays(void **state)
{
    (void)state;
    enum { FRAMES = 6, SIDE = 160 };
    svdimg_stack alike = make_stack(4 * FRAMES, SIDE, SIDE, 1, SVDIMG_ENTRIES_UINT8, 7);
    svdimg_stack unlike = make_stack(FRAMES, SIDE, SIDE, 1, SVDIMG_ENTRIES_UINT8, 7);
    /* Each frame has texture in squares of its own. */
    uint64_t seed = 1;
    for (size_t i = 0; i < sample_count(&unlike); i++) {
        uint64_t square = i % SIDE / 16 + i / SIDE / 16 * SIDE;
        set(&unlike, i, 128 + (random_bits(&square) % 3 ? 0 : 200 * (random_uniform(&seed) - 0.5)));
    }
    for (int related = 0; related < 2; related++) {
        svdimg_stack *stack = related ? &alike : &unlike, one = *stack;
        one.frames = 1;
        size_t apart = 0;
        for (size_t frame = 0; frame < stack->frames; frame++) {
            one.data = (char *)stack->data + frame * stack->frame_stride;
            apart += bytes_at(&one, SVDIMG_OPTION_PSNR, 38);
        }
        assert_in_range(bytes_at(stack, SVDIMG_OPTION_PSNR, 38), 1, apart * (related ? 0.5 : 1.03));
        svdimg_stack_free(stack);
    }
}

static void a_long_stack_is_cut_into_groups(void **state)
{
    (void)state;
    svdimg_stack stack = make_stack(700, 16, 12, 1, SVDIMG_ENTRIES_UINT16, 8);
    stack_trip trip = stack_round_trip(&stack, SVDIMG_OPTION_PSNR, 42);
    assert_in_range(trip.made->info.rank, PATTERNS, 2 * PATTERNS);
    trip_end(&trip);
    svdimg_stack_free(&stack);
}

static void the_frames_axis_is_found_and_strides_change_nothing(void **state)
{
    (void)state;
    enum { SIDE = 32 };
    svdimg_stack stack = make_stack(SIDE, SIDE, SIDE, 1, SVDIMG_ENTRIES_INT16, 9), view;
    svdimg_array first = svdimg_stack_as_array(&stack), last = first;
    for (int axis = 0; axis < 3; axis++)
        last.strides[axis] = first.strides[(axis + 1) % 3];
    assert_ok(svdimg_stack_from_array(context, &first, NULL, &view));
    assert_int_equal(view.arrangement, SVDIMG_FRAMES_FIRST);
    assert_ok(svdimg_stack_from_array(context, &last, NULL, &view));
    assert_int_equal(view.arrangement, SVDIMG_FRAMES_LAST);
    assert_int_equal(view.frame_stride, stack.frame_stride);

    /* The same samples with the frames interleaved, and everything backwards in memory. */
    static int16_t mixed[SIDE * SIDE * SIDE];
    for (size_t i = 0; i < COUNT_OF(mixed); i++)
        mixed[COUNT_OF(mixed) - 1 - (i % (SIDE * SIDE) * SIDE + i / (SIDE * SIDE))] =
            get(&stack, i);
    svdimg_array array = {&mixed[COUNT_OF(mixed) - 1],
                          stack.type,
                          3,
                          {SIDE, SIDE, SIDE},
                          {-2, -2 * SIDE * SIDE, -2 * SIDE}};
    assert_ok(svdimg_stack_from_array(context, &array, NULL, &view));
    svdimg_compressed_stack *plain, *strided;
    assert_ok(try_compress(&stack, NO_TARGET, 0, &plain));
    assert_ok(try_compress(&view, NO_TARGET, 0, &strided));
    assert_int_equal(plain->file.size, strided->file.size);
    assert_memory_equal(plain->file.data, strided->file.data, plain->file.size);
    svdimg_compressed_stack_free(plain);
    svdimg_compressed_stack_free(strided);
    svdimg_stack_free(&stack);
}

static void a_border_of_fill_does_not_pass_for_the_frames_axis(void **state)
{
    (void)state;
    enum { WIDTH = 50, PIXELS = WIDTH * 40 };
    svdimg_stack stack = make_stack(6, WIDTH, 40, 1, SVDIMG_ENTRIES_FLOAT, 9), view;
    for (size_t i = 0; i < sample_count(&stack); i++)
        if (i % PIXELS / WIDTH < 8)
            set(&stack, i, -9999);
    svdimg_array array = svdimg_stack_as_array(&stack);
    assert_ok(svdimg_stack_from_array(context, &array, NULL, &view));
    assert_int_equal(view.arrangement, SVDIMG_FRAMES_FIRST);
    svdimg_stack_free(&stack);
}

static void threads_and_vectors_change_nothing(void **state)
{
    (void)state;
    svdimg_stack stack = make_stack(9, 300, 150, 1, SVDIMG_ENTRIES_FLOAT, 10), copy;
    stack_trip trip = stack_round_trip(&stack, SVDIMG_OPTION_PSNR, 46);
    for (int threads = 1; threads <= 5; threads += 4) {
        svdimg_context *other = svdimg_context_create(&(svdimg_settings){.threads = threads});
        svdimg_options *options = options_with(SVDIMG_OPTION_PSNR, 46);
        svdimg_compressed_stack *again;
        assert_int_equal(svdimg_compress_stack(other, &stack, options, &again), SVDIMG_OK);
        assert_int_equal(again->file.size, trip.made->file.size);
        assert_memory_equal(again->file.data, trip.made->file.data, again->file.size);
        svdimg_compressed_stack_free(again);
        svdimg_options_free(options);
        svdimg_context_free(other);
    }
    for (simd_level level = SIMD_BASELINE; level <= SIMD_AVX512; level++) {
        simd_set_ceiling(level);
        assert_ok(try_decode(trip.made->file, NO_TARGET, 0, &copy));
        assert_same_frames(&trip.copy, 0, &copy);
        svdimg_stack_free(&copy);
    }
    trip_end(&trip);
    svdimg_stack_free(&stack);
}

static void the_default_keeps_nothing_hidden(void **state)
{
    (void)state;
    enum { WIDTH = 48, PIXELS = WIDTH * 40, FRAMES = 3 };
    svdimg_stack stack = make_stack(FRAMES, WIDTH, PIXELS / WIDTH, 2, SVDIMG_ENTRIES_UINT16, 1);
    svdimg_compressed_stack *made[2];
    uint64_t seed = 2;
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < (size_t)FRAMES * PIXELS; i++) {
            size_t grey = i + i / PIXELS * PIXELS;
            set(&stack, grey + PIXELS, i % WIDTH < 12 ? 65535 : 0);
            if (i % WIDTH >= 12)
                set(&stack, grey, (double)(random_bits(&seed) % 65536));
        }
        assert_ok(svdimg_compress_stack(context, &stack, NULL, &made[round]));
    }
    assert_false(made[0]->info.lossless);
    assert_int_equal(made[0]->file.size, made[1]->file.size);
    assert_memory_equal(made[0]->file.data, made[1]->file.data, made[0]->file.size);
    svdimg_stack copy;
    assert_ok(
        svdimg_decompress_stack(context, made[0]->file.data, made[0]->file.size, NULL, &copy));
    for (size_t frame = 0; frame < FRAMES; frame++) {
        double squares = 0, low = INFINITY, high = 0;
        for (size_t i = 2 * frame * PIXELS; i < (2 * frame + 1) * PIXELS; i++)
            if (i % WIDTH < 12) {
                squares += pow(get(&stack, i) - get(&copy, i), 2) / (PIXELS / 4.0);
                low = fmin(low, get(&stack, i));
                high = fmax(high, get(&stack, i));
            }
        assert_true(sqrt(squares) <= (high - low) / 100);
    }
    svdimg_compressed_stack_free(made[0]);
    svdimg_compressed_stack_free(made[1]);
    svdimg_stack_free(&copy);
    svdimg_stack_free(&stack);
}

static void what_cannot_be_done_is_refused(void **state)
{
    (void)state;
    svdimg_stack stack = make_stack(3, 20, 12, 1, SVDIMG_ENTRIES_DOUBLE, 11), huge = stack;
    svdimg_compressed_stack *made;
    assert_refused(try_compress(&stack, SVDIMG_OPTION_LOSSLESS, 1, &made), SVDIMG_UNREACHABLE,
                   "whole numbers");
    huge.frame_metadata = NULL;
    huge.frame_stride = 0;
    huge.frames = SVDIMG_MAX_FRAMES + 1;
    assert_refused(try_compress(&huge, NO_TARGET, 0, &made), SVDIMG_OVER_LIMIT, "65535 frames");
    huge.frames = 5000;
    assert_refused(try_compress(&huge, SVDIMG_OPTION_RANK, 2, &made), SVDIMG_OVER_LIMIT,
                   "4096 bands");
    huge.frames = 1;
    assert_refused(try_compress(&huge, SVDIMG_OPTION_RANK, 2, &made), SVDIMG_BAD_ARGUMENT,
                   "across its frames");
    set(&stack, 0, 1e300);
    assert_refused(try_compress(&stack, NO_TARGET, 0, &made), SVDIMG_OVER_LIMIT, "mark them");
    svdimg_stack_free(&stack);
}

static svdimg_status there_and_back(svdimg_context *own, void *stack)
{
    svdimg_compressed_stack *made;
    svdimg_stack copy = {0};
    svdimg_bytes shorter = {0};
    svdimg_status status = svdimg_compress_stack(own, stack, NULL, &made);
    if (status == SVDIMG_OK)
        status = svdimg_truncate(own, made->file.data, made->file.size, 1, &shorter);
    if (status == SVDIMG_OK)
        status = svdimg_decompress_stack(own, shorter.data, shorter.size, NULL, &copy);
    svdimg_compressed_stack_free(made);
    svdimg_bytes_free(&shorter);
    svdimg_stack_free(&copy);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    svdimg_stack stack = make_stack(3, 18, 14, 1, SVDIMG_ENTRIES_FLOAT, 12);
    set(&stack, 30, NAN);
    assert_ok(svdimg_metadata_add(context, &stack.frame_metadata[1], SVDIMG_META_NAME, "b", 1));
    assert_survives_failed_allocations(there_and_back, &stack);
    svdimg_stack_free(&stack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shape_and_type_meets_every_target),
        cmocka_unit_test(flat_and_empty_frames_come_back),
        cmocka_unit_test(targets_are_met_closely),
        cmocka_unit_test(a_faint_frame_keeps_its_own_range),
        cmocka_unit_test(a_few_far_samples_do_not_wipe_out_the_scene),
        cmocka_unit_test(ranks_are_within_a_hundredth_of_lapacks),
        cmocka_unit_test(frames_and_first_ranks_match_the_whole),
        cmocka_unit_test(frames_share_eigenpictures_only_where_that_pays),
        cmocka_unit_test(a_long_stack_is_cut_into_groups),
        cmocka_unit_test(the_frames_axis_is_found_and_strides_change_nothing),
        cmocka_unit_test(a_border_of_fill_does_not_pass_for_the_frames_axis),
        cmocka_unit_test(threads_and_vectors_change_nothing),
        cmocka_unit_test(the_default_keeps_nothing_hidden),
        cmocka_unit_test(what_cannot_be_done_is_refused),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return RUN_TESTS(tests);
}
