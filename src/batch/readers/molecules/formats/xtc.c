/* Unpacking a frame of an XTC file, as far as the last atom that is wanted: the solvent usually comes after it.
 *
 * Positions are whole multiples of 1 / precision. An atom is stored in full, and up to ten more may follow it as small
 * steps, each from the one before. Three numbers are packed as the digits of one, whose bases are their ranges. */
#include "batch/readers/molecules/formats/format.h"

#include "core/base/sizes.h"

#include <endian.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

enum { LEAST_PACKED_ATOMS = 10, FIRST_PACKING = 9, LAST_PACKING = 72, LARGEST_BASE = 0xffffff };
enum { BOX_OFFSET = 16 };

static const double nanometer_angstrom = 10;

/* The range of each of three steps that share 9, 10, … bits. The format fixes these, though some are not 2^(bits/3). */
static const uint32_t step_ranges[LAST_PACKING - FIRST_PACKING + 1] = {
    8,       10,      12,      16,      20,      25,      32,       40,       50,      64,      80,
    101,     128,     161,     203,     256,     322,     406,      512,      645,     812,     1024,
    1290,    1625,    2048,    2580,    3250,    4096,    5060,     6501,     8192,    10321,   13003,
    16384,   20642,   26007,   32768,   41285,   52015,   65536,    82570,    104031,  131072,  165140,
    208063,  262144,  330280,  416127,  524287,  660561,  832255,   1048576,  1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216};

typedef struct {
    const unsigned char *data;
    uint64_t size, at_bit;

    float unit_nm;
    int64_t least[3];
    uint32_t ranges[3];
    int full_bits; /* of a whole position; 0 if its numbers are too large to be packed together */
    int step_bits;
} unpacker;

static int bits_of(wide value) {
    int bits = 0;
    for (; value; value >>= 1) bits++;
    return bits;
}

/* From 1 to 56 bits. Those past the end are 0. */
static uint64_t take_bits(unpacker *u, int count) {
    const uint64_t byte = u->at_bit / 8;
    uint64_t window = 0;
    if (byte + sizeof window <= u->size)
        memcpy(&window, u->data + byte, sizeof window);
    else if (byte < u->size)
        memcpy(&window, u->data + byte, u->size - byte);
    const uint64_t value = be64toh(window) << u->at_bit % 8 >> (64 - count);
    u->at_bit += count;
    return value;
}

/* A number is stored from its lowest byte up, and the highest may have fewer than 8 bits. */
static uint64_t take_number(unpacker *u, int bits) {
    const int whole = (bits - 1) / 8 * 8;
    const uint64_t low = whole ? __builtin_bswap64(take_bits(u, whole)) >> (64 - whole) : 0;
    return low | take_bits(u, bits - whole) << whole;
}

static void take_digits(unpacker *u, int bits, uint32_t second_base, uint32_t third_base, int64_t digits[3]) {
    uint64_t rest;
    if (bits <= 64) {
        const uint64_t number = take_number(u, bits);
        digits[2] = (int64_t)(number % third_base), rest = number / third_base;
    } else {
        wide number = take_number(u, 64);
        number |= (wide)take_number(u, bits - 64) << 64;
        digits[2] = (int64_t)(number % third_base), rest = (uint64_t)(number / third_base);
    }
    digits[1] = (int64_t)(rest % second_base);
    digits[0] = (uint32_t)(rest / second_base);
}

static void take_position(unpacker *u, int64_t position[3]) {
    if (u->full_bits)
        take_digits(u, u->full_bits, u->ranges[1], u->ranges[2], position);
    else
        for (int k = 0; k < 3; k++) position[k] = (int64_t)take_bits(u, bits_of(u->ranges[k]));
    for (int k = 0; k < 3; k++) position[k] += u->least[k];
}

static void take_step(unpacker *u, int64_t position[3]) {
    const uint32_t range = step_ranges[u->step_bits - FIRST_PACKING];
    int64_t step[3];
    take_digits(u, u->step_bits, range, range, step);
    for (int k = 0; k < 3; k++) position[k] += step[k] - range / 2;
}

/* GROMACS multiplies in single precision. */
static void store(const unpacker *u, const int64_t position[3], pt_point to) {
    for (int k = 0; k < 3; k++) to[k] = nanometer_angstrom * ((float)position[k] * u->unit_nm);
}

static bool is_packing(int bits) { return bits >= FIRST_PACKING && bits <= LAST_PACKING; }

/* Returns whether the bits make sense. */
static bool unpack(unpacker *u, int64_t atoms, pt_frame_buffer *to) {
    for (int64_t atom = 0, steps = 0; atom < to->atoms; atom += 1 + steps) {
        int64_t position[3];
        take_position(u, position);
        int change = 0; /* in the steps' bits, after this run */
        if (take_bits(u, 1)) {
            const int code = (int)take_bits(u, 5);
            steps = code / 3, change = code % 3 - 1;
        }
        if (atom + steps >= atoms || (steps > 0 && !is_packing(u->step_bits))) return false;
        /* The first two atoms of a run have changed places, which suits water. */
        store(u, position, to->positions[atom + (steps > 0)]);
        for (int64_t i = 1; i <= steps; i++) {
            take_step(u, position);
            store(u, position, to->positions[i == 1 ? atom : atom + i]);
        }
        u->step_bits += change;
    }
    return u->at_bit <= 8 * u->size;
}

/* Returns whether the header makes sense. */
static bool start_unpacking(pt_bytes *bytes, unpacker *u) {
    const double precision = pt_bytes_real(bytes, 4);
    *u = (unpacker){.unit_nm = (float)(1 / precision)};
    bool sound = precision > 0;
    for (int k = 0; k < 3; k++) u->least[k] = (int32_t)pt_bytes_word(bytes);
    for (int k = 0; k < 3; k++) {
        const int64_t range = (int32_t)pt_bytes_word(bytes) - u->least[k] + 1;
        sound &= range > 0 && range <= INT32_MAX;
        u->ranges[k] = (uint32_t)range;
    }
    if ((u->ranges[0] | u->ranges[1] | u->ranges[2]) <= LARGEST_BASE)
        u->full_bits = bits_of((wide)u->ranges[0] * u->ranges[1] * u->ranges[2]);
    u->step_bits = (int)pt_min((int64_t)pt_bytes_word(bytes), LAST_PACKING + 1);
    u->size = pt_bytes_word(bytes);
    return sound && is_packing(u->step_bits);
}

bool pt_xtc_skip_positions(pt_bytes *bytes, uint64_t atoms) {
    if (atoms < LEAST_PACKED_ATOMS) return pt_bytes_take(bytes, 3 * 4 * atoms);
    unpacker u;
    return start_unpacking(bytes, &u) && 8 * u.size >= atoms && pt_bytes_take(bytes, pt_round_up((int64_t)u.size, 4));
}

static void read_points(pt_bytes *bytes, int64_t count, pt_point *points) {
    for (int64_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) points[i][k] = nanometer_angstrom * pt_bytes_real(bytes, 4);
}

pt_status pt_xtc_read(pt_binary_file *file, const pt_contents *contents, int64_t frame, pt_frame_buffer *to,
                      pt_error *err) {
    enum { HEADER_BYTES = 92, MOST_ATOM_BYTES = 13, LONGEST_RUN = 11 };
    const pt_frame_place *place = &contents->places[frame];
    const int64_t end = frame + 1 < contents->frames ? place[1].offset : contents->layout.xtc_end;
    const int64_t wanted_bytes =
        pt_min(end - place->offset, HEADER_BYTES + MOST_ATOM_BYTES * (to->atoms + LONGEST_RUN));
    pt_bytes bytes = pt_binary_file_read(file, place->offset, wanted_bytes, err);
    pt_bytes_take(&bytes, BOX_OFFSET);
    pt_point box[3];
    read_points(&bytes, 3, box);
    to->box = pt_box_from_vectors(box[0], box[1], box[2]);
    if ((int64_t)pt_bytes_word(&bytes) != contents->atoms) return pt_fail_as_changed(file->path, err);
    if (contents->atoms < LEAST_PACKED_ATOMS) {
        read_points(&bytes, to->atoms, to->positions);
        return PT_OK;
    }
    unpacker u;
    if (!start_unpacking(&bytes, &u) || bytes.overrun) return pt_fail_as_changed(file->path, err);
    u.data = bytes.data + bytes.at;
    u.size = pt_min((int64_t)u.size, (int64_t)(bytes.size - bytes.at));
    if (unpack(&u, contents->atoms, to)) return PT_OK;
    return pt_fail_in_frame(file->path, place->number, "its packed positions are damaged", err);
}
