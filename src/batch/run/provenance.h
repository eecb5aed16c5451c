/* The attributes of a result. */
#pragma once

#include "batch/run/running.h"

pt_status pt_record_job(pt_running *run, pt_error *err);
pt_status pt_record_inputs(pt_running *run, pt_error *err);
pt_status pt_record_fingerprint(pt_running *run, uint64_t given_checksum, pt_error *err);
pt_status pt_record_devices(pt_running *run, pt_error *err); /* collective */

/* Release 1.0.0 held every channel dense, which gives the same job another fingerprint. This says whether a result with
 * these attributes has that one. It may read the inputs again. */
bool pt_is_dense_form_of_run(const pt_running *run, const pt_datasets *attributes);
