#include "codec/search.h"

#include "base/context.h"

#include <math.h>

/* The windows are 0.09 dB and 1.8%. */
const search_rule SEARCH_BY_ERROR = {-1.335, 0.0207, true}, SEARCH_BY_SIZE = {1.1, 0.018, true};

enum { MAX_TRIALS = 40, MAX_ESTIMATES = 5 };

/* In ln(step). A bracket narrower than the second holds a jump, not a slope. */
static const double LONGEST_MOVE = 2, NARROWEST_BRACKET = 5e-4;

/* In ln(step). Estimates are at least this far apart, so that they show a slope. */
static const double SLOPE_BASE = 0.12;

typedef struct {
    double place, margin; /* ln(step), and what it gave */
    bool known;
} search_point;

/* As seen between two points, within reason, or else as assumed. */
static double slope_between(const step_search *search, search_point last, search_point before)
{
    double slope = search->rule.slope;
    if (!before.known || !isfinite(last.margin + before.margin))
        return slope;
    double seen = (last.margin - before.margin) / (last.place - before.place);
    return slope * fmin(fmax(seen / slope, 0.1), 3);
}

/* For before the target is bracketed. */
static double extrapolate(const step_search *search, search_point last, search_point before,
                          double aim)
{
    double move = (aim - last.margin) / slope_between(search, last, before);
    return last.place + fmin(fmax(move, -LONGEST_MOVE), LONGEST_MOVE);
}

/* Every third try halves the bracket, in case the line between its ends misleads. */
static double interpolate(search_point met, search_point missed, double aim, int trials)
{
    double share = (met.margin - aim) / (met.margin - missed.margin);
    if (!isfinite(share) || (trials > 3 && trials % 3 == 1))
        share = 0.5;
    return met.place + fmin(fmax(share, 0.02), 0.98) * (missed.place - met.place);
}

static double margin_of(const step_search *search, const step_result *result)
{
    return result->amount > 0 ? log(search->limit / result->amount) : INFINITY;
}

static svdimg_status search_once(const step_search *search, bool held, step_result *result)
{
    double least = log(search->least), most = log(search->most), aim = search->rule.window / 2;
    double place = fmin(fmax(log(search->first), least), most);
    search_point met = {0}, missed = {0}, before = {0};
    for (int trials = 1; trials <= MAX_TRIALS; trials++) {
        TRY(search->trial(search->job, result->step = exp(place), held, &result->amount));
        search_point last = {place, margin_of(search, result), true};
        *(last.margin >= 0 ? &met : &missed) = last;
        if (last.margin >= 0 && last.margin <= search->rule.window)
            return SVDIMG_OK;
        if (met.known && missed.known) {
            if (fabs(met.place - missed.place) < NARROWEST_BRACKET)
                break;
            place = interpolate(met, missed, aim, trials);
        } else {
            place = fmin(fmax(extrapolate(search, last, before, aim), least), most);
            if (place == last.place)
                break;
        }
        before = last;
    }
    /* A coder that refits as it goes may not repeat a result, so be ready to back off further. */
    double retreat = copysign(NARROWEST_BRACKET, search->rule.slope);
    for (place = met.place;
         result->amount > search->limit && met.known && place >= least && place <= most;
         retreat *= 4) {
        TRY(search->trial(search->job, result->step = exp(place), held, &result->amount));
        place += retreat;
    }
    return SVDIMG_OK;
}

svdimg_status aim_search(step_search *search, step_trial *estimate)
{
    double least = log(search->least), most = log(search->most);
    double place = fmin(fmax(log(search->first), least), most), slope = search->rule.slope;
    search_point before = {0};
    for (int tries = 0; tries < MAX_ESTIMATES; tries++) {
        step_result result;
        TRY(estimate(search->job, exp(place), false, &result.amount));
        search_point last = {place, margin_of(search, &result), true};
        slope = slope_between(search, last, before);
        double move = fmin(fmax(-last.margin / slope, -LONGEST_MOVE), LONGEST_MOVE);
        search->first = exp(place + move);
        if (before.known && fabs(move) < 2 * SLOPE_BASE)
            break;
        place = fmin(fmax(place + copysign(fmax(fabs(move), SLOPE_BASE), move), least), most);
        if (place == last.place)
            break;
        before = last;
    }
    search->rule.slope = slope;
    return SVDIMG_OK;
}

svdimg_status search_step(step_search search, step_result *result)
{
    TRY(search_once(&search, false, result));
    double margin = margin_of(&search, result);
    if (!search.rule.holds_choices || margin <= search.rule.window || !isfinite(margin))
        return SVDIMG_OK;
    search.first = result->step;
    return search_once(&search, true, result);
}
