/* The header of NumPy's .npy format, versions 1 to 3: a Python dictionary with descr, fortran_order and shape. */
#include "batch/readers/tables/array_formats.h"
#include "core/base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 1 << 20, MAX_STRING_LENGTH = 1 << 20 };

static const char *skip_spaces(const char *at) { return at + strspn(at, " \t\r\n"); }

static bool is_quote(char c) { return c == '\'' || c == '"'; }

/* Where the key's value starts; an empty string if there is none. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (!at || !is_quote(at[strlen(key)])) return "";
    at = skip_spaces(at + strlen(key) + 1);
    return *at == ':' ? skip_spaces(at + 1) : "";
}

static bool parse_order(const char *at, pt_array_file *file) {
    file->column_major = !strncmp(at, "True", 4);
    return file->column_major || !strncmp(at, "False", 5);
}

static bool parse_shape(const char *at, pt_array_file *file) {
    if (*at != '(') return false;
    for (at = skip_spaces(at + 1); *at != ')';) {
        if (!isdigit((unsigned char)*at) || file->axes == PT_MAX_AXES) return false;
        char *end;
        file->shape[file->axes++] = strtoll(at, &end, 10);
        at = skip_spaces(end + (*end == 'L')); /* Python 2's long integers */
        if (*at != ',') return *at == ')';
        at = skip_spaces(at + 1);
    }
    return true;
}

static bool parse_type(const char *at, pt_element *element) {
    static const char letters[] = "biufSU"; /* in the order of pt_element_kind */
    if (!is_quote(*at++)) return false;
    const bool swapped = *at == (PT_BIG_ENDIAN ? '<' : '>');
    if (*at && strchr("<>|=", *at)) at++;
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (!letter || !isdigit((unsigned char)at[1])) return false;
    char *end;
    const long long size = strtoll(at + 1, &end, 10);
    if (!is_quote(*end) || size > MAX_STRING_LENGTH) return false;
    *element = (pt_element){.kind = (pt_element_kind)(letter - letters),
                            .bytes = size * (*letter == 'U' ? 4 : 1),
                            .swapped = swapped && *letter != 'S'};
    return pt_element_is_supported(*element);
}

static pt_status parse_header(const char *header, pt_array_file *file, pt_error *err) {
    const char *type = value_of(header, "descr");
    if (!*type || !parse_order(value_of(header, "fortran_order"), file) ||
        !parse_shape(value_of(header, "shape"), file))
        return pt_fail(err, PT_EDATA, "%s: its .npy header is damaged; save it again with numpy.save", file->name);
    if (parse_type(type, &file->element)) return PT_OK;
    if (!strncmp(type + 1, "|O", 2))
        return pt_fail(err, PT_EDATA, "%s holds pickled Python objects; save array.astype(float), or .astype(str)",
                       file->name);
    if (*type == '[')
        return pt_fail(err, PT_EDATA, "%s is a structured array; save its fields as a plain array", file->name);
    return pt_fail(err, PT_EDATA, "%s has the type %.*s; save it as integers, reals or, for labels, strings",
                   file->name, (int)strcspn(type, ",}\n"), type);
}

/* After the magic come the version's two bytes and the header's length: two bytes in version 1, and later four. */
static char *read_header(FILE *stream, pt_array_file *file, pt_error *err) {
    uint8_t start[MAGIC_BYTES + 2], length[4] = {0};
    char *header = NULL;
    if (fread(start, sizeof start, 1, stream) == 1) {
        const int version = start[MAGIC_BYTES];
        if (version < 1 || version > 3) {
            pt_error_set(err, PT_EDATA, "%s is in version %d of the .npy format; save it in version 1, 2 or 3",
                         file->name, version);
            return NULL;
        }
        const size_t length_bytes = version == 1 ? 2 : 4;
        const bool has_length = fread(length, length_bytes, 1, stream) == 1;
        const size_t bytes = length[0] | length[1] << 8 | length[2] << 16 | (size_t)length[3] << 24;
        file->offset = (int64_t)(sizeof start + length_bytes + bytes);
        if (has_length && bytes <= MAX_HEADER_BYTES) header = pt_alloc(bytes + 1, 1, err);
        if (header && fread(header, bytes, 1, stream) == 1) return header;
    }
    free(header);
    pt_error_set(err, PT_EDATA, "%s: its .npy header is truncated or damaged; copy or save it again", file->name);
    return NULL;
}

pt_status pt_npy_read_header(FILE *stream, pt_array_file *file, pt_error *err) {
    char *header = read_header(stream, file, err);
    if (header) parse_header(header, file, err);
    free(header);
    return err->status;
}

pt_status pt_npy_open(pt_array_file *file, const pt_shard *shard, pt_error *err) {
    file->name = pt_format(err, "%s", shard->file);
    file->path = pt_format(err, "%s", shard->file);
    if (!file->name || !file->path) return PT_ENOMEM;
    FILE *stream = fopen(file->path, "rbe");
    if (!stream) return pt_fail(err, PT_ENOINPUT, "%s: cannot open it: %s", file->name, strerror(errno));
    pt_npy_read_header(stream, file, err);
    fclose(stream);
    return err->status;
}
