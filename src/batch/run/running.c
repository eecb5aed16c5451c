/* A job while it runs. */
#include "batch/run/running.h"

#include <string.h>

static double bytes_of(const pt_datasets *datasets) {
    double bytes = 0;
    for (const pt_dataset *dataset = datasets->entries; dataset < datasets->entries + datasets->count; dataset++)
        if (strncmp(dataset->path, PT_STATE, strlen(PT_STATE)) != 0) /* its algorithm counts that */
            bytes += (double)pt_array_count(&dataset->array) * (double)pt_type_bytes(dataset->array.type);
    return bytes;
}

void pt_count_datasets(pt_running *run) {
    pt_session_give(&run->session, run->held);
    run->held.host_bytes = bytes_of(&run->datasets) + bytes_of(&run->reused);
    pt_session_take(&run->session, run->held, "the results");
}
