/* A map of a problem's items in the plane. */
#ifndef PAIRTILE_MAP_H
#define PAIRTILE_MAP_H

#include "pairtile/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PT_LAYOUT_GLOBAL, PT_LAYOUT_LOCAL } pt_layout;
typedef enum { PT_LOSS_HUBER, PT_LOSS_CAUCHY, PT_LOSS_NONE } pt_loss;

typedef struct {
    int64_t item;
    double x, y;
} pt_pin;

/* docs/map.md explains these. */
typedef struct {
    size_t size;
    int64_t landmarks; /* 256 */
    pt_layout layout;
    pt_loss loss;
    double weight_power;
    const pt_pin *pins;
    int64_t pin_count;
    int64_t k;     /* 1 + √landmarks */
    double boost;  /* 1 / e */
    double adjust; /* 1 */
    int64_t seed;
} pt_map_options;

/* All that places an item. A caller may keep the fields, and fill them in again for another problem on the same items.
 */
typedef struct {
    pt_array landmarks; /* their items, as PT_INT64 */
    pt_array xy;        /* landmarks × 2, as PT_FLOAT64 */
    int64_t k;
    double scale, boost, adjust;
    double mean_distance; /* between landmarks, which shows whether a later problem measures the same */
} pt_map;

PT_API pt_status pt_map_create(pt_problem *problem, const pt_map_options *options, pt_map **map, pt_error *err);
PT_API void pt_map_free(pt_map *map);

/* Fills xy[rows][2]. */
PT_API pt_status pt_map_place(pt_problem *problem, const pt_map *map, const pt_items *rows, double *xy, pt_error *err);

#ifdef __cplusplus
}
#endif

#endif
