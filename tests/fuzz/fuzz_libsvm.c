/* LIBSVM's sparse text, named as such or recognised. */
#include "tests/fuzz/read_source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_source((pt_shard){.file = fuzz_file(data, size), .format = size % 8 ? PT_FORMAT_LIBSVM : PT_FORMAT_AUTO});
    return 0;
}
