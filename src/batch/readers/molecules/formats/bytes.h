/* A cursor over the bytes of a binary file. */
#pragma once

#include "core/base/error.h"

pt_status pt_fail_to_open(const char *path, pt_error *err); /* from errno */
pt_status pt_fail_as_changed(const char *path, pt_error *err);

typedef struct pt_bytes {
    const char *path;
    const unsigned char *data;
    uint64_t size, at;
    bool little_endian;
    bool overrun; /* something lay past the end; such reads give 0 */
} pt_bytes;

/* Maps all of a file. On failure too, unmap it. */
pt_status pt_bytes_map(pt_bytes *bytes, const char *path, pt_error *err);
void pt_bytes_unmap(pt_bytes *bytes);

/* Steps over `count` bytes and returns them, or NULL if they are not all there. */
const unsigned char *pt_bytes_take(pt_bytes *bytes, uint64_t count);
uint64_t pt_bytes_unsigned(pt_bytes *bytes, int width);
static inline uint64_t pt_bytes_word(pt_bytes *bytes) { return pt_bytes_unsigned(bytes, 4); }
double pt_bytes_real(pt_bytes *bytes, int width);

/* Reads `count` reals of 4 or 8 bytes into every `stride`-th of `values`. */
void pt_bytes_reals(pt_bytes *bytes, int width, uint64_t count, double *values, int stride);

/* A file that is read in parts. Unlike a mapping, this survives the file's being cut meanwhile. Start it as {0}. */
typedef struct pt_binary_file {
    const char *path; /* NULL until it is open */
    int descriptor;
    unsigned char *buffer;
    size_t capacity;
} pt_binary_file;

pt_status pt_binary_file_open(pt_binary_file *file, const char *path, pt_error *err);
void pt_binary_file_close(pt_binary_file *file);

/* The part lasts until the next is read. On failure it is empty. */
pt_bytes pt_binary_file_read(pt_binary_file *file, uint64_t offset, uint64_t count, pt_error *err);
