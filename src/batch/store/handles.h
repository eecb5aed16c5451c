/* The inside of an open result file, for the reader's own files. */
#pragma once

#include "batch/store/format.h"
#include "batch/store/h5.h"

struct pt_result_handles {
    hid_t file, datasets[PT_MAX_STORED];
};

static inline pt_h5_report pt_reading_report(const char *path, pt_error *err) {
    return (pt_h5_report){path, "read this result", "if it is damaged, delete it and run its job again", PT_EDATA, err};
}

/* The type and shape of a dataset or an attribute, or false for one of a kind that pairtile never writes. Closes the
 * two handles. */
bool pt_h5_describe(hid_t type, hid_t space, pt_array *array);
