/* The header of a NetCDF file: lists of dimensions, of attributes and of variables. */
#include "batch/readers/molecules/formats/netcdf_header.h"

#include "batch/readers/molecules/formats/bytes.h"
#include "batch/readers/molecules/topology.h"
#include "core/base/sizes.h"

#include <string.h>

enum { NC_CHAR = 2, NC_FLOAT = 5, NC_DOUBLE = 6, NAME_BYTES = 16, MOST_DIMENSIONS = 1024 };

static const char *const variable_names[PT_NETCDF_VARIABLES] = {"coordinates", "cell_lengths", "cell_angles", "time",
                                                                "id"};

static int real_bytes_of(uint64_t type) { return type == NC_FLOAT ? 4 : type == NC_DOUBLE ? 8 : 0; }

static uint64_t list_length(pt_bytes *bytes) {
    pt_bytes_word(bytes); /* the kind of list */
    return pt_bytes_word(bytes);
}

static void read_text(pt_bytes *bytes, char *text, size_t room) {
    const int64_t length = (int64_t)pt_bytes_word(bytes);
    const unsigned char *stored = pt_bytes_take(bytes, pt_round_up(length, 4));
    pt_label_set(text, room, stored ? (const char *)stored : "", stored ? length : 0);
}

static void read_attributes(pt_bytes *bytes, pt_netcdf_variable *owner) {
    static const int type_bytes[] = {1, 1, 1, 2, 4, 4, 8};
    for (uint64_t left = list_length(bytes); left > 0 && !bytes->overrun; left--) {
        char name[NAME_BYTES];
        read_text(bytes, name, sizeof name);
        const uint64_t type = pt_bytes_word(bytes);
        pt_bytes value = *bytes;
        pt_bytes_take(bytes,
                      pt_round_up((int64_t)pt_bytes_word(bytes) * type_bytes[pt_min((int64_t)type, NC_DOUBLE)], 4));
        if (type == NC_CHAR && !strcmp(name, "units")) read_text(&value, owner->units, sizeof owner->units);
        if (!real_bytes_of(type) || pt_bytes_word(&value) == 0) continue;
        if (!strcmp(name, "scale_factor")) owner->scale = pt_bytes_real(&value, real_bytes_of(type));
        if (!strcmp(name, "add_offset")) owner->offset = pt_bytes_real(&value, real_bytes_of(type));
    }
}

static void read_dimensions(pt_bytes *bytes, uint64_t lengths[MOST_DIMENSIONS], pt_netcdf_header *header) {
    for (uint64_t i = 0, count = list_length(bytes); i < count && !bytes->overrun; i++) {
        char name[NAME_BYTES];
        read_text(bytes, name, sizeof name);
        const uint64_t length = pt_bytes_word(bytes);
        if (i < MOST_DIMENSIONS) lengths[i] = length;
        if (!strcmp(name, "atom")) header->atoms = length;
    }
}

static void read_variable(pt_bytes *bytes, int version, const uint64_t *lengths, pt_netcdf_header *header) {
    char name[NAME_BYTES];
    read_text(bytes, name, sizeof name);
    pt_netcdf_variable variable = {.scale = 1};
    bool in_records = false; /* its first dimension is the one without a length */
    const uint64_t axes = pt_bytes_word(bytes);
    for (uint64_t axis = 0; axis < axes && !bytes->overrun; axis++) {
        variable.last_length = lengths[pt_bytes_word(bytes) % MOST_DIMENSIONS];
        in_records |= axis == 0 && variable.last_length == 0;
    }
    read_attributes(bytes, &variable);
    variable.real_bytes = real_bytes_of(pt_bytes_word(bytes));
    variable.bytes = pt_bytes_word(bytes);
    variable.start = pt_bytes_unsigned(bytes, 4 * version);
    if (in_records) header->record_bytes += variable.bytes;
    if (in_records && variable.start < header->records_start) header->records_start = variable.start;
    variable.in_records = in_records;
    for (int id = 0; id < PT_NETCDF_VARIABLES; id++)
        if (!strcmp(name, variable_names[id])) header->variables[id] = variable;
}

void pt_netcdf_read_header(pt_bytes *bytes, int version, pt_netcdf_header *header) {
    uint64_t lengths[MOST_DIMENSIONS] = {0};
    *header = (pt_netcdf_header){.records = pt_bytes_word(bytes), .records_start = UINT64_MAX};
    read_dimensions(bytes, lengths, header);
    read_attributes(bytes, &(pt_netcdf_variable){0});
    for (uint64_t left = list_length(bytes); left > 0 && !bytes->overrun; left--)
        read_variable(bytes, version, lengths, header);
    const bool in_records = header->variables[PT_NETCDF_COORDINATES].in_records;
    for (int id = 0; id < PT_NETCDF_VARIABLES; id++)
        if (header->variables[id].in_records != in_records) header->variables[id] = (pt_netcdf_variable){0};
}
