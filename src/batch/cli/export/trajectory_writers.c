/* Writing frames as a DCD or an XTC file. */
#include "batch/cli/export/trajectory_writers.h"

#include "core/base/sizes.h"

#include <endian.h>
#include <math.h>
#include <string.h>

/* ---- DCD: Fortran records, in this machine's byte order ---- */

static void put_record(FILE *out, const void *data, int32_t bytes) {
    fwrite(&bytes, sizeof bytes, 1, out);
    fwrite(data, 1, bytes, out);
    fwrite(&bytes, sizeof bytes, 1, out);
}

/* A time step of 1 is the usual way to give none. */
void pt_dcd_write_header(FILE *out, int64_t frames, int64_t atoms) {
    const struct {
        char magic[4];
        int32_t frames, first_step, steps_a_frame, unused[6];
        float time_step;
        int32_t flags[9], charmm_version;
    } header = {{'C', 'O', 'R', 'D'}, (int32_t)frames, .steps_a_frame = 1, .time_step = 1, .charmm_version = 24};
    const struct {
        int32_t lines;
        char text[80];
    } title = {1, "REMARKS Written by pairtile"};
    put_record(out, &header, sizeof header);
    put_record(out, &title, sizeof title);
    put_record(out, &(int32_t){(int32_t)atoms}, sizeof(int32_t));
}

void pt_dcd_write_frame(FILE *out, const pt_point *positions, int64_t atoms) {
    const int32_t bytes = (int32_t)(atoms * sizeof(float));
    for (int k = 0; k < 3; k++) {
        fwrite(&bytes, sizeof bytes, 1, out);
        for (int64_t i = 0; i < atoms; i++) fwrite(&(float){(float)positions[i][k]}, sizeof(float), 1, out);
        fwrite(&bytes, sizeof bytes, 1, out);
    }
}

/* ---- XTC: big-endian words, in nm ----
 *
 * An atom is three whole numbers of ticks, packed as the digits of one number whose radices are the frame's extents. A
 * flag after it may announce atoms that are stored by their offsets from it. Here it never does. */

enum { XTC_MAGIC = 1995, MOST_UNPACKED_ATOMS = 9, TICKS_A_NM = 1000, LEAST_OFFSET_BITS = 9 };

static const double most_angstrom = 1e4; /* so that a packed atom fits 64 bits */

static void put_word(FILE *out, int64_t value) { fwrite(&(uint32_t){htobe32((uint32_t)value)}, 4, 1, out); }

static void put_float(FILE *out, double value) {
    uint32_t bits;
    memcpy(&bits, &(float){(float)value}, sizeof bits);
    put_word(out, bits);
}

static int64_t ticks_of(double angstrom) { return lrint(angstrom * TICKS_A_NM / 10); }

typedef struct {
    FILE *out;
    unsigned waiting; /* its low `count` bits */
    int count;
} bit_stream;

/* The low `count` bits, of which there are at most 8, from the highest. */
static void put_bits(bit_stream *stream, uint64_t bits, int count) {
    stream->waiting = stream->waiting << count | (bits & ((1U << count) - 1));
    stream->count += count;
    if (stream->count < 8) return;
    stream->count -= 8;
    putc((unsigned char)(stream->waiting >> stream->count), stream->out);
}

static void put_packed(FILE *out, const pt_point *positions, int64_t atoms, const int64_t least[3],
                       const int64_t most[3]) {
    const uint64_t radices[] = {most[0] - least[0] + 1, most[1] - least[1] + 1, most[2] - least[2] + 1};
    const int width = 64 - __builtin_clzll(radices[0] * radices[1] * radices[2]);
    const int64_t bits = atoms * (width + 1);
    put_word(out, pt_ceil_div(bits, 8));
    bit_stream stream = {.out = out};
    for (int64_t i = 0; i < atoms; i++) {
        uint64_t packed = 0;
        for (int k = 0; k < 3; k++) packed = packed * radices[k] + (ticks_of(positions[i][k]) - least[k]);
        for (int done = 0; done < width; done += 8) put_bits(&stream, packed >> done, (int)pt_min(8, width - done));
        put_bits(&stream, 0, 1);
    }
    for (int64_t padded = bits; padded % 32; padded++) put_bits(&stream, 0, 1);
}

pt_status pt_xtc_write_frame(FILE *out, const pt_point *positions, int64_t atoms, int64_t step, double time_ps,
                             pt_error *err) {
    int64_t least[] = {INT64_MAX, INT64_MAX, INT64_MAX}, most[] = {INT64_MIN, INT64_MIN, INT64_MIN};
    for (int64_t i = 0; i < atoms; i++) {
        for (int k = 0; k < 3; k++) {
            if (fabs(positions[i][k]) > most_angstrom)
                return pt_fail(err, PT_EDATA, "the coordinate %g is too large for XTC; end the output's name in .dcd",
                               positions[i][k]);
            least[k] = pt_min(least[k], ticks_of(positions[i][k]));
            most[k] = pt_max(most[k], ticks_of(positions[i][k]));
        }
    }
    put_word(out, XTC_MAGIC);
    put_word(out, atoms);
    put_word(out, step);
    put_float(out, time_ps);
    for (int box_entry = 0; box_entry < 9; box_entry++) put_float(out, 0);
    put_word(out, atoms);
    if (atoms <= MOST_UNPACKED_ATOMS) {
        for (int64_t i = 0; i < 3 * atoms; i++) put_float(out, positions[i / 3][i % 3] / 10);
        return PT_OK;
    }
    put_float(out, TICKS_A_NM);
    for (int k = 0; k < 3; k++) put_word(out, least[k]);
    for (int k = 0; k < 3; k++) put_word(out, most[k]);
    put_word(out, LEAST_OFFSET_BITS);
    put_packed(out, positions, atoms, least, most);
    return PT_OK;
}
