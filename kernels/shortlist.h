/* A shortlist keeps the nearest few of the neighbours that it is offered, whatever the order of the offers.
 *
 * It is a binary heap that is always full, with its farthest entry first. So an offer that does not precede that entry
 * costs one comparison. It starts as copies of one placeholder, and only what precedes that can enter. */
#pragma once

#include "core/base/linkage.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double distance;
    int64_t item;
} pt_neighbor;

#define PT_NO_ITEM INT64_MAX

/* Nearest first, ties to the lower index. */
PT_SHARED bool pt_neighbor_precedes(pt_neighbor a, pt_neighbor b) {
    return a.distance < b.distance || (a.distance == b.distance && a.item < b.item);
}

/* The placeholder that admits this entry and all that precede it. */
PT_SHARED pt_neighbor pt_neighbor_behind(pt_neighbor entry) {
    entry.item += entry.item != PT_NO_ITEM;
    return entry;
}

PT_SHARED void pt_shortlist_fill(pt_neighbor *list, int64_t length, pt_neighbor placeholder) {
    for (int64_t i = 0; i < length; i++) list[i] = placeholder;
}

/* Drops the farthest entry for this one. */
PT_SHARED void pt_shortlist_replace(pt_neighbor *list, int64_t length, pt_neighbor entry) {
    int64_t hole = 0;
    for (int64_t child = 1; child < length; child = 2 * hole + 1) {
        if (child + 1 < length && pt_neighbor_precedes(list[child], list[child + 1])) child++;
        if (!pt_neighbor_precedes(entry, list[child])) break;
        list[hole] = list[child];
        hole = child;
    }
    list[hole] = entry;
}

PT_SHARED void pt_shortlist_offer(pt_neighbor *list, int64_t length, pt_neighbor entry) {
    if (pt_neighbor_precedes(entry, list[0])) pt_shortlist_replace(list, length, entry);
}

/* Offers one list's entries to another of as many bytes. */
static inline void pt_shortlist_merge(const void *from, void *to, size_t bytes) {
    const int64_t length = (int64_t)(bytes / sizeof(pt_neighbor));
    for (int64_t i = 0; i < length; i++) pt_shortlist_offer((pt_neighbor *)to, length, ((const pt_neighbor *)from)[i]);
}

/* Puts the entries nearest first, after which they are no shortlist. */
PT_SHARED void pt_shortlist_sort(pt_neighbor *list, int64_t length) {
    while (--length > 0) {
        const pt_neighbor farthest = list[0];
        pt_shortlist_replace(list, length, list[length]);
        list[length] = farthest;
    }
}
