/* A source of indices, which count items from 0. */
#include "batch/readers/tables/indices.h"

#include "batch/console/console.h"
#include "batch/readers/tables/csv_sample.h"
#include "batch/readers/tables/list.h"
#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>

static pt_status check_indices(const pt_stack *stack, const double *numbers, int64_t count, int64_t limit,
                               pt_error *err) {
    const pt_place name = pt_stack_name(stack);
    double least = INFINITY, largest = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!(numbers[i] >= 0 && numbers[i] < (double)limit))
            return pt_fail(err, PT_EDATA, "%s: entry %lld (from 0) is %.0f, out of range; the %lld items count from 0",
                           name.text, (long long)i, numbers[i], (long long)limit);
        least = fmin(least, numbers[i]);
        largest = fmax(largest, numbers[i]);
    }
    if (count == limit && count > 2 && largest <= 1)
        return pt_fail(err, PT_EDATA,
                       "%s has a 0 or a 1 for each item, as a mask does; save its indices, numpy.flatnonzero(mask)",
                       name.text);
    if (stack->tables->array.from_matlab && least > 0)
        pt_warn("%s was saved by MATLAB, which counts from 1, but its indices are read as counting from 0; subtract 1 "
                "if they do not",
                name.text);
    PT_EACH_TABLE (table, stack, 1) {
        if (table->header_line && !table->shard->header && !table->named &&
            pt_heading_could_be_value(table->names[pt_table_column(table, 0)]))
            pt_warn("%s: line %lld could be a faulty index, but is taken as the header; correct it, or set \"header\" "
                    "to true",
                    table->name, (long long)table->header_line);
        if (table->warning) pt_warn("%s", table->warning);
    }
    return PT_OK;
}

static pt_status read_numbers(const pt_stack *stack, pt_array *numbers, pt_error *err) {
    pt_list list = {0};
    if (!pt_list_count(stack, &(int64_t){0}, err) && !pt_list_read(stack, PT_LIST_INDICES, &list, err))
        pt_list_to_array(&list, PT_FLOAT64, numbers, err);
    free(list.text);
    return err->status;
}

pt_status pt_indices_read(const pt_source *source, int64_t limit, int64_t memory_bytes, pt_array *indices,
                          pt_error *err) {
    pt_stack stack;
    pt_array numbers = {0};
    *indices = (pt_array){0};
    if (!pt_stack_prepare(&stack, source, PT_AS_LIST, memory_bytes, err) && !read_numbers(&stack, &numbers, err) &&
        !check_indices(&stack, numbers.data, numbers.shape[0], limit, err)) {
        int64_t *values = pt_alloc(numbers.shape[0], sizeof *values, err);
        *indices = pt_vector_of(PT_INT64, numbers.shape[0], values);
        for (int64_t i = 0; values && i < numbers.shape[0]; i++) values[i] = (int64_t)pt_array_number(&numbers, i);
    }
    pt_array_free(&numbers);
    pt_stack_close(&stack);
    return err->status;
}
