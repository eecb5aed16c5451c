/* .npy files, as tables and as arrays of any shape. */
#include "tests/fuzz/read_source.h"

static void read_array(const pt_shard *shard) {
    static double values[MOST_VALUES];
    pt_error err = {0};
    pt_array_file file;
    pt_array_cursor cursor = {0};
    if (!pt_array_file_open(&file, shard, &err) && file.shape[0] * file.row_elements <= MOST_VALUES)
        pt_array_file_read(&file, &cursor, 0, file.shape[0], values, &err);
    check_failure(&err);
    pt_array_cursor_close(&cursor);
    pt_array_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const pt_shard shard = {
        .file = fuzz_file(data, size), .format = PT_FORMAT_NPY, .transpose = size % 2 ? PT_YES : PT_NO};
    read_source(shard);
    read_array(&shard);
    return 0;
}
