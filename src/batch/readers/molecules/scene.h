/* A system as a selection sees it. */
#pragma once

#include "batch/readers/molecules/trajectory.h"

typedef struct {
    const pt_topology *topology;
    const char *path; /* for messages: the topology's, or else the trajectory's */
    pt_frame frame;
} pt_scene;
