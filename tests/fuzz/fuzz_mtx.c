/* Matrix Market files. */
#include "tests/fuzz/read_source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_source(
        (pt_shard){.file = fuzz_file(data, size), .format = PT_FORMAT_MTX, .transpose = size % 2 ? PT_YES : PT_NO});
    return 0;
}
