/* The seal: a checksum of HDF5's own structures, in the last bytes of the file. HDF5 has none for them in its oldest
 * layout, and one flipped bit there can crash it or send a tile to the wrong place. The seal is checked without HDF5.
 */
#pragma once

#include "core/base/error.h"

/* Bytes that the seal leaves out, because they hold data that has its own checksum. */
typedef struct {
    uint64_t start, end;
} pt_extent;

/* The room that a seal needs at the end of the file. */
size_t pt_seal_bytes(size_t extent_count);

/* Writes the seal into that room, and sorts the extents. False, with errno set, on failure. */
bool pt_seal_write(int descriptor, pt_extent *extents, size_t extent_count);

/* Refuses a file whose seal is broken. A file may have none, if it is older or another program has added to it. */
pt_status pt_seal_check(const char *path, pt_error *err);
