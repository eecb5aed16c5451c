/* The members of a zip archive. The layout is that of PKWARE's APPNOTE, with the Zip64 records for large archives. */
#include "batch/readers/tables/zip.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { STORED = 0, DEFLATED = 8, MOST_INFLATION = 1032, MOST_MEMBERS = 64 };

/* A little-endian number. One past 2⁶² is as wrong as any, and is cut to that. */
static int64_t number_at(const uint8_t *at, int bytes) {
    uint64_t number = 0;
    while (bytes-- > 0) number = number << 8 | at[bytes];
    return number >> 62 ? INT64_C(1) << 62 : (int64_t)number;
}

static bool read_record(FILE *file, int64_t offset, const char *signature, uint8_t *record, size_t bytes) {
    return !fseeko(file, offset, SEEK_SET) && fread(record, bytes, 1, file) == 1 && !memcmp(record, signature, 4);
}

/* Where the list of members starts, or −1. An archive with a comment is not NumPy's. */
static int64_t find_directory(FILE *file, int64_t file_bytes) {
    uint8_t end[22], locator[20], large_end[56];
    const int64_t end_at = file_bytes - (int64_t)sizeof end;
    if (!read_record(file, end_at, "PK\5\6", end, sizeof end)) return -1;
    if (!read_record(file, end_at - (int64_t)sizeof locator, "PK\6\7", locator, sizeof locator))
        return number_at(end + 16, 4);
    return read_record(file, number_at(locator + 8, 8), "PK\6\6", large_end, sizeof large_end)
               ? number_at(large_end + 48, 8)
               : -1;
}

typedef struct {
    FILE *file;
    int64_t method, checksum, left, packed_bytes, offset;
    uLong sum;
    z_stream stream;
    uint8_t packed[1 << 16];
} member;

/* Those of its sizes and its offset that need over 32 bits are in an extra field, in this order. */
static void read_large_fields(member *m, const uint8_t *extra, int64_t bytes) {
    for (int64_t at = 0; at + 4 <= bytes; at += 4 + number_at(extra + at + 2, 2)) {
        int64_t *const fields[] = {&m->left, &m->packed_bytes, &m->offset}, next = at + 4;
        for (size_t i = 0; i < PT_COUNT_OF(fields) && number_at(extra + at, 2) == 1; i++)
            if (*fields[i] == UINT32_MAX && next + 8 <= bytes) *fields[i] = number_at(extra + next, 8), next += 8;
    }
}

typedef enum { FOUND, ABSENT, DAMAGED } finding;

static finding find_member(member *m, const char *name, int64_t file_bytes) {
    uint8_t entry[46], local[30];
    int64_t at = find_directory(m->file, file_bytes);
    for (int count = 0;; count++) {
        if (count == MOST_MEMBERS || !read_record(m->file, at, "PK\1\2", entry, sizeof entry))
            return count ? ABSENT : DAMAGED;
        const int64_t name_bytes = number_at(entry + 28, 2), extra_bytes = number_at(entry + 30, 2);
        at += (int64_t)sizeof entry + name_bytes + extra_bytes + number_at(entry + 32, 2);
        if (name_bytes != (int64_t)strlen(name)) continue;
        if (fread(m->packed, name_bytes, 1, m->file) != 1) return DAMAGED;
        if (!memcmp(m->packed, name, name_bytes)) break;
    }
    m->method = number_at(entry + 10, 2);
    m->checksum = number_at(entry + 16, 4);
    m->packed_bytes = number_at(entry + 20, 4);
    m->left = number_at(entry + 24, 4);
    m->offset = number_at(entry + 42, 4);
    read_large_fields(m, m->packed, (int64_t)fread(m->packed, 1, number_at(entry + 30, 2), m->file));
    const bool is_possible = (m->method == STORED || m->method == DEFLATED) && m->packed_bytes <= file_bytes &&
                             m->left <= m->packed_bytes * (m->method == STORED ? 1 : MOST_INFLATION);
    if (!is_possible || !read_record(m->file, m->offset, "PK\3\4", local, sizeof local)) return DAMAGED;
    return fseeko(m->file, number_at(local + 26, 2) + number_at(local + 28, 2), SEEK_CUR) ? DAMAGED : FOUND;
}

static bool inflate_into(member *m, char *to, size_t bytes) {
    m->stream.next_out = (Bytef *)to;
    m->stream.avail_out = (uInt)bytes;
    for (int status = Z_OK; m->stream.avail_out && status == Z_OK; status = inflate(&m->stream, Z_NO_FLUSH)) {
        if (m->stream.avail_in) continue;
        m->stream.next_in = m->packed;
        m->stream.avail_in = (uInt)fread(m->packed, 1, sizeof m->packed, m->file);
    }
    return !m->stream.avail_out;
}

static ssize_t read_member(void *cookie, char *to, size_t bytes) {
    member *m = cookie;
    bytes = pt_min(pt_min((int64_t)bytes, 1 << 30), m->left);
    if (m->method == STORED ? fread(to, 1, bytes, m->file) != bytes : !inflate_into(m, to, bytes)) return -1;
    m->sum = crc32(m->sum, (const Bytef *)to, (uInt)bytes);
    m->left -= (int64_t)bytes;
    return m->left || (int64_t)m->sum == m->checksum ? (ssize_t)bytes : -1;
}

static int close_member(void *cookie) {
    member *m = cookie;
    inflateEnd(&m->stream);
    if (m->file) fclose(m->file);
    free(m);
    return 0;
}

FILE *pt_zip_open_member(const char *path, const char *name, int64_t *bytes, pt_error *err) {
    member *m = pt_alloc(1, sizeof *m, err);
    if (!m) return NULL;
    FILE *stream = NULL;
    m->file = fopen(path, "rbe");
    if (!m->file || fseeko(m->file, 0, SEEK_END))
        pt_error_set(err, PT_ENOINPUT, "%s: cannot open it: %s", path, strerror(errno));
    const finding found = err->status ? ABSENT : find_member(m, name, ftello(m->file));
    if (found == DAMAGED)
        pt_error_set(err, PT_EDATA, "%s is a truncated or damaged archive; copy or save it again", path);
    if (found == FOUND && inflateInit2(&m->stream, -MAX_WBITS) == Z_OK)
        stream = fopencookie(m, "r", (cookie_io_functions_t){.read = read_member, .close = close_member});
    if (found == FOUND && !stream) pt_error_set(err, PT_ENOMEM, "out of memory opening %s", path);
    *bytes = m->left;
    if (!stream) close_member(m);
    return stream;
}
