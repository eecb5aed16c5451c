/* Delimited text. The input's length chooses the source's keys. */
#include "tests/fuzz/read_source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *slice[] = {"1:"}, *names[] = {"b", "a"}, *mixed[] = {"a", "-1", "::2"};
    static const pt_shard keys[] = {{0},
                                    {.header = PT_YES},
                                    {.header = PT_NO, .columns = {slice, 1}},
                                    {.id = "id"},
                                    {.columns = {names, 2}},
                                    {.decimal = ','},
                                    {.delimiter = ' ', .id = "0"},
                                    {.missing = PT_MISSING_MEAN},
                                    {.categorical = {slice, 1}, .missing = PT_MISSING_MEAN},
                                    {.columns = {mixed, 3}, .categorical = {names, 1}},
                                    {.exclude = {mixed + 1, 2}, .categorical = {names, 2}, .id = "0"}};
    pt_shard shard = keys[size % PT_COUNT_OF(keys)];
    shard.file = fuzz_file(data, size);
    shard.format = PT_FORMAT_CSV;
    read_source(shard);
    return 0;
}
