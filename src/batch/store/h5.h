/* What the store's files share in talking to HDF5. */
#pragma once

#include "batch/store/format.h"

#include <hdf5.h>

/* How a failure is to be reported: "PATH: cannot ACTION: CAUSE; FIX". */
typedef struct {
    const char *path, *action, *fix;
    pt_status status;
    pt_error *err;
} pt_h5_report;

/* Passes on the result of an HDF5 call, and reports a negative one with the operating system's cause if it has one.
 * Calls on a failed handle fail harmlessly and the first cause is kept, so a series of calls needs one test. */
hid_t pt_h5(const pt_h5_report *report, hid_t result);

/* Reports errno in the same form. */
pt_status pt_h5_report_errno(const pt_h5_report *report);

/* File access properties for one process: no locks and no chunk cache. Also ends HDF5's own printing of errors. */
hid_t pt_h5_file_access(void);

/* The caller closes these. */
hid_t pt_h5_type(pt_type type);
hid_t pt_h5_space(int axes, const int64_t *shape);
hid_t pt_h5_open_ledger(hid_t file, const pt_stored *stored);

/* A region of a stored dataset, and dense memory to match. A region with no rows selects nothing. */
typedef struct {
    hid_t type, memory, file;
} pt_h5_selection;

pt_h5_selection pt_h5_select(const pt_stored *stored, pt_region region, pt_type type);
void pt_h5_selection_close(pt_h5_selection selection);
