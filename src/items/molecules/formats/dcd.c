/* Counting the frames of a DCD file from its size: the count in its header is often wrong. */
#include "items/molecules/formats/bytes.h"

#include <math.h>
#include <string.h>

/* The file is Fortran records, each between two markers that give its length. The first is "CORD" and these words. */
enum { FIRST_STEP = 1, STEPS_A_FRAME = 2, FIXED_ATOMS = 8, DELTA = 9, HAS_BOX = 10, HAS_FOURTH_AXIS = 11 };
enum { CHARMM_VERSION = 19, WORDS = 20, HEADER_BYTES = 4 + 4 * WORDS, BOX_BYTES = 6 * 8 };

static const double akma_time_ps = 0.04888821;

/* VMD and MDTraj sign their files so, and store a time step of 1 whatever it was. */
static const char timeless_writer[] = "Created by DCD plugin";

typedef struct {
    int marker_bytes;
    uint64_t words[WORDS];
    double delta;
    bool timeless;
} dcd_header;

static bool find_encoding(pt_bytes *bytes, dcd_header *header) {
    for (int trial = 0; trial < 4; trial++) {
        header->marker_bytes = trial < 2 ? 4 : 8;
        bytes->little_endian = trial % 2;
        bytes->at = 0;
        const uint64_t length = pt_bytes_unsigned(bytes, header->marker_bytes);
        const unsigned char *magic = pt_bytes_take(bytes, 4);
        if (magic && length == HEADER_BYTES && !memcmp(magic, "CORD", 4)) return true;
    }
    return false;
}

static void read_header(pt_bytes *bytes, dcd_header *header) {
    pt_bytes delta = *bytes;
    for (int i = 0; i < WORDS; i++) header->words[i] = pt_bytes_unsigned(bytes, 4);
    pt_bytes_take(bytes, header->marker_bytes);
    const bool charmm = header->words[CHARMM_VERSION] != 0;
    pt_bytes_take(&delta, 4 * DELTA);
    header->delta = pt_bytes_real(&delta, charmm ? 4 : 8);
    if (!charmm) header->words[HAS_BOX] = header->words[HAS_FOURTH_AXIS] = 0;

    const uint64_t title_bytes = pt_bytes_unsigned(bytes, header->marker_bytes);
    const unsigned char *title = pt_bytes_take(bytes, title_bytes);
    header->timeless = title && memmem(title, title_bytes, timeless_writer, strlen(timeless_writer));
    pt_bytes_take(bytes, header->marker_bytes);
}

static uint64_t frame_bytes(const dcd_header *header, uint64_t atoms) {
    const uint64_t markers = 2 * header->marker_bytes, axes = header->words[HAS_FOURTH_AXIS] == 1 ? 4 : 3;
    return (header->words[HAS_BOX] ? markers + BOX_BYTES : 0) + axes * (markers + 4 * atoms);
}

static pt_status walk(pt_bytes *bytes, pt_contents *contents, pt_error *err) {
    dcd_header header;
    if (!find_encoding(bytes, &header))
        return pt_fail(err, PT_EDATA, "%s: this does not start as a DCD file of coordinates does; check its format",
                       bytes->path);
    read_header(bytes, &header);
    const uint64_t count_bytes = pt_bytes_unsigned(bytes, header.marker_bytes);
    const uint64_t atoms = pt_bytes_unsigned(bytes, 4), fixed = header.words[FIXED_ATOMS];
    if (!pt_bytes_take(bytes, header.marker_bytes)) return PT_OK;
    if (count_bytes != 4 || fixed > atoms)
        return pt_fail(err, PT_EDATA,
                       "%s: the lengths in its DCD header do not add up; it is damaged, or its writer was faulty, so "
                       "write it again",
                       bytes->path);

    /* Fixed atoms are stored in the first frame only, after a list of the others. */
    if (fixed) pt_bytes_take(bytes, 2 * header.marker_bytes + 4 * (atoms - fixed));
    if (!pt_bytes_take(bytes, frame_bytes(&header, atoms))) return PT_OK;
    const uint64_t rest = bytes->size - bytes->at, later_bytes = frame_bytes(&header, atoms - fixed);
    contents->atoms = (int64_t)atoms;
    contents->frames = (int64_t)(1 + rest / later_bytes);
    contents->cut = rest % later_bytes != 0;
    if (!header.timeless && isfinite(header.delta)) {
        contents->start_ps = header.delta * akma_time_ps * (double)header.words[FIRST_STEP];
        contents->step_ps = header.delta * akma_time_ps * (double)header.words[STEPS_A_FRAME];
    }
    return PT_OK;
}

pt_status pt_dcd_scan(const char *path, pt_contents *contents, pt_error *err) {
    return pt_bytes_walk(path, walk, contents, err);
}
