/* Neighbours: what pt_neighbors_find() would refuse and take. */
#pragma once

#include "core/measures/problem.h"
#include "pairtile/neighbors.h"

/* Needs only the items' shapes. With a cutoff, the lists themselves are not counted: they depend on the data. */
pt_status pt_neighbors_plan(const pt_problem *problem, const pt_items *rows, const pt_items *columns,
                            const pt_neighbor_options *options, pt_footprint *footprint, pt_error *err);
