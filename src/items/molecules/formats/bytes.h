/* A cursor over a binary file, for walking its headers. */
#pragma once

#include "items/molecules/formats/format.h"

typedef struct {
    const char *path;
    const unsigned char *data;
    uint64_t size, at;
    bool little_endian;
    bool overrun; /* something lay past the end; such reads give 0 */
} pt_bytes;

/* Maps the file and has `walk` fill the contents. */
pt_status pt_bytes_walk(const char *path, pt_status (*walk)(pt_bytes *, pt_contents *, pt_error *),
                        pt_contents *contents, pt_error *err);

/* Steps over `count` bytes and returns them, or NULL if they are not all there. */
const unsigned char *pt_bytes_take(pt_bytes *bytes, uint64_t count);
uint64_t pt_bytes_unsigned(pt_bytes *bytes, int width);
double pt_bytes_real(pt_bytes *bytes, int width);
