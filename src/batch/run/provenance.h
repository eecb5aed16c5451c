/* The attributes of a result. */
#pragma once

#include "batch/run/running.h"

pt_status pt_record_job(pt_running *run, pt_error *err);
pt_status pt_record_inputs(pt_running *run, pt_error *err);
pt_status pt_record_fingerprint(pt_running *run, uint64_t given_checksum, pt_error *err);
pt_status pt_record_devices(pt_running *run, pt_error *err); /* collective */
