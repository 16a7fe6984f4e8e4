/* Between stacks and arrays as NumPy holds them. */
#include "base/context.h"
#include "base/options.h"
#include "base/random.h"
#include "stack/samples.h"

enum { PROBES = 4096, LAGS = 3 };

/* How much a difference in length tells, beside one in the data. */
static const double LENGTH_WEIGHT = 0.2;

static double entry_at(const svdimg_array *array, const size_t *index)
{
    const char *entry = array->data;
    for (int axis = 0; axis < 3; axis++)
        entry += (ptrdiff_t)index[axis] * array->strides[axis];
    matrix_view one = matrix_of(entry, array->type, 1, 1);
    double value;
    SIMD_CALL(read_doubles)(&one, (matrix_block){0, 0, 1, 1}, 1, &value, 0);
    return value;
}

/* The entry farthest from 0 among some. Where a number such as -9999 marks gaps, it is that. */
static double likely_fill(const svdimg_array *array)
{
    uint64_t seed = 0;
    double farthest = 0;
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t index[3];
        for (int i = 0; i < 3; i++)
            index[i] = random_bits(&seed) % array->shape[i];
        double entry = entry_at(array, index);
        farthest = isfinite(entry) && fabs(entry) > fabs(farthest) ? entry : farthest;
    }
    return farthest;
}

/* How much entries `lag` apart along an axis differ. Roots keep a few outliers from deciding.
 * The edges of a fill count only where there is nothing else, as in a mask. */
static double roughness(const svdimg_array *array, int axis, size_t lag, double fill)
{
    uint64_t seed = 0;
    double sum = 0, with_fill = 0;
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t index[3];
        for (int i = 0; i < 3; i++)
            index[i] = random_bits(&seed) % (array->shape[i] - (i == axis ? lag : 0));
        double from = entry_at(array, index);
        index[axis] += lag;
        double to = entry_at(array, index), difference = fabs(to - from);
        double root = isfinite(difference) ? sqrt(difference) : 0;
        sum += from != fill && to != fill ? root : 0;
        with_fill += root;
    }
    return sum > 0 ? sum * sum : with_fill * with_fill;
}

/* The middle axis lies within a frame either way, and the frame's other axis is the one like it. */
static double unlikeness_to_middle(const svdimg_array *array, int axis, double fill)
{
    double sum = 0, lags = 0;
    size_t shorter = min_size(array->shape[axis], array->shape[1]);
    for (size_t lag = 1; lag < min_size(shorter, 1 << LAGS); lag *= 2, lags++) {
        double ours = roughness(array, axis, lag, fill), middle = roughness(array, 1, lag, fill);
        sum += ours == middle ? 0 : fabs(log(ours / middle));
    }
    return sum / fmax(lags, 1) +
           LENGTH_WEIGHT * fabs(log((double)array->shape[axis] / (double)array->shape[1]));
}

static bool frames_lie_last(const svdimg_array *array)
{
    if (array->shape[0] <= 1 || array->shape[1] == 0 || array->shape[2] <= 1)
        return array->shape[0] > 1 && array->shape[2] == 1;
    double fill = likely_fill(array);
    return unlikeness_to_middle(array, 2, fill) > unlikeness_to_middle(array, 0, fill);
}

/* Which of an array's axes is which, or -1. */
typedef struct {
    int frames, rows, channels; /* the columns follow the rows */
} axis_roles;

static axis_roles roles_of(svdimg_arrangement arrangement, bool has_channels)
{
    if (arrangement == SVDIMG_FRAME_ALONE)
        return (axis_roles){-1, 0, has_channels ? 2 : -1};
    bool first = arrangement == SVDIMG_FRAMES_FIRST;
    return (axis_roles){first ? 0 : 2, first ? 1 : 0, has_channels ? 3 : -1};
}

static svdimg_status find_arrangement(svdimg_context *context, const svdimg_array *array,
                                      const svdimg_options *options, svdimg_arrangement *found)
{
    bool told = option_given(options, SVDIMG_OPTION_FRAME_AXIS);
    double axis = option_value(options, SVDIMG_OPTION_FRAME_AXIS, 0);
    if (axis != 0 && axis != -1 && axis != 2)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "frames lie along the first axis or the last");
    if (array->axes < 2 || array->axes > SVDIMG_MAX_AXES)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "a picture, a matrix or a stack has 2 to 4 axes, and this array has %d",
                    array->axes);
    size_t last = array->shape[array->axes - 1];
    bool is_colour = last == 3 || (last == 4 && is_picture_type(array->type));
    if (array->axes == 4 && !is_colour)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "four axes are frames, rows, columns and 3 colours, but the last has %zu; "
                    "reshape the array to three",
                    last);
    if (array->axes == 2 ||
        (array->axes == 3 && !told && is_colour && is_picture_type(array->type)))
        *found = SVDIMG_FRAME_ALONE;
    else if (told || array->axes == 4 ? axis != 0 : frames_lie_last(array))
        *found = SVDIMG_FRAMES_LAST;
    else
        *found = SVDIMG_FRAMES_FIRST;
    return SVDIMG_OK;
}

svdimg_status svdimg_stack_from_array(svdimg_context *context, const svdimg_array *array,
                                      const svdimg_options *options, svdimg_stack *stack)
{
    CALL(context);
    *stack = (svdimg_stack){0};
    if (!array->data || (unsigned)array->type > SVDIMG_ENTRIES_DOUBLE)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the array has no numbers of a known type");
    svdimg_stack view = {.frames = 1, .channels = 1, .type = array->type, .data = array->data};
    TRY(find_arrangement(context, array, options, &view.arrangement));
    axis_roles roles =
        roles_of(view.arrangement, array->axes > (view.arrangement == SVDIMG_FRAME_ALONE ? 2 : 3));
    view.height = array->shape[roles.rows];
    view.row_stride = array->strides[roles.rows];
    view.width = array->shape[roles.rows + 1];
    view.column_stride = array->strides[roles.rows + 1];
    if (roles.frames >= 0) {
        view.frames = array->shape[roles.frames];
        view.frame_stride = array->strides[roles.frames];
    }
    if (roles.channels >= 0) {
        view.channels = (int)array->shape[roles.channels];
        view.channel_stride = array->strides[roles.channels];
    }
    TRY(stack_check(context, &view));
    *stack = view;
    return SVDIMG_OK;
}

static void set_axis(svdimg_array *array, int axis, size_t length, ptrdiff_t stride)
{
    if (axis < 0)
        return;
    array->shape[axis] = length;
    array->strides[axis] = stride;
    array->axes++;
}

svdimg_array svdimg_stack_as_array(const svdimg_stack *stack)
{
    svdimg_array array = {.data = stack->data, .type = stack->type};
    axis_roles roles = roles_of(stack->arrangement, stack->channels > 1);
    set_axis(&array, roles.frames, stack->frames, stack->frame_stride);
    set_axis(&array, roles.rows, stack->height, stack->row_stride);
    set_axis(&array, roles.rows + 1, stack->width, stack->column_stride);
    set_axis(&array, roles.channels, (size_t)stack->channels, stack->channel_stride);
    return array;
}
