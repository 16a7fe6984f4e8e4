#include "entropy/distributions.h"

#include "base/sizes.h"
#include "kernels/geometric.h"

enum { ODDS_BITS = 2, ODDS_LIMIT = 20 << ODDS_BITS, ODDS_PER_LEVEL = 3, TAIL_BITS = 3 };

/* The odds that a magnitude is not 0, and that one not 0 is not 1, as geometric codes. */
typedef struct {
    int32_t first, second;
} distribution_odds;

static const distribution_odds FIRST_ODDS = {-24, -20};

/* How the odds of going on change with the magnitude: from a heavy tail to a Gaussian one. */
static const struct {
    double rise, fall;
} TAILS[1 << TAIL_BITS] = {{1, 0},        {0.5, 0},       {0.25, 0},     {0.125, 0},
                           {0.125, 0.25}, {0.125, 0.625}, {0.125, 1.25}, {0.0625, 1.5}};

typedef struct {
    unsigned tail;
    size_t begin[FAMILIES], end[FAMILIES]; /* the levels in use */
    distribution_odds odds[CONTEXTS];
} distribution_choice;

/* The chance that a magnitude which reached this symbol, above 0, goes past it. */
static double chance_of_passing(int32_t second, unsigned tail, unsigned symbol)
{
    if (symbol == ESCAPE_SYMBOL)
        return 0;
    double start = geometric_value(second, ODDS_BITS), steps = symbol_base(symbol) - 1;
    double odds = (start + TAILS[tail].rise * steps) * (start + 1);
    double chance = odds / (odds + (start + 1 + TAILS[tail].fall * steps));
    for (unsigned i = 0; i < symbol_extra_bits(symbol); i++)
        chance = chance < 0x1p-40 ? 0 : chance * chance;
    return chance;
}

static void build_distribution(distribution_odds odds, unsigned tail, distribution *built)
{
    double first = geometric_value(odds.first, ODDS_BITS), reached = first / (first + 1);
    built->starts[0] = 0;
    for (unsigned symbol = 1; symbol <= SYMBOLS; symbol++) {
        unsigned beyond = (unsigned)(reached * ((1 << PRECISION) - SYMBOLS)) + SYMBOLS - symbol;
        built->starts[symbol] = (uint16_t)((1 << PRECISION) - beyond);
        reached =
            beyond > SYMBOLS - symbol ? reached * chance_of_passing(odds.second, tail, symbol) : 0;
    }
    for (unsigned symbol = 0; symbol < SYMBOLS; symbol++) {
        size_t begin = divide_up(built->starts[symbol], 1 << (PRECISION - LOOKUP_BITS));
        size_t end = divide_up(built->starts[symbol + 1], 1 << (PRECISION - LOOKUP_BITS));
        memset(built->lookup + begin, (int)symbol, end - begin);
    }
}

static void build_distributions(const distribution_choice *choice, distribution *distributions)
{
    distribution unused;
    build_distribution(FIRST_ODDS, choice->tail, &unused);
    for (size_t context = 0; context < CONTEXTS; context++) {
        size_t family = context / LEVELS, level = context % LEVELS;
        if (level >= choice->begin[family] && level < choice->end[family])
            build_distribution(choice->odds[context], choice->tail, &distributions[context]);
        else
            distributions[context] = unused;
    }
}

static distribution_odds predicted_odds(const distribution_choice *choice, size_t family,
                                        size_t level)
{
    bool is_first = level == choice->begin[family];
    distribution_odds before = is_first ? FIRST_ODDS : choice->odds[family * LEVELS + level - 1];
    int32_t rise = ODDS_PER_LEVEL * (is_first ? (int32_t)level : 1);
    return (distribution_odds){before.first + rise, before.second + rise};
}

/* What one of a distribution's two numbers is fitted to. */
typedef struct {
    const uint64_t *counts;
    unsigned tail, last_symbol;
    bool second;
    int32_t predicted;
    uint64_t above_zero;
} odds_fit;

static double bits_with(const odds_fit *fit, int32_t code)
{
    double bits = signed_length(code - fit->predicted), reached = 1;
    if (!fit->second) {
        float odds = geometric_value(code, ODDS_BITS);
        return bits + (double)fit->counts[0] * log2f(1 + odds) +
               (double)fit->above_zero * log2f(1 + 1 / odds);
    }
    for (unsigned symbol = 1; symbol <= fit->last_symbol; symbol++) {
        double passed = reached * chance_of_passing(code, fit->tail, symbol);
        if (fit->counts[symbol])
            bits -= (double)fit->counts[symbol] * log2f((float)(reached - passed + 0x1p-15));
        reached = passed < 0x1p-40 ? 0 : passed;
    }
    return bits;
}

/* Walks downhill from the guess. Returns the bits. */
static double fit_odds(const odds_fit *fit, double guess, int32_t *code)
{
    *code = geometric_code(guess, ODDS_BITS, ODDS_LIMIT);
    double best = bits_with(fit, *code);
    for (int32_t direction = -1, start = *code; direction <= 1 && *code == start; direction += 2)
        while (direction * *code < ODDS_LIMIT) {
            double bits = bits_with(fit, *code + direction);
            if (bits > best)
                break;
            best = bits;
            *code += direction;
        }
    double unchanged = fit->predicted <= ODDS_LIMIT ? bits_with(fit, fit->predicted) : INFINITY;
    if (unchanged < best)
        *code = fit->predicted;
    return fmin(best, unchanged);
}

static double fit_distribution(const uint64_t *counts, unsigned tail, distribution_odds predicted,
                               distribution_odds *odds)
{
    odds_fit fit = {.counts = counts, .tail = tail, .predicted = predicted.first};
    double excess = 0.5;
    for (unsigned symbol = 1; symbol < SYMBOLS; symbol++) {
        fit.above_zero += counts[symbol];
        fit.last_symbol = counts[symbol] ? symbol : fit.last_symbol;
        excess +=
            (double)counts[symbol] * (symbol == ESCAPE_SYMBOL ? 0x1p15 : symbol_base(symbol) - 1);
    }
    double above_zero = (double)fit.above_zero + 0.5;
    double bits = fit_odds(&fit, above_zero / ((double)counts[0] + 0.5), &odds->first);
    fit.second = true;
    fit.predicted = predicted.second;
    return bits + fit_odds(&fit, excess / above_zero, &odds->second);
}

static double fit_distributions(symbol_counts counts, distribution_choice *choice)
{
    double bits = 0;
    for (size_t family = 0; family < FAMILIES; family++)
        for (size_t level = choice->begin[family]; level < choice->end[family]; level++) {
            size_t context = family * LEVELS + level;
            bits += fit_distribution(counts[context], choice->tail,
                                     predicted_odds(choice, family, level), &choice->odds[context]);
        }
    return bits;
}

static distribution_choice choose_distributions(symbol_counts counts)
{
    static const uint64_t none[SYMBOLS];
    distribution_choice best = {.tail = 3};
    for (size_t context = 0; context < CONTEXTS; context++)
        if (memcmp(counts[context], none, sizeof none) != 0) {
            if (!best.end[context / LEVELS])
                best.begin[context / LEVELS] = context % LEVELS;
            best.end[context / LEVELS] = context % LEVELS + 1;
        }
    double best_bits = fit_distributions(counts, &best);
    for (int direction = 1; direction >= -1 && best.tail == 3; direction -= 2)
        for (distribution_choice trial = best;
             (trial.tail += (unsigned)direction) < COUNT_OF(TAILS);) {
            double bits = fit_distributions(counts, &trial);
            if (bits >= best_bits)
                break;
            best = trial;
            best_bits = bits;
        }
    return best;
}

void distributions_write(bit_writer *writer, symbol_counts counts,
                         distribution distributions[CONTEXTS])
{
    distribution_choice choice = choose_distributions(counts);
    write_bits(writer, choice.tail, TAIL_BITS);
    for (size_t family = 0; family < FAMILIES; family++) {
        write_unsigned(writer, choice.begin[family]);
        write_unsigned(writer, choice.end[family] - choice.begin[family]);
        for (size_t level = choice.begin[family]; level < choice.end[family]; level++) {
            distribution_odds predicted = predicted_odds(&choice, family, level);
            write_signed(writer, choice.odds[family * LEVELS + level].first - predicted.first);
            write_signed(writer, choice.odds[family * LEVELS + level].second - predicted.second);
        }
    }
    build_distributions(&choice, distributions);
}

void distributions_read(bit_reader *reader, distribution distributions[CONTEXTS])
{
    distribution_choice choice = {.tail = read_bits(reader, TAIL_BITS)};
    for (size_t family = 0; family < FAMILIES; family++) {
        choice.begin[family] = read_unsigned(reader, LEVELS);
        choice.end[family] =
            choice.begin[family] + read_unsigned(reader, LEVELS - choice.begin[family]);
        for (size_t level = choice.begin[family]; level < choice.end[family]; level++) {
            distribution_odds predicted = predicted_odds(&choice, family, level);
            distribution_odds *odds = &choice.odds[family * LEVELS + level];
            odds->first = read_change(reader, predicted.first, ODDS_LIMIT);
            odds->second = read_change(reader, predicted.second, ODDS_LIMIT);
        }
    }
    build_distributions(&choice, distributions);
}
