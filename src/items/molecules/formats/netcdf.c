/* Finding the whole frames of an Amber NetCDF file, and their times, which chemfiles leaves out. The header is that of
 * NetCDF's classic and 64-bit offset formats: lists of dimensions, attributes and variables. */
#include "items/molecules/formats/bytes.h"

#include "base/sizes.h"

#include <math.h>
#include <string.h>

enum { NC_FLOAT = 5, NC_DOUBLE = 6 };

static const double unwritten_time_ps = 1e30; /* NetCDF's fill value lies above this */

typedef struct {
    int offset_bytes;
    uint64_t records, atoms;
    uint64_t record_dimension;            /* its number; a variable that starts with it has a part in each record */
    uint64_t records_start, record_bytes; /* a record is a frame */
    uint64_t time_start;
    int time_bytes; /* 0 without times */
    bool has_coordinates;
} netcdf_header;

static uint64_t word(pt_bytes *bytes) { return pt_bytes_unsigned(bytes, 4); }

static uint64_t list_length(pt_bytes *bytes) {
    word(bytes); /* the kind of list */
    return word(bytes);
}

static void read_name(pt_bytes *bytes, char name[16]) {
    const int64_t length = (int64_t)word(bytes);
    const unsigned char *text = pt_bytes_take(bytes, pt_round_up(length, 4));
    pt_label_set(name, 16, text ? (const char *)text : "", text ? length : 0);
}

static void skip_attributes(pt_bytes *bytes) {
    static const int type_bytes[] = {1, 1, 1, 2, 4, 4, 8};
    char name[16];
    for (uint64_t left = list_length(bytes); left > 0 && !bytes->overrun; left--) {
        read_name(bytes, name);
        const int width = type_bytes[pt_min((int64_t)word(bytes), NC_DOUBLE)];
        pt_bytes_take(bytes, pt_round_up((int64_t)word(bytes) * width, 4));
    }
}

static void read_dimensions(pt_bytes *bytes, netcdf_header *header) {
    char name[16];
    for (uint64_t i = 0, count = list_length(bytes); i < count && !bytes->overrun; i++) {
        read_name(bytes, name);
        const uint64_t length = word(bytes);
        if (length == 0) header->record_dimension = i;
        if (!strcmp(name, "atom")) header->atoms = length;
    }
}

static void read_variable(pt_bytes *bytes, netcdf_header *header) {
    char name[16];
    read_name(bytes, name);
    const uint64_t axes = word(bytes);
    const bool in_records = axes > 0 && word(bytes) == header->record_dimension;
    if (axes > 1) pt_bytes_take(bytes, 4 * (axes - 1));
    skip_attributes(bytes);
    const uint64_t type = word(bytes), size = word(bytes), start = pt_bytes_unsigned(bytes, header->offset_bytes);
    if (!in_records) return;
    header->record_bytes += size;
    if (start < header->records_start) header->records_start = start;
    header->has_coordinates |= !strcmp(name, "coordinates") && size > 0;
    if (!strcmp(name, "time") && (type == NC_FLOAT || type == NC_DOUBLE))
        header->time_start = start, header->time_bytes = type == NC_FLOAT ? 4 : 8;
}

static double read_time(pt_bytes bytes, const netcdf_header *header, uint64_t frame) {
    if (!header->time_bytes) return NAN;
    bytes.at = header->time_start + frame * header->record_bytes;
    const double time_ps = pt_bytes_real(&bytes, header->time_bytes);
    return !bytes.overrun && time_ps < unwritten_time_ps ? time_ps : NAN;
}

static pt_status walk(pt_bytes *bytes, pt_contents *contents, pt_error *err) {
    const unsigned char *magic = pt_bytes_take(bytes, 4);
    if (!magic) return PT_OK;
    if (memcmp(magic, "CDF\1", 4) != 0 && memcmp(magic, "CDF\2", 4) != 0)
        return pt_fail(err, PT_EDATA, "%s: this is no NetCDF 3 file, as Amber writes; `nccopy -6` converts NetCDF 4",
                       bytes->path);
    netcdf_header header = {.offset_bytes = 4 * magic[3], .record_dimension = UINT64_MAX, .records_start = UINT64_MAX};
    header.records = word(bytes);
    read_dimensions(bytes, &header);
    skip_attributes(bytes);
    for (uint64_t left = list_length(bytes); left > 0 && !bytes->overrun; left--) read_variable(bytes, &header);
    if (bytes->overrun) return PT_OK;
    if (!header.has_coordinates)
        return pt_fail(err, PT_EDATA, "%s: has no frames of \"coordinates\"; give a trajectory that has", bytes->path);

    const uint64_t stored_bytes = bytes->size > header.records_start ? bytes->size - header.records_start : 0;
    const uint64_t whole = stored_bytes / header.record_bytes;
    contents->cut = whole != header.records || stored_bytes % header.record_bytes != 0;
    for (uint64_t frame = 0; frame < whole && frame < header.records && !err->status; frame++)
        pt_contents_add(contents, bytes->path, (int64_t)header.atoms, 0, read_time(*bytes, &header, frame), err);
    return err->status;
}

pt_status pt_netcdf_scan(const char *path, pt_contents *contents, pt_error *err) {
    return pt_bytes_walk(path, walk, contents, err);
}
