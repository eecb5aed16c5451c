/* What the formats' scanners share. */
#include "batch/readers/molecules/formats/format.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

pt_suffix pt_suffix_of(const char *path) {
    size_t end = strlen(path);
    if (end > 3 && !strcasecmp(path + end - 3, ".gz")) end -= 3;
    const char *dot = memrchr(path, '.', end);
    pt_suffix suffix = {""};
    if (dot) PT_LABEL_SET(suffix.text, dot + 1, path + end - dot - 1);
    return suffix;
}

pt_status pt_contents_add(pt_contents *contents, const char *path, int64_t atoms, pt_frame_place place, pt_error *err) {
    place.number = contents->frames + contents->without_positions;
    if (contents->frames > 0 && atoms != contents->atoms)
        return pt_fail(err, PT_EDATA,
                       "%s: frame %" PRId64 " has %" PRId64 " atoms, but the frames before it have %" PRId64
                       "; every frame must hold the same atoms",
                       path, place.number, atoms, contents->atoms);
    if (pt_grow(&contents->places, &contents->capacity, contents->frames + 1, sizeof(pt_frame_place), err))
        return PT_ENOMEM;
    contents->atoms = atoms;
    contents->places[contents->frames++] = place;
    return PT_OK;
}

pt_frame_place pt_contents_place(const pt_contents *contents, int64_t frame) {
    if (contents->places) return contents->places[frame];
    const double time_ps = contents->step_ps != 0 ? contents->start_ps + (double)frame * contents->step_ps : NAN;
    return (pt_frame_place){.number = frame, .time_ps = time_ps};
}

pt_status pt_fail_in_frame(const char *path, int64_t number, const char *fault, pt_error *err) {
    return pt_fail(err, PT_EDATA,
                   "%s: cannot read frame %" PRId64 " (%s); repair the file, or leave that frame out with \"frames\"",
                   path, number, fault);
}

pt_status pt_bytes_walk(const char *path, pt_status (*walk)(pt_bytes *, pt_contents *, pt_error *),
                        pt_contents *contents, pt_error *err) {
    pt_bytes bytes;
    if (pt_bytes_map(&bytes, path, err) || !bytes.data) return err->status;
    if (bytes.size >= 2 && !memcmp(bytes.data, "\x1f\x8b", 2))
        pt_error_set(err, PT_EDATA, "%s: only text formats may be gzipped; unpack this file first", path);
    else
        walk(&bytes, contents, err);
    contents->cut |= bytes.overrun;
    pt_bytes_unmap(&bytes);
    return err->status;
}
