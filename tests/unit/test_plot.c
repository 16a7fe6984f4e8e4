/* Escaping, axes and crowded plots. */
#include "unit/support.h"

#include "base/random.h"
#include "base/sizes.h"
#include "report/markup.h"
#include "report/plot.h"

static const char *text_of(byte_buffer *buffer)
{
    buffer_integer(buffer, 0, 1);
    assert_false(buffer->failed);
    return (const char *)buffer->data;
}

static void any_bytes_become_valid_text(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"<&>", "&#60;&#38;&#62;"},
        {"\"'", "&#34;&#39;"},
        {"é€😀", "é€😀"},
        {"ééééé", "ééé…"},
        {"abcd", "abcd"},
        {"\x01\x7f", "&#65533;&#65533;"},
        {"\xc0\xbc", "&#65533;&#65533;"},                         /* an overlong < */
        {"\xed\xa0\x80", "&#65533;&#65533;&#65533;"},             /* a surrogate */
        {"\xef\xbf\xbf", "&#65533;"},                             /* U+FFFF, which XML forbids */
        {"\xf4\x90\x80\x80", "&#65533;&#65533;&#65533;&#65533;"}, /* past U+10FFFF */
        {"\xe2<", "&#65533;&#60;"},
        {"\xf0\x9f", "&#65533;&#65533;"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        byte_buffer markup = {0};
        markup_text(&markup, cases[i][0], 4);
        assert_string_equal(text_of(&markup), cases[i][1]);
        buffer_free(&markup);
    }
}

static void ticks_are_round_numbers(void **state)
{
    (void)state;
    static const struct {
        plot_axis axis;
        const char *labels;
    } cases[] = {
        {{.low = -0.25, .high = 0.31}, "−0.3 −0.2 −0.1 0 0.1 0.2 0.3 0.4 "},
        {{.high = 0.17, .kind = AXIS_PERCENT}, "0% 5% 10% 15% 20% "},
        {{.low = 1, .high = 64, .kind = AXIS_COUNT}, "1 10 20 30 40 50 60 "},
        {{.low = 1, .high = 1, .kind = AXIS_COUNT}, "1 "},
        {{.low = 0.03, .high = 260, .log = true, .zero = true}, "0.01 0.1 1 10 100 1000 0 "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        axis_scale scale = axis_fit(cases[i].axis);
        byte_buffer labels = {0};
        for (size_t t = 0; t < scale.tick_count; t++) {
            axis_write_tick(&scale, scale.ticks[t], &labels);
            buffer_text(&labels, " ");
        }
        assert_string_equal(text_of(&labels), cases[i].labels);
        buffer_free(&labels);
    }
}

static void any_range_gets_a_usable_axis(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        double size = pow(10, 200 * random_uniform(&seed) - 100);
        double span = trial % 5 ? size * pow(10, 28 * random_uniform(&seed) - 16) : 0;
        double low = trial % 4 == 0 ? -size : size;
        axis_scale scale = axis_fit((plot_axis){.low = low, .high = low + span, .log = trial % 2});
        assert_in_range(scale.tick_count, 2, 10);
        for (size_t t = 1; t < scale.tick_count; t++)
            assert_true(axis_position(&scale, scale.ticks[t]) >
                        axis_position(&scale, scale.ticks[t - 1]) + 0.05);
        assert_true(axis_position(&scale, low) <= axis_position(&scale, low + span));
    }
}

static void a_crowded_plot_stays_small(void **state)
{
    (void)state;
    enum { COUNT = 100000 };
    static double values[COUNT];
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 10 * random_uniform(&seed);
    byte_buffer svg = {0};
    plot_layout layout = {.x = {.low = 1, .high = COUNT, .kind = AXIS_COUNT}, .y = {.high = 100}};
    plot panel = plot_open_panel(&svg, &layout);
    plot_bars(&panel, values, 0, COUNT, PLOT_GREY);
    plot_points(&panel, values, values + 1, 2, COUNT / 2, NULL);
    assert_null(strstr(text_of(&svg), "nan"));
    assert_in_range(svg.size, 10000, 60000);
    buffer_free(&svg);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_become_valid_text),
        cmocka_unit_test(ticks_are_round_numbers),
        cmocka_unit_test(any_range_gets_a_usable_axis),
        cmocka_unit_test(a_crowded_plot_stays_small),
    };
    return RUN_TESTS(tests);
}
