/* The set-up and the teardown of a group of tests that need MPI. */
#pragma once

#include "core/base/log.h"
#include "core/team/team.h"
#include "tests/unit/check.h"

static pt_team team;

static inline int start_team(void **state) {
    (void)state;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    team = pt_team_create(MPI_COMM_WORLD);
    pt_log_set_level(PT_LOG_NOTHING);
    return 0;
}

static inline int end_team(void **state) {
    (void)state;
    pt_team_destroy(&team);
    return MPI_Finalize();
}
