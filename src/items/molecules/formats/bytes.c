/* A cursor over a binary file, for walking its headers. */
#include "items/molecules/formats/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static pt_status map_file(pt_bytes *bytes, pt_error *err) {
    const int descriptor = open(bytes->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return pt_fail_to_open(bytes->path, err);
    struct stat status;
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode)) {
        pt_error_set(err, PT_ENOINPUT, "%s: this is not a regular file; give the trajectory's own path", bytes->path);
    } else if (status.st_size > 0) {
        void *data = mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
        if (data == MAP_FAILED)
            pt_error_set(err, PT_EIO, "%s: cannot read this file: %s", bytes->path, strerror(errno));
        else
            bytes->data = data, bytes->size = status.st_size;
    }
    close(descriptor);
    return err->status;
}

pt_status pt_bytes_walk(const char *path, pt_status (*walk)(pt_bytes *, pt_contents *, pt_error *),
                        pt_contents *contents, pt_error *err) {
    pt_bytes bytes = {.path = path};
    if (map_file(&bytes, err) || !bytes.data) return err->status;
    if (bytes.size >= 2 && !memcmp(bytes.data, "\x1f\x8b", 2))
        pt_error_set(err, PT_EDATA, "%s: only text formats may be gzipped; unpack this file first", path);
    else
        walk(&bytes, contents, err);
    contents->cut |= bytes.overrun;
    munmap((void *)bytes.data, bytes.size);
    return err->status;
}

const unsigned char *pt_bytes_take(pt_bytes *bytes, uint64_t count) {
    bytes->overrun |= bytes->at > bytes->size || count > bytes->size - bytes->at;
    if (bytes->overrun) return NULL;
    bytes->at += count;
    return bytes->data + bytes->at - count;
}

uint64_t pt_bytes_unsigned(pt_bytes *bytes, int width) {
    const unsigned char *data = pt_bytes_take(bytes, width);
    uint64_t value = 0;
    for (int i = 0; data && i < width; i++) value = value << 8 | data[bytes->little_endian ? width - 1 - i : i];
    return value;
}

double pt_bytes_real(pt_bytes *bytes, int width) {
    const uint64_t bits = pt_bytes_unsigned(bytes, width);
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    return width == 8 ? wide.value : narrow.value;
}
