/* The parts of `pairtile doctor`. All are collective, and rank 0 prints what they find. */
#pragma once

#include "core/base/monitor.h"
#include "core/team/team.h"

typedef struct {
    const pt_team *team;
    pt_monitor monitor; /* a note is a finding, and a warning is a problem with its cure */
    int host_count, problem_count;
} pt_examination;

#define pt_finding(examination, ...) pt_tell(&(examination)->monitor, PT_NOTE, __VA_ARGS__)
#define pt_problem_found(examination, ...) pt_tell(&(examination)->monitor, PT_WARNING, __VA_ARGS__)

/* Each rank's host, threads, memory and device, as a job would get them. */
void pt_examine_ranks(pt_examination *examination, const char *backend);

/* Whether all hosts see the folder, its locks and preallocation, and how fast a result is written there. */
void pt_examine_folder(pt_examination *examination, const char *folder);
