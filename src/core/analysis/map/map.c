/* The map: one rank lays out landmarks in the plane, and all then place every item among those nearest to it. */
#include "core/analysis/map/map.h"

#include "core/analysis/map/draw.h"
#include "core/analysis/map/layout.h"
#include "core/analysis/map/project.h"
#include "core/base/memory.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LANDMARKS = 8192 };

/* ---- Options and memory ---- */

static pt_status check_pins(const pt_map_options *o, int64_t items, pt_error *err) {
    if (o->pin_count) PT_TRY(pt_require(o->pins, "pins", err));
    for (int64_t i = 0; i < o->pin_count; i++) {
        const int64_t item = o->pins[i].item;
        if (item < 0 || item >= items)
            return pt_fail(err, PT_EUSAGE,
                           "\"pins.%" PRId64 "\" pins item %" PRId64 ", but the items are numbered 0 to %" PRId64, i,
                           item, items - 1);
        for (int64_t j = 0; j < i; j++)
            if (o->pins[j].item == item) return pt_fail(err, PT_EUSAGE, "\"pins\" has item %" PRId64 " twice", item);
    }
    return PT_OK;
}

static pt_status read_options(const pt_problem *problem, const pt_map_options *given, pt_map_options *o,
                              pt_error *err) {
    const int64_t items = problem->items->count;
    PT_TRY(pt_options_copy(o, sizeof *o, given, "pt_map_options", err));
    if (items < PT_LEAST_LANDMARKS)
        return pt_fail(err, PT_EUSAGE, "a map needs at least %d items, and there are %" PRId64 "; ask for no \"map\"",
                       PT_LEAST_LANDMARKS, items);
    if ((unsigned)o->layout > PT_LAYOUT_LOCAL || (unsigned)o->loss > PT_LOSS_NONE)
        return pt_fail(err, PT_EUSAGE, "\"layout\" or \"loss\" is none of its values");
    PT_TRY(pt_option_integer(&o->landmarks, "landmarks", 256, PT_LEAST_LANDMARKS, MOST_LANDMARKS, err));
    PT_TRY(pt_option_integer(&o->pin_count, "pin_count", 0, 0, o->landmarks, err));
    if (o->k) PT_TRY(pt_option_integer(&o->k, "k", 0, PT_LEAST_LANDMARKS, o->landmarks, err));
    PT_TRY(pt_option_real(&o->weight_power, "weight_power", 0, 0, 16, err));
    PT_TRY(pt_option_real(&o->boost, "boost", 0.36787944117144233, DBL_TRUE_MIN, 7.39, err));
    PT_TRY(pt_option_real(&o->adjust, "adjust", 1, 0, DBL_MAX, err));
    return check_pins(o, items, err);
}

static double records_bytes(const pt_problem *problem, double landmarks) {
    return problem->items->memory ? 0 : landmarks * (double)problem->items->record_bytes;
}

/* The host has the distances and the targets. The device has the targets, the precisions and the Jacobians, which on a
 * CPU come after the classical scaling's matrix has gone. */
static pt_need layout_need(const pt_problem *problem, int64_t landmarks) {
    const double g = (double)pt_min(landmarks, problem->items->count);
    return (pt_need){(problem->session->on_gpu ? 24 : 16) * g * g + records_bytes(problem, g), 20 * g * g};
}

static pt_need placing_need(const pt_problem *problem, int64_t landmarks, int64_t rows) {
    const double g = (double)pt_min(landmarks, problem->items->count);
    const double bytes = 8 * g * g + (double)rows * sizeof(pt_point);
    return (pt_need){bytes + records_bytes(problem, g), bytes};
}

pt_status pt_map_plan(const pt_problem *problem, const pt_map_options *options, pt_footprint *footprint,
                      pt_error *err) {
    pt_map_options o;
    PT_TRY(read_options(problem, options, &o, err));
    const int64_t rows = problem->items->count + (problem->others ? problem->others->count : 0);
    const pt_need layout = layout_need(problem, o.landmarks), placing = placing_need(problem, o.landmarks, rows);
    *footprint =
        (pt_footprint){{fmax(layout.host_bytes, placing.host_bytes), fmax(layout.device_bytes, placing.device_bytes)},
                       (double)rows * sizeof(pt_point)};
    return PT_OK;
}

/* ---- Creating ---- */

static pt_status lay_out(const pt_problem *problem, const pt_map_options *o, pt_landmarks *landmarks, pt_map *map,
                         pt_error *err) {
    const pt_monitor *monitor = problem->session->monitor;
    const int64_t asked = landmarks->count;
    PT_TRY(pt_landmarks_draw(problem, o, landmarks, err));
    PT_TRY(pt_landmarks_measure(problem, landmarks, err));
    const int64_t g = landmarks->count;
    map->mean_distance = pt_pairwise_mean(landmarks->distances, g);
    if (g < PT_LEAST_LANDMARKS || map->mean_distance == 0)
        return pt_fail(err, PT_EDATA,
                       "a map needs at least %d items that differ, and these %" PRId64
                       " have fewer; check the inputs, or ask for no \"map\"",
                       PT_LEAST_LANDMARKS, problem->items->count);
    if (g < asked)
        pt_tell(monitor, PT_NOTE, "the map has %" PRId64 " landmarks, as every other item is a copy of one of them", g);
    map->k = pt_min(g, o->k ? o->k : pt_max(PT_LEAST_LANDMARKS, 1 + (int64_t)sqrt((double)g)));
    if (map->k < o->k)
        pt_tell(monitor, PT_WARNING, "the map's \"k\" is lowered to %" PRId64 ", as there are no more landmarks", g);
    PT_TRY(pt_landmarks_lay_out(problem->session, o, landmarks, err));
    map->landmarks = pt_vector_of(PT_INT64, g, NULL);
    map->xy = pt_matrix_of(PT_FLOAT64, g, 2, NULL);
    map->scale = landmarks->scale;
    map->boost = o->boost;
    map->adjust = o->adjust;
    return PT_OK;
}

static pt_status create(const pt_problem *problem, const pt_map_options *o, pt_landmarks *landmarks, pt_map *map,
                        pt_error *err) {
    const pt_team *team = problem->session->team;
    PT_TRY_TOGETHER(team, pt_landmarks_allocate(landmarks, pt_min(o->landmarks, problem->items->count), err));
    PT_TRY_TOGETHER(team, team->rank == 0 ? lay_out(problem, o, landmarks, map, err) : PT_OK);
    pt_team_broadcast(team, 0, map, sizeof *map);
    pt_team_broadcast(team, 0, landmarks->items, map->landmarks.shape[0] * sizeof *landmarks->items);
    pt_team_broadcast(team, 0, landmarks->xy, map->landmarks.shape[0] * sizeof *landmarks->xy);
    map->landmarks.data = landmarks->items;
    map->xy.data = landmarks->xy;
    landmarks->items = NULL;
    landmarks->xy = NULL;
    return PT_OK;
}

pt_status pt_map_create(pt_problem *problem, const pt_map_options *options, pt_map **map, pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(pt_result_clear(map, "map", err));
    pt_map_options o;
    PT_TRY(read_options(problem, options, &o, err));
    PT_TRY(pt_problem_prepare_metric(problem, err));
    const pt_need need = layout_need(problem, o.landmarks);
    pt_session_take(problem->session, need, "the map's landmarks");
    pt_landmarks landmarks = {0};
    pt_map *result = pt_alloc(1, sizeof *result, err);
    if (pt_agree(problem->session->team, err) || !result || create(problem, &o, &landmarks, result, err))
        pt_map_free(result);
    else
        *map = result;
    pt_landmarks_free(&landmarks);
    pt_session_give(problem->session, need);
    return err->status;
}

void pt_map_free(pt_map *map) {
    if (!map) return;
    pt_array_free(&map->landmarks);
    pt_array_free(&map->xy);
    free(map);
}

/* ---- Placing ---- */

static bool is_sound(const pt_map *map, int64_t items) {
    const int64_t g = pt_array_count(&map->landmarks), *landmarks = map->landmarks.data;
    const double *xy = map->xy.data;
    if (!landmarks || !xy || map->landmarks.type != PT_INT64 || map->xy.type != PT_FLOAT64 || map->landmarks.strides ||
        map->xy.strides || pt_array_count(&map->xy) != 2 * g || map->k < PT_LEAST_LANDMARKS || map->k > g)
        return false;
    for (int64_t a = 0; a < g; a++)
        if (landmarks[a] < 0 || landmarks[a] >= items || !isfinite(xy[2 * a] + xy[2 * a + 1])) return false;
    return isfinite(map->scale + map->boost + map->adjust);
}

/* Items are placed by the tiles' values, which in a sum are differences of kernels and can be mostly rounding. */
static void warn_if_blurred(const pt_problem *problem, double apart) {
    const pt_metric *metric = &problem->metric;
    const double blur = metric->squared ? sqrt(metric->absolute_error) : metric->absolute_error;
    if (blur > apart / 3)
        pt_tell(problem->session->monitor, PT_WARNING,
                "the map may be blurred: its landmarks are about %.2g apart, and a distance can be off by %.2g; set "
                "\"precision\" to \"float64\", or lower a loose \"tolerance\"",
                apart, blur);
}

/* The landmarks' distances are not kept, but measured again. */
static pt_status place(const pt_problem *problem, const pt_map *map, const pt_items *rows, pt_landmarks *landmarks,
                       pt_point *xy, pt_error *err) {
    const pt_team *team = problem->session->team;
    const int64_t g = pt_array_count(&map->landmarks);
    PT_TRY_TOGETHER(team, pt_landmarks_allocate(landmarks, g, err));
    memcpy(landmarks->items, map->landmarks.data, g * sizeof *landmarks->items);
    memcpy(landmarks->xy, map->xy.data, g * sizeof *landmarks->xy);
    PT_TRY_TOGETHER(team, team->rank == 0 ? pt_landmarks_measure(problem, landmarks, err) : PT_OK);
    pt_team_broadcast(team, 0, landmarks->distances, g * g * sizeof *landmarks->distances);
    const double apart = pt_pairwise_mean(landmarks->distances, g);
    if (!(fabs(apart - map->mean_distance) <= 1e-9 * map->mean_distance))
        return pt_fail(err, PT_EUSAGE,
                       "the map was made with another distance (its landmarks were %.9g apart on average, and are now "
                       "%.9g); measure as then",
                       map->mean_distance, apart);
    if (rows == problem->items) warn_if_blurred(problem, apart);
    return pt_landmarks_project(problem, map, landmarks, rows, xy, err);
}

pt_status pt_map_place(pt_problem *problem, const pt_map *map, const pt_items *rows, double *xy, pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(pt_require(map, "map", err));
    PT_TRY(pt_require(xy, "xy", err));
    PT_TRY(pt_problem_check_set(problem, rows, "rows", err));
    if (!is_sound(map, problem->items->count)) return pt_fail(err, PT_EDATA, "the map is damaged; make it again");
    PT_TRY(pt_problem_prepare_metric(problem, err));
    const pt_need need = placing_need(problem, pt_array_count(&map->landmarks), rows->count);
    pt_session_take(problem->session, need, "the map");
    pt_landmarks landmarks = {0};
    place(problem, map, rows, &landmarks, (pt_point *)xy, err);
    pt_landmarks_free(&landmarks);
    pt_session_give(problem->session, need);
    return err->status;
}
