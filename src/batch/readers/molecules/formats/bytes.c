/* A cursor over the bytes of a binary file. */
#include "batch/readers/molecules/formats/bytes.h"

#include "core/base/memory.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

pt_status pt_fail_as_changed(const char *path, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: the file changed while it was read; run the job again", path);
}

pt_status pt_fail_to_open(const char *path, pt_error *err) {
    return pt_fail(err, PT_ENOINPUT, "%s: cannot open this file: %s", path, strerror(errno));
}

static pt_status fail_to_read(const char *path, pt_error *err) {
    return pt_fail(err, PT_EIO, "%s: cannot read this file: %s", path, strerror(errno));
}

pt_status pt_bytes_map(pt_bytes *bytes, const char *path, pt_error *err) {
    *bytes = (pt_bytes){.path = path};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return pt_fail_to_open(path, err);
    struct stat status;
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode)) {
        pt_error_set(err, PT_ENOINPUT, "%s: this is not a regular file; give the trajectory's own path", path);
    } else if (status.st_size > 0) {
        void *data = mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
        if (data == MAP_FAILED)
            fail_to_read(path, err);
        else
            bytes->data = data, bytes->size = status.st_size;
    }
    close(descriptor);
    return err->status;
}

void pt_bytes_unmap(pt_bytes *bytes) {
    if (bytes->data) munmap((void *)bytes->data, bytes->size);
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

static double float_at(const unsigned char *data, bool little_endian) {
    union {
        uint32_t bits;
        float value;
    } real;
    memcpy(&real, data, sizeof real);
    real.bits = little_endian ? le32toh(real.bits) : be32toh(real.bits);
    return real.value;
}

static double double_at(const unsigned char *data, bool little_endian) {
    union {
        uint64_t bits;
        double value;
    } real;
    memcpy(&real, data, sizeof real);
    real.bits = little_endian ? le64toh(real.bits) : be64toh(real.bits);
    return real.value;
}

void pt_bytes_reals(pt_bytes *bytes, int width, uint64_t count, double *values, int stride) {
    const unsigned char *data = pt_bytes_take(bytes, width * count);
    const bool little_endian = bytes->little_endian;
    for (uint64_t i = 0; data && i < count; i++)
        values[i * stride] =
            width == 8 ? double_at(data + 8 * i, little_endian) : float_at(data + 4 * i, little_endian);
}

double pt_bytes_real(pt_bytes *bytes, int width) {
    double value = 0;
    pt_bytes_reals(bytes, width, 1, &value, 1);
    return value;
}

pt_status pt_binary_file_open(pt_binary_file *file, const char *path, pt_error *err) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return pt_fail_to_open(path, err);
    *file = (pt_binary_file){.path = path, .descriptor = descriptor};
    return PT_OK;
}

void pt_binary_file_close(pt_binary_file *file) {
    if (file->path) close(file->descriptor);
    free(file->buffer);
    *file = (pt_binary_file){0};
}

pt_bytes pt_binary_file_read(pt_binary_file *file, uint64_t offset, uint64_t count, pt_error *err) {
    pt_grow(&file->buffer, &file->capacity, count, 1, err);
    for (uint64_t done = 0; done < count && !err->status;) {
        const ssize_t got = pread(file->descriptor, file->buffer + done, count - done, (off_t)(offset + done));
        if (got < 0) fail_to_read(file->path, err);
        if (got == 0) pt_fail_as_changed(file->path, err);
        done += got;
    }
    return (pt_bytes){.path = file->path, .data = file->buffer, .size = err->status ? 0 : count};
}
