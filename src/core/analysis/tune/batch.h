/* Random batches of training items: their classes, and their channels' matrices. Nothing here is collective. */
#pragma once

#include "core/analysis/tune/alignment.h"
#include "core/measures/problem.h"

/* Start it as {0}. */
typedef struct {
    const pt_problem *problem;
    const pt_items *items;
    int64_t seed;
    int32_t *class_of_item;

    /* The batch last drawn. */
    int64_t size;
    int64_t *members; /* ascending */
    int32_t *class_of_member;
    pt_classes classes;
} pt_minibatch;

/* Refuses labels that are not two or more classes. On failure too, free the batch. */
pt_status pt_minibatch_create(pt_minibatch *batch, const pt_problem *problem, const pt_array *labels, int64_t seed,
                              pt_error *err);
void pt_minibatch_free(pt_minibatch *batch);

/* Draws `size` different items. Which ones depends on nothing but the seed and `number`. */
void pt_minibatch_draw(pt_minibatch *batch, int64_t size, int64_t number);

/* Fills a matrix on the device with the measure among the members. */
pt_status pt_minibatch_measure(const pt_minibatch *batch, const pt_measure *measure, pt_dense matrix, pt_error *err);
