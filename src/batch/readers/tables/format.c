/* Telling a source's format from its first bytes and its name. */
#include "batch/readers/tables/format.h"

#include "batch/readers/tables/foreign.h"
#include "core/base/sizes.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <zlib.h>

enum { HEAD_BYTES = 16 << 10, FIRST_USER_BLOCK_BYTES = 512 };

typedef struct {
    char bytes[HEAD_BYTES + 1]; /* ends with a zero byte */
    size_t count;
    bool gzipped;
} file_head;

static const struct {
    const char *suffix;
    pt_file_format format;
} suffixes[] = {
    {".npy", PT_FORMAT_NPY},       {".h5", PT_FORMAT_HDF5},         {".hdf5", PT_FORMAT_HDF5},
    {".csv", PT_FORMAT_CSV},       {".tsv", PT_FORMAT_TSV},         {".svm", PT_FORMAT_LIBSVM},
    {".libsvm", PT_FORMAT_LIBSVM}, {".svmlight", PT_FORMAT_LIBSVM}, {".mtx", PT_FORMAT_MTX},
};

const char *pt_format_name(pt_file_format format) {
    static const char *const names[] = {"auto", "hdf5", "npy", "csv", "tsv", "libsvm", "npz", "mtx"};
    return names[format];
}

static pt_status read_head(const char *path, file_head *head, pt_error *err) {
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return pt_fail(err, PT_ENOINPUT, "%s is a %s; name a regular file", path,
                       S_ISDIR(status.st_mode) ? "folder" : "pipe or a device");
    gzFile stream = gzopen(path, "rbe");
    if (!stream)
        return pt_fail(
            err, PT_ENOINPUT, "%s: cannot open it: %s; check the path%s", path, strerror(errno),
            strchr(path, ':') ? ", and name a dataset as \"FILE:/dataset\" or, beside \"file\", with \"dataset\"" : "");
    const int count = gzread(stream, head->bytes, HEAD_BYTES);
    head->gzipped = !gzdirect(stream);
    gzclose(stream);
    if (count < 0) return pt_fail(err, PT_EDATA, "%s is damaged and cannot be read; copy it again", path);
    if (count == 0) return pt_fail(err, PT_EDATA, "%s is empty: it has no rows; give a file with one item a row", path);
    head->count = count;
    head->bytes[count] = 0;
    return PT_OK;
}

static bool holds(const file_head *head, size_t offset, const char *magic) {
    return offset + strlen(magic) <= head->count && !memcmp(head->bytes + offset, magic, strlen(magic));
}

/* HDF5's signature may follow a user block, such as MATLAB's. */
static pt_file_format format_by_magic(const char *path, const file_head *head) {
    const char banner[] = "%%MatrixMarket";
    if (!strncasecmp(head->bytes + 3 * holds(head, 0, "\xef\xbb\xbf"), banner, strlen(banner))) return PT_FORMAT_MTX;
    if (holds(head, 0, "PK\3\4") && pt_may_be_scipy_archive(path)) return PT_FORMAT_NPZ;
    if (holds(head, 0, "\x93NUMPY")) return PT_FORMAT_NPY;
    for (size_t offset = 0; offset < head->count; offset = offset ? 2 * offset : FIRST_USER_BLOCK_BYTES)
        if (holds(head, offset, "\x89HDF\r\n\x1a\n")) return PT_FORMAT_HDF5;
    return PT_FORMAT_AUTO;
}

static pt_file_format format_by_suffix(const char *path) {
    size_t length = strlen(path);
    if (length > 3 && !strcasecmp(path + length - 3, ".gz")) length -= 3;
    for (size_t i = 0; i < PT_COUNT_OF(suffixes); i++) {
        const size_t suffix_length = strlen(suffixes[i].suffix);
        if (length >= suffix_length && !strncasecmp(path + length - suffix_length, suffixes[i].suffix, suffix_length))
            return suffixes[i].format;
    }
    return PT_FORMAT_AUTO;
}

/* Whether some line's second word is INDEX:VALUE or qid:NUMBER. A time of day has a second colon, or text after it. */
static bool looks_like_libsvm(const char *text) {
    for (const char *at = text; *at; at += strcspn(at, "\r\n")) {
        at += strspn(at, " \t\r\n");
        at += strcspn(at, " \t\r\n#");
        at += strspn(at, " \t");
        const size_t digits = strncmp(at, "qid:", 4) ? strspn(at, "0123456789") : 3;
        if (!digits || at[digits] != ':') continue;
        const char *after = at + digits + 1 + strspn(at + digits + 1, "0123456789+-.eE");
        if (!*after || isspace((unsigned char)*after)) return true;
    }
    return false;
}

static pt_status check_keys(const pt_shard *shard, pt_file_format format, pt_error *err) {
    const bool delimited = format == PT_FORMAT_CSV || format == PT_FORMAT_TSV;
    const char *key = NULL;
    if (shard->dataset && format != PT_FORMAT_HDF5) key = "dataset";
    if (shard->transpose == PT_YES && (delimited || format == PT_FORMAT_LIBSVM)) key = "transpose";
    if (shard->delimiter && !delimited) key = "delimiter";
    if (shard->decimal && !delimited) key = "decimal";
    if (shard->header && !delimited) key = "header";
    if (!key) return PT_OK;
    return pt_fail(err, PT_EJOB, "%s is read as %s, to which \"%s\" does not apply; leave that out", shard->file,
                   pt_format_name(format), key);
}

pt_status pt_format_detect(const pt_shard *shard, pt_file_format *format, pt_error *err) {
    const char *path = shard->file;
    file_head head;
    if (read_head(path, &head, err)) return err->status;
    const pt_file_format evident = format_by_magic(path, &head);
    if (!evident && pt_refuse_foreign_format(path, head.bytes, head.count, err)) return err->status;
    if (evident && evident != PT_FORMAT_MTX && head.gzipped)
        return pt_fail(err, PT_EDATA, "%s is a gzipped array; unpack it with gunzip", path);
    if (evident && shard->format && shard->format != evident)
        return pt_fail(err, PT_EDATA, "%s is %s, not %s; leave out \"format\"", path, pt_format_name(evident),
                       pt_format_name(shard->format));

    *format = evident ? evident : shard->format ? shard->format : format_by_suffix(path);
    if (!*format) *format = looks_like_libsvm(head.bytes) ? PT_FORMAT_LIBSVM : PT_FORMAT_CSV;
    if (!evident && (pt_format_is_array(*format) || *format == PT_FORMAT_NPZ))
        return pt_fail(err, PT_EDATA, "%s does not start as an %s file does; save it again, or give its \"format\"",
                       path,
                       *format == PT_FORMAT_NPY   ? ".npy"
                       : *format == PT_FORMAT_NPZ ? ".npz"
                                                  : "HDF5");
    return check_keys(shard, *format, err);
}
