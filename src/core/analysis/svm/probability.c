/* Platt's sigmoid, as Lin, Lin and Weng fit it (Machine Learning 68, 2007), and the second method of Wu, Lin and Weng
 * for coupling pairs (JMLR 5, 2004). */
#include "core/analysis/svm/probability.h"

#include "core/analysis/svm/samples.h"

static double probability_at(double z) { return 1 / (1 + exp(z)); }

/* The cross-entropy of a sigmoid, with its gradient and Hessian in (a, b). */
typedef struct {
    double value, a, b, aa, ab, bb;
} loss;

/* The targets are drawn in from 1 and 0, which keeps the fit finite when the classes do not overlap. */
static loss loss_at(pt_sigmoid s, const double *decisions, int64_t count, int64_t positives) {
    const double high = 1 - 1 / ((double)positives + 2), low = 1 / ((double)(count - positives) + 2);
    loss l = {.aa = 1e-12, .bb = 1e-12};
    for (int64_t i = 0; i < count; i++) {
        const double x = decisions[i], z = s.a * x + s.b, target = i < positives ? high : low, p = probability_at(z);
        l.value += target * z + fmax(-z, 0) + log1p(exp(-fabs(z)));
        l.a += (target - p) * x;
        l.b += target - p;
        l.aa += p * (1 - p) * x * x;
        l.ab += p * (1 - p) * x;
        l.bb += p * (1 - p);
    }
    return l;
}

/* Newton's method, with steps halved until the loss falls enough. */
pt_sigmoid pt_sigmoid_fit(const double *decisions, int64_t count, int64_t positives) {
    enum { MOST_STEPS = 100, MOST_HALVINGS = 33, CERTAIN = 30 };
    /* A class may have no item of any weight. */
    if (positives == 0 || positives == count)
        return (pt_sigmoid){0, CERTAIN * ((positives == 0) - (positives == count))};
    pt_sigmoid s = {0, log(((double)(count - positives) + 1) / ((double)positives + 1))};
    loss here = loss_at(s, decisions, count, positives);
    for (int step = 0; step < MOST_STEPS && fmax(fabs(here.a), fabs(here.b)) >= 1e-5; step++) {
        const double determinant = here.aa * here.bb - here.ab * here.ab;
        pt_sigmoid move = {(here.ab * here.b - here.bb * here.a) / determinant,
                           (here.ab * here.a - here.aa * here.b) / determinant};
        for (int halvings = 0;; halvings++, move.a /= 2, move.b /= 2) {
            if (halvings > MOST_HALVINGS) return s;
            const pt_sigmoid next = {s.a + move.a, s.b + move.b};
            const loss there = loss_at(next, decisions, count, positives);
            if (!(there.value < here.value + 1e-4 * (here.a * move.a + here.b * move.b))) continue;
            s = next;
            here = there;
            break;
        }
    }
    return s;
}

/* With r_ij = P(i | i or j), p minimises Σ (r_ji p_i − r_ij p_j)² = pᵀQp under Σ p = 1. So Q p is constant, and p is in
 * proportion to (Q + 11ᵀ)⁻¹ 1. That matrix is positive definite, so elimination needs no pivots. */
void pt_couple_pairs(const double *decisions, const double *a, const double *b, int64_t classes, double *scratch,
                     double *p) {
    double *q = scratch;
    for (int64_t i = 0; i < classes; i++) q[i * classes + i] = p[i] = 1;
    PT_EACH_CLASS_PAIR (pair, classes) {
        const int64_t n = pair.number, i = pair.first, j = pair.second;
        const double r = fmin(fmax(probability_at(a[n] * decisions[n] + b[n]), 1e-7), 1 - 1e-7);
        q[i * classes + i] += (1 - r) * (1 - r);
        q[j * classes + j] += r * r;
        q[i * classes + j] = 1 - r * (1 - r);
    }
    for (int64_t k = 0; k < classes; k++) { /* on the upper triangle alone */
        for (int64_t i = k + 1; i < classes; i++) {
            const double ratio = q[k * classes + i] / q[k * classes + k];
            for (int64_t j = i; j < classes; j++) q[i * classes + j] -= ratio * q[k * classes + j];
            p[i] -= ratio * p[k];
        }
    }
    for (int64_t i = classes - 1; i >= 0; i--) {
        for (int64_t j = i + 1; j < classes; j++) p[i] -= q[i * classes + j] * p[j];
        p[i] /= q[i * classes + i];
    }
    double sum = 0;
    for (int64_t i = 0; i < classes; i++) sum += p[i] = fmax(p[i], 0);
    for (int64_t i = 0; i < classes; i++) p[i] /= sum;
}
