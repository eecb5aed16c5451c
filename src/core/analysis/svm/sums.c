/* Lists of sums of kernel rows. */
#include "core/analysis/svm/sums.h"

#include "core/base/memory.h"

#include <stdlib.h>

void *pt_to_device(pt_device *device, pt_buffer *buffer, const void *array, size_t bytes, pt_error *err) {
    if (device->backend->on_host) return (void *)array;
    if (bytes > buffer->bytes && pt_buffer_reserve(buffer, device, pt_max(bytes, 2 * buffer->bytes), err)) return NULL;
    device->backend->copy(device, buffer->memory, array, bytes);
    return buffer->memory;
}

pt_status pt_from_device(pt_device *device, void *array, const void *on_device, size_t bytes, pt_error *err) {
    if (array != on_device && !err->status) device->backend->copy(device, array, on_device, bytes);
    return device->backend->wait(device, err);
}

pt_status pt_sums_reserve(pt_sums *list, int64_t count, pt_error *err) {
    return pt_grow(&list->terms, &list->term_capacity, list->term_count + count, sizeof *list->terms, err);
}

pt_status pt_sums_append(pt_sums *list, pt_svm_sum sum, pt_error *err) {
    if (sum.terms <= 0 || sum.columns <= 0) return PT_OK;
    PT_TRY(pt_grow(&list->sums, &list->sum_capacity, list->sum_count + 1, sizeof sum, err));
    list->sums[list->sum_count++] = sum;
    return PT_OK;
}

pt_status pt_sums_flush(pt_sums *list, pt_error *err) {
    pt_device *device = list->device;
    int64_t most_columns = 0;
    for (size_t i = 0; i < list->sum_count; i++) most_columns = pt_max(most_columns, list->sums[i].columns);
    if (list->sum_count && !err->status) {
        const void *sums =
            pt_to_device(device, &list->uploaded_sums, list->sums, list->sum_count * sizeof *list->sums, err);
        const void *terms =
            pt_to_device(device, &list->uploaded_terms, list->terms, list->term_count * sizeof *list->terms, err);
        if (!err->status)
            device->backend->svm->add(device, sums, (int64_t)list->sum_count, terms, list->type, most_columns);
    }
    list->sum_count = list->term_count = 0;
    return err->status;
}

void pt_sums_free(pt_sums *list) {
    pt_buffer_release(&list->uploaded_terms, list->device);
    pt_buffer_release(&list->uploaded_sums, list->device);
    free(list->terms);
    free(list->sums);
}
