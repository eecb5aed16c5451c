/* The knots of a short chi2 series. What the series leaves out of a row has the squared length Σ x R(x)² (see
 * kernels/expansion.h), so they are placed to make that least over the sample's values. */
#include "core/measures/kernel/knots.h"

#include <math.h>

/* Values are binned by their logarithm, down from the largest that scaling allows. A knot is a bin's middle. */
enum { BINS_AN_OCTAVE = 4, OCTAVES = 40, BINS = BINS_AN_OCTAVE * OCTAVES, TOP_EXPONENT = 26, ROUNDS = 6 };

/* Between two bins, (x − k)/(x + k) is the tanh of half their distance in ln. This is its square, as the mean over a
 * bin, so that a knot gets no credit for values that only lie near it. */
static void tabulate_factors(double factors[BINS]) {
    const double half_step = M_LN2 / BINS_AN_OCTAVE / 2;
    for (int apart = 0; apart < BINS; apart++)
        factors[apart] = 1 - (tanh((apart + 0.5) * half_step) - tanh((apart - 0.5) * half_step)) / half_step;
}

static int gap(int a, int b) { return a < b ? b - a : a - b; }

/* The best place for knot `moved`, given the others of the first `count`. */
static int best_place(const double mass[BINS], const double factors[BINS], const int *places, int count, int moved) {
    double rest[BINS], least = INFINITY;
    for (int bin = 0; bin < BINS; bin++) {
        rest[bin] = mass[bin];
        for (int q = 0; q < count; q++) rest[bin] *= q == moved ? 1 : factors[gap(bin, places[q])];
    }
    int best = 0;
    for (int place = 0; place < BINS; place++) {
        double left = 0;
        for (int bin = 0; bin < BINS; bin++) left += rest[bin] * factors[gap(bin, place)];
        if (left < least) least = left, best = place;
    }
    return best;
}

void pt_choose_knots(pt_channel *channel, const pt_item_sample *sample, pt_type records) {
    double mass[BINS] = {0}, factors[BINS];
    for (int i = 0; i < sample->count; i++) {
        for (int64_t k = channel->offset; k < channel->offset + channel->bins; k++) {
            const float x = (float)(pt_real_get(records, pt_item_sample_record(sample, i), k) * channel->scale);
            if (x > 0) mass[pt_min(BINS - 1, pt_max(0, (int)((TOP_EXPONENT - log2f(x)) * BINS_AN_OCTAVE)))] += x;
        }
    }
    tabulate_factors(factors);
    int places[PT_MAX_RANK] = {0};
    for (int q = 0; q < channel->rank; q++) places[q] = best_place(mass, factors, places, q + 1, q);
    for (int round = 0; round < ROUNDS; round++)
        for (int q = 0; q < channel->rank; q++) places[q] = best_place(mass, factors, places, channel->rank, q);
    for (int q = 0; q < channel->rank; q++)
        channel->knots[q] = (float)exp2(TOP_EXPONENT - (places[q] + 0.5) / BINS_AN_OCTAVE);
}
