/* A job's `map`. */
#include "core/analysis/map/map.h"

#include "batch/run/analyses/analysis.h"
#include "batch/run/explain.h"

#include <stdio.h>

#define LANDMARKS "/map/landmarks"
#define LANDMARK_XY "/map/landmark_xy"

static pt_map_options map_options(const pt_job_map *keys) {
    return (pt_map_options){sizeof(pt_map_options),
                            keys->landmarks,
                            keys->layout,
                            keys->loss,
                            keys->weight_power,
                            keys->pins,
                            (int64_t)keys->pin_count,
                            keys->k,
                            keys->boost,
                            pt_as_option(keys->adjust),
                            keys->seed};
}

static pt_status plan_map(const pt_running *run, pt_footprint *footprint, pt_error *err) {
    const pt_map_options options = map_options(&run->job.map);
    return pt_map_plan(run->problem, &options, footprint, err);
}

static void put_scalar(pt_datasets *datasets, const char *path, pt_type type, const void *value, pt_error *err) {
    pt_datasets_put(datasets, path, (pt_array){.type = type, .data = (void *)value}, err);
}

static pt_status put_map(pt_datasets *datasets, const pt_map *map, pt_error *err) {
    pt_datasets_put(datasets, LANDMARKS, map->landmarks, err);
    pt_datasets_put(datasets, LANDMARK_XY, map->xy, err);
    put_scalar(datasets, LANDMARK_XY "@k", PT_INT64, &map->k, err);
    put_scalar(datasets, LANDMARK_XY "@scale", PT_FLOAT64, &map->scale, err);
    put_scalar(datasets, LANDMARK_XY "@boost", PT_FLOAT64, &map->boost, err);
    put_scalar(datasets, LANDMARK_XY "@adjust", PT_FLOAT64, &map->adjust, err);
    put_scalar(datasets, LANDMARK_XY "@mean_distance", PT_FLOAT64, &map->mean_distance, err);
    return err->status;
}

static double number_at(const pt_datasets *datasets, const char *path, double otherwise) {
    const pt_array *array = pt_datasets_find(datasets, path);
    return array && pt_array_count(array) == 1 ? pt_array_number(array, 0) : otherwise;
}

/* The datasets keep the arrays. The core refuses a map that lacks anything. */
static pt_map stored_map(const pt_datasets *datasets) {
    const pt_array *xy = pt_datasets_find(datasets, LANDMARK_XY);
    return (pt_map){*pt_datasets_find(datasets, LANDMARKS),
                    xy ? *xy : (pt_array){0},
                    (int64_t)number_at(datasets, LANDMARK_XY "@k", 0),
                    number_at(datasets, LANDMARK_XY "@scale", NAN),
                    number_at(datasets, LANDMARK_XY "@boost", NAN),
                    number_at(datasets, LANDMARK_XY "@adjust", NAN),
                    number_at(datasets, LANDMARK_XY "@mean_distance", NAN)};
}

static pt_status create_map(pt_running *run, pt_error *err) {
    if (pt_datasets_find(&run->reused, LANDMARKS)) {
        const pt_map reused = stored_map(&run->reused);
        return put_map(&run->datasets, &reused, err);
    }
    const pt_map_options options = map_options(&run->job.map);
    pt_map *map;
    if (pt_map_create(run->problem, &options, &map, err)) return pt_explain(run->job.path, "map", err);
    put_map(&run->datasets, map, err);
    pt_map_free(map);
    return err->status;
}

static pt_status place(pt_running *run, const pt_items *rows, const char *path, pt_error *err) {
    if (pt_datasets_find(&run->datasets, path)) return PT_OK;
    snprintf(run->scope, sizeof run->scope, "%s/", path + 1);
    const pt_map map = stored_map(&run->datasets);
    pt_array xy = pt_array_create(PT_FLOAT64, rows->count, 2, err);
    if (!pt_agree(run->team, err) && !pt_map_place(run->problem, &map, rows, xy.data, err))
        pt_datasets_adopt(&run->datasets, path, &xy, err);
    else
        pt_explain(pt_datasets_find(&run->reused, LANDMARKS) ? run->job.reuse : run->job.path, "map", err);
    pt_array_free(&xy);
    return pt_agree(run->team, err);
}

static pt_status run_map(pt_running *run, pt_error *err) {
    const pt_problem *problem = run->problem;
    const bool has_tests = run->job.task == PT_TASK_KERNEL && problem->others;
    if (!pt_datasets_find(&run->datasets, LANDMARKS)) PT_TRY_TOGETHER(run->team, create_map(run, err));
    /* The training items stay exactly where a reused map has them. Something is always placed, which checks the map. */
    const pt_array *reused = pt_datasets_find(&run->reused, "/map/xy");
    if (!reused || !has_tests) PT_TRY(place(run, problem->items, "/map/xy", err));
    if (reused) PT_TRY_TOGETHER(run->team, pt_datasets_put(&run->datasets, "/map/xy", *reused, err));
    return has_tests ? place(run, problem->others, "/map/test_xy", err) : PT_OK;
}

const pt_analysis pt_map_analysis = {
    "map", PT_WANTED(map), .uses_metric = true, .reused_if = LANDMARKS, .plan = plan_map, .run = run_map};
