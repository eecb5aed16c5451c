/* The process-wide request to stop in good order, from a signal or a time limit. */
#pragma once

#include <stdbool.h>

void pt_stop_request(void); /* safe in a signal handler */
bool pt_stop_requested(void);

/* A job is also due to stop once pt_now_s() passes this. 0 means never. */
void pt_stop_set_deadline(double deadline_s);
bool pt_stop_due(void);

/* Forgets the request and the deadline, when a job has ended. */
void pt_stop_reset(void);
