/* Placing one item among laid-out landmarks, for the CPU and the GPU: the rule of EmbedSOM (Kratochvíl et al. 2020),
 * written in distances alone, so that it needs no coordinates and has no limit on their number. */
#pragma once

#include "core/base/sizes.h"
#include "kernels/map_plane.h"

#include <math.h>

#define PT_GRAVITY 1e-5 /* γ: a faint pull to the anchors, which settles what their pairs leave open */

/* The m nearest landmarks in order, ties to the lower index. Most are dropped by one comparison. */
PT_SHARED void pt_anchors_find(const pt_placement_rule *rule, const pt_projection *items, int64_t item,
                               pt_anchor *anchors, int64_t m) {
    for (int64_t landmark = 0; landmark < rule->count; landmark++) {
        const double distance = pt_real_get(items->precision, items->distances, item * rule->count + landmark);
        if (landmark >= m && distance >= anchors[m - 1].distance) continue;
        int64_t j = pt_min(landmark, m - 1);
        for (; j > 0 && anchors[j - 1].distance > distance; j--) anchors[j] = anchors[j - 1];
        const pt_anchor anchor = {distance, 0, landmark};
        anchors[j] = anchor;
    }
    if (items->squared)
        for (int64_t j = 0; j < m; j++) anchors[j].distance = sqrt(anchors[j].distance);
}

/* s_j = exp(boost (μ − d_j) / σ) (1 − exp(10 (d_j / d_m − 1))), where μ and σ weight the j-th distance by 1 / j. The
 * second factor fades out a landmark that is about to leave the nearest k, which keeps the map continuous. */
PT_SHARED void pt_anchors_score(const pt_placement_rule *rule, pt_anchor *anchors, int64_t m) {
    double weights = 0, mean = 0, variance = 0;
    for (int64_t j = 0; j < m; j++) {
        weights += 1.0 / (double)(j + 1);
        mean += anchors[j].distance / (double)(j + 1);
    }
    mean /= weights;
    for (int64_t j = 0; j < m; j++)
        variance += (anchors[j].distance - mean) * (anchors[j].distance - mean) / (double)(j + 1);
    const double spread = sqrt(variance / weights);
    const bool all_equally_far = spread <= 1e-6 * mean;
    for (int64_t j = 0; j < rule->k; j++) {
        const double d = anchors[j].distance;
        const double fade = m > rule->k ? 1 - exp(10 * (d / anchors[m - 1].distance - 1)) : 1;
        anchors[j].score = all_equally_far ? 1 : exp(rule->boost * (mean - d) / spread) * fade;
    }
}

/* By the law of cosines, the item's foot on the line from anchor a to anchor b is a share t of the way. Its image
 * should be so too, along h = y_b − y_a. This is the point y with the least
 *     Σ_pairs w (offset of y from y_a + t h, along h)² + γ Σ_j s_j |y − y_j|²,
 * where w = s_a s_b (1 + |h|²)^−adjust exp(−(t − ½)²). It is found relative to the nearest anchor, so that a map far
 * from the origin loses no digits. */
PT_SHARED pt_point pt_anchors_locate(const pt_placement_rule *rule, const pt_anchor *anchors) {
    const pt_point origin = rule->xy[anchors[0].landmark];
    pt_symmetric stiffness = {0, 0, 0};
    pt_point pull = {0, 0};
    for (int64_t i = 0; i < rule->k; i++) {
        const pt_anchor a = anchors[i];
        const pt_point from = pt_point_minus(rule->xy[a.landmark], origin);
        stiffness.xx += PT_GRAVITY * a.score;
        stiffness.yy += PT_GRAVITY * a.score;
        pull = pt_point_step(pull, PT_GRAVITY * a.score, from);
        for (int64_t j = i + 1; j < rule->k; j++) {
            const pt_anchor b = anchors[j];
            const pt_point h = pt_point_minus(rule->xy[b.landmark], rule->xy[a.landmark]);
            const double h2 = pt_point_dot(h, h), grid_h2 = h2 * rule->scale * rule->scale;
            const double apart = rule->distances[a.landmark * rule->count + b.landmark];
            const double off_middle = (a.distance - b.distance) * (a.distance + b.distance) / (2 * apart * apart);
            /* Past 30, w is 0 anyway. The test also drops the infinities and NaNs of landmarks that coincide. */
            if (grid_h2 < 1e-10 || !(fabs(off_middle) < 30)) continue;
            const double w = a.score * b.score * exp(-rule->adjust * log(1 + grid_h2) - off_middle * off_middle);
            pt_symmetric_add_outer(&stiffness, w / h2, h);
            pull = pt_point_step(pull, w * (0.5 + off_middle + pt_point_dot(h, from) / h2), h);
        }
    }
    return pt_point_step(origin, 1, pt_symmetric_apply(pt_symmetric_inverse(stiffness), pull));
}

PT_SHARED void pt_item_project(const pt_placement_rule *rule, const pt_projection *items, int64_t item) {
    const int64_t m = pt_min(rule->k + 1, rule->count);
    pt_anchor *anchors = items->anchors + item * m;
    pt_anchors_find(rule, items, item, anchors, m);
    pt_anchors_score(rule, anchors, m);
    items->xy[item] = pt_anchors_locate(rule, anchors);
}
