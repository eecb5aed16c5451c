/* What the commands that read results share. */
#include "batch/cli/result.h"

#include "core/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *pt_partial_in_place_of(const char *path, pt_error *err) {
    char *partial = access(path, F_OK) ? pt_format(err, "%s" PT_PARTIAL_SUFFIX, path) : NULL;
    if (partial && !access(partial, F_OK)) return partial;
    free(partial);
    return NULL;
}

pt_status pt_open_complete_result(const char *path, pt_result_file *file, pt_error *err) {
    *file = (pt_result_file){0};
    char *partial = pt_partial_in_place_of(path, err);
    if (partial)
        pt_error_set(err, PT_ENOINPUT, "%s: there is only the partial result %s; run its job again to finish it", path,
                     partial);
    free(partial);
    if (!err->status && !pt_result_file_open(path, file, err) && !file->complete)
        pt_error_set(err, PT_EDATA, "%s: this result is partial; run its job again to finish it", path);
    return err->status;
}

pt_shape_text pt_show_shape(int axes, const int64_t *shape) {
    pt_shape_text shown = {"scalar"};
    for (int axis = 0, used = 0; axis < axes; axis++)
        used += snprintf(shown.text + used, sizeof shown.text - used, "%s%" PRId64, axis ? " x " : "", shape[axis]);
    return shown;
}
