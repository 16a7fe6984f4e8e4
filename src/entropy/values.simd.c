#include "entropy/values.h"

#include "base/sizes.h"

enum { QUIET_BELOW = 300, POSITION_BITS = 4, MOST_PLAIN_BYTES = 5 };

/* Twice the exponent, plus the next bit: the top bits of the number as a float. */
SIMD_INLINE int32_t half_octaves(int32_t positive)
{
    float value = (float)positive;
    int32_t pattern;
    memcpy(&pattern, &value, sizeof pattern);
    return (pattern >> 22) - 2 * 127;
}

/* Two levels to an octave. Rounding to a float changes nothing below the last level. */
SIMD_INLINE int32_t context_of(int32_t family, int32_t expected)
{
    int32_t level = half_octaves(expected + 4) - 4;
    return family * LEVELS + (level < LEVELS - 1 ? level : LEVELS - 1);
}

SIMD_INLINE int32_t carry_after(carry_rule rule, int32_t carry, int32_t value)
{
    return (carry * rule.decay >> 4) + capped_magnitude(value) * rule.weight;
}

/* What is known of a group before its values. */
typedef struct {
    const int32_t *expected;
    int32_t odd[GROUP];
    int32_t contexts[GROUP]; /* where there is no carry */
} group_model;

SIMD_INLINE void model_group(const row_model *row, size_t start, group_model *group)
{
    group->expected = row->expected + start;
    for (size_t i = 0; i < GROUP; i++)
        group->odd[i] = row->states[start + i] & 1;
#pragma omp simd
    for (size_t i = 0; i < GROUP; i++)
        group->contexts[i] = context_of(group->odd[i], group->expected[i]);
}

SIMD_INLINE int32_t context_at(const group_model *group, size_t i, bool carries, int32_t carry)
{
    return carries ? context_of(group->odd[i], group->expected[i] + carry) : group->contexts[i];
}

/* How likely a group is to hold anything but zeros. The odds grow as the square of an expectation.
 */
SIMD_INLINE int32_t group_expectation(const int32_t *expected, int32_t carry)
{
    int32_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < GROUP; i++) {
        int32_t capped = expected[i] < EXPECTED_UNIT ? expected[i] : EXPECTED_UNIT;
        sum += capped * capped;
    }
    return (sum >> 4) + carry * 16;
}

SIMD_INLINE bool group_is_zero(const int32_t *values)
{
    int32_t any = 0;
#pragma omp simd reduction(| : any)
    for (size_t i = 0; i < GROUP; i++)
        any |= values[i];
    return !any;
}

/* A group's values, taken apart. */
typedef struct {
    int32_t symbols[GROUP], plain[GROUP], plain_lengths[GROUP];
} group_parts;

SIMD_INLINE void split_group(const int32_t *values, const group_model *group, group_parts *parts)
{
#pragma omp simd
    for (size_t i = 0; i < GROUP; i++) {
        int32_t index = ((values[i] < 0 ? -values[i] : values[i]) + group->odd[i]) >> 1;
        int32_t symbol = index < PLAIN_SYMBOLS ? index : half_octaves(index) + 2;
        symbol = symbol < ESCAPE_SYMBOL ? symbol : ESCAPE_SYMBOL;
        int32_t extra = (int32_t)symbol_extra_bits((unsigned)symbol);
        parts->symbols[i] = symbol;
        parts->plain[i] = (index & ((1 << extra) - 1)) << 1 | (values[i] < 0);
        parts->plain_lengths[i] = extra + (index > 0);
    }
}

/* Plain bits, written ahead into room that is known to be there. */
typedef struct {
    uint8_t *next;
    uint64_t pending;
    unsigned count;
} quick_bits;

SIMD_INLINE void put_bits(quick_bits *bits, int32_t value, int32_t count)
{
    bits->pending |= (uint64_t)value << bits->count;
    bits->count += (unsigned)count;
    memcpy(bits->next, &(uint64_t){htole64(bits->pending)}, sizeof bits->pending);
    bits->next += bits->count / 8;
    bits->pending >>= bits->count & 56;
    bits->count %= 8;
}

SIMD_INLINE uint16_t *write_groups(const row_model row, bool carries, const int32_t *values,
                                   quick_bits *bits, uint16_t *token)
{
    int32_t carry = 0;
    for (size_t start = 0; start < row.count; start += GROUP, values += GROUP) {
        int32_t sum = group_expectation(row.expected + start, carry);
        if (sum < QUIET_BELOW) {
            *token++ = (uint16_t)(context_of(FAMILY_QUIET, sum) * SYMBOLS);
            carry = 0;
            if (group_is_zero(values))
                continue;
        }
        group_model group;
        group_parts parts;
        model_group(&row, start, &group);
        split_group(values, &group, &parts);
        size_t first = 0, end = min_size(GROUP, row.count - start);
        if (sum < QUIET_BELOW) {
            while (!values[first])
                first++;
            token[-1] = (uint16_t)(token[-1] + parts.symbols[first]);
            put_bits(bits, (int32_t)first, POSITION_BITS);
            put_bits(bits, parts.plain[first], parts.plain_lengths[first]);
            carry = carry_after(row.carry, 0, values[first++]);
        }
        for (size_t i = first; i < end; i++) {
            *token++ =
                (uint16_t)(context_at(&group, i, carries, carry) * SYMBOLS + parts.symbols[i]);
            put_bits(bits, parts.plain[i], parts.plain_lengths[i]);
            carry = carries ? carry_after(row.carry, carry, values[i]) : 0;
        }
    }
    return token;
}

void SIMD_NAME(write_row)(stream_writer *stream, const row_model *model, const int32_t *values)
{
    uint16_t *token = (uint16_t *)buffer_extend(&stream->tokens, model->count * sizeof *token);
    quick_bits bits = {
        buffer_extend(&stream->plain, model->count * MOST_PLAIN_BYTES + 2 * sizeof(uint64_t)),
        stream->bits.pending, stream->bits.count};
    if (!token || !bits.next)
        return;
    put_bits(&bits, 0, 0);
    token = model->carry.weight ? write_groups(*model, true, values, &bits, token)
                                : write_groups(*model, false, values, &bits, token);
    stream->bits.pending = bits.pending;
    stream->bits.count = bits.count;
    stream->plain.size = (size_t)(bits.next - stream->plain.data);
    stream->tokens.size = (size_t)((uint8_t *)token - stream->tokens.data);
}

SIMD_INLINE int32_t signed_value(int32_t index, int32_t odd, uint32_t negative)
{
    int32_t magnitude = 2 * index - odd, sign = -(int32_t)(negative & 1);
    return ((magnitude > 0 ? magnitude : 0) ^ sign) - sign;
}

/* Reads the plain bits of a value whose symbol is known. */
SIMD_INLINE int32_t read_value(bit_reader *bits, unsigned symbol, int32_t odd)
{
    uint32_t plain = read_bits(bits, symbol_extra_bits(symbol) + (symbol > 0));
    return signed_value((int32_t)(symbol_base(symbol) + plain / 2), odd, plain);
}

/* A whole group with no carry: first its symbols, and then, as a rule, all its signs at once. */
SIMD_INLINE void read_whole_group(stream_reader *stream, const group_model *group,
                                  int32_t *restrict values)
{
    uint32_t symbols[GROUP], signs_before[GROUP], signs = 0, all = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < GROUP; i++) {
        all |= symbols[i] = read_symbol(stream, (size_t)group->contexts[i]);
        signs_before[i] = signs;
        signs += symbols[i] > 0;
    }
    if (all >= PLAIN_SYMBOLS) {
        for (size_t i = 0; i < GROUP; i++)
            values[i] = read_value(&stream->bits, symbols[i], group->odd[i]);
        return;
    }
    uint32_t negative = read_bits(&stream->bits, signs);
#pragma omp simd
    for (size_t i = 0; i < GROUP; i++)
        values[i] = signed_value((int32_t)symbols[i], group->odd[i], negative >> signs_before[i]);
}

SIMD_INLINE void read_groups(stream_reader *stream, const row_model row, bool carries,
                             int32_t *values)
{
    int32_t carry = 0;
    for (size_t start = 0; start < row.count; start += GROUP, values += GROUP) {
        size_t first = 0, end = min_size(GROUP, row.count - start);
        memset(values, 0, GROUP * sizeof *values);
        int32_t sum = group_expectation(row.expected + start, carry);
        if (sum < QUIET_BELOW) {
            unsigned symbol = read_symbol(stream, (size_t)context_of(FAMILY_QUIET, sum));
            carry = 0;
            if (!symbol)
                continue;
            first = read_bits(&stream->bits, POSITION_BITS);
            stream->bits.failed |= first >= end;
            values[first] = read_value(&stream->bits, symbol, row.states[start + first] & 1);
            carry = carry_after(row.carry, 0, values[first++]);
        }
        group_model group;
        model_group(&row, start, &group);
        if (!carries && end - first == GROUP) {
            read_whole_group(stream, &group, values);
            continue;
        }
        for (size_t i = first; i < end; i++) {
            unsigned symbol = read_symbol(stream, (size_t)context_at(&group, i, carries, carry));
            values[i] = read_value(&stream->bits, symbol, group.odd[i]);
            carry = carries ? carry_after(row.carry, carry, values[i]) : 0;
        }
    }
}

void SIMD_NAME(read_row)(stream_reader *stream, const row_model *model, int32_t *values)
{
    stream_reader own = *stream; /* a copy that can live in registers */
    if (model->carry.weight)
        read_groups(&own, *model, true, values);
    else
        read_groups(&own, *model, false, values);
    *stream = own;
}

void SIMD_NAME(advance_states)(uint8_t *restrict states, const int32_t *restrict values,
                               size_t count)
{
    for (size_t start = 0; start < count; start += GROUP)
#pragma omp simd
        for (size_t x = start; x < start + GROUP; x++) {
            int32_t index = ((values[x] < 0 ? -values[x] : values[x]) + (states[x] & 1)) >> 1;
            states[x] = (uint8_t)next_state(states[x], index & 1);
        }
}
