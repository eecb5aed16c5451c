/* Finding the whole frames of GROMACS's XTC and TRR files, and their times, from the frames' headers. */
#include "batch/readers/molecules/formats/bytes.h"

#include "batch/readers/molecules/formats/format.h"

#include <inttypes.h>

enum { XTC_MAGIC = 1995, TRR_MAGIC = 1993 };

/* A TRR header gives the bytes of each of these parts. */
enum { TRR_BOX = 2, TRR_POSITIONS = 7, TRR_VELOCITIES, TRR_FORCES, TRR_PARTS };

typedef struct {
    uint64_t atoms;
    double time_ps;
    bool has_positions;
} frame_header;

/* These step over one frame, and return whether its header makes sense. */

static bool skip_xtc_frame(pt_bytes *bytes, frame_header *header) {
    if (pt_bytes_word(bytes) != XTC_MAGIC) return false;
    header->atoms = pt_bytes_word(bytes);
    pt_bytes_word(bytes); /* the step */
    header->time_ps = pt_bytes_real(bytes, 4);
    header->has_positions = true;
    pt_bytes_take(bytes, 9 * 4); /* the box */
    return pt_bytes_word(bytes) == header->atoms && pt_xtc_skip_positions(bytes, header->atoms);
}

static bool skip_trr_frame(pt_bytes *bytes, frame_header *header) {
    if (pt_bytes_word(bytes) != TRR_MAGIC) return false;
    pt_bytes_take(bytes, 2 * 4 + 12); /* two lengths and "GMX_trn_file" */
    uint64_t parts[TRR_PARTS], body_bytes = 0;
    for (int i = 0; i < TRR_PARTS; i++) body_bytes += parts[i] = pt_bytes_word(bytes);
    header->atoms = pt_bytes_word(bytes);
    header->has_positions = parts[TRR_POSITIONS] > 0;
    pt_bytes_take(bytes, 2 * 4); /* the step, and a count of energies */

    /* Only the parts' sizes tell single precision from double. */
    uint64_t real_bytes = parts[TRR_BOX] / 9;
    for (int i = TRR_POSITIONS; i < TRR_PARTS; i++) {
        if (!real_bytes && header->atoms) real_bytes = parts[i] / (3 * header->atoms);
        if (parts[i] && parts[i] != 3 * header->atoms * real_bytes) return false;
    }
    if (real_bytes != 4 && real_bytes != 8) return false;
    header->time_ps = pt_bytes_real(bytes, (int)real_bytes);
    return pt_bytes_take(bytes, real_bytes /* λ */ + body_bytes);
}

static pt_status walk(pt_bytes *bytes, const char *format, bool (*skip_frame)(pt_bytes *, frame_header *),
                      pt_contents *contents, pt_error *err) {
    while (bytes->at < bytes->size) {
        const uint64_t start = bytes->at;
        frame_header header;
        const bool sound = skip_frame(bytes, &header);
        if (bytes->overrun) break;
        if (!sound)
            return pt_fail(err, PT_EDATA,
                           "%s: frame %" PRId64 ", at byte %" PRIu64 ", is no %s frame; the file is damaged there, or "
                           "has another format",
                           bytes->path, contents->frames + contents->without_positions, start, format);
        if (!header.has_positions)
            contents->without_positions++;
        else if (pt_contents_add(contents, bytes->path, (int64_t)header.atoms,
                                 (pt_frame_place){.offset = (int64_t)start, .time_ps = header.time_ps}, err))
            break;
        contents->layout.xtc_end = (int64_t)bytes->at;
    }
    return err->status;
}

static pt_status walk_xtc(pt_bytes *bytes, pt_contents *contents, pt_error *err) {
    return walk(bytes, "XTC", skip_xtc_frame, contents, err);
}

static pt_status walk_trr(pt_bytes *bytes, pt_contents *contents, pt_error *err) {
    return walk(bytes, "TRR", skip_trr_frame, contents, err);
}

pt_status pt_xtc_scan(const char *path, pt_contents *contents, pt_error *err) {
    return pt_bytes_walk(path, walk_xtc, contents, err);
}

pt_status pt_trr_scan(const char *path, pt_contents *contents, pt_error *err) {
    return pt_bytes_walk(path, walk_trr, contents, err);
}
