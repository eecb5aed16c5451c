/* The header of a NetCDF file in the classic or the 64-bit offset format, as far as a trajectory needs it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PT_NETCDF_COORDINATES,
    PT_NETCDF_CELL_LENGTHS,
    PT_NETCDF_CELL_ANGLES,
    PT_NETCDF_TIME,
    PT_NETCDF_ID,
    PT_NETCDF_VARIABLES
} pt_netcdf_variable_id;

/* A variable has a part in each record, which is a frame. A restart file has one frame and no records. */
typedef struct {
    bool in_records;
    uint64_t start, bytes; /* of the first record's part; no bytes if the file lacks the variable */
    int real_bytes;        /* 0 unless it holds reals */
    uint64_t last_length;  /* of its axes */
    char units[32];
    double scale, offset; /* a value is offset + scale × what is stored */
} pt_netcdf_variable;

typedef struct {
    uint64_t records, atoms;
    uint64_t records_start, record_bytes;
    pt_netcdf_variable variables[PT_NETCDF_VARIABLES];
} pt_netcdf_header;

struct pt_bytes;

/* `bytes` stands after the file's signature, whose last byte is the version. */
void pt_netcdf_read_header(struct pt_bytes *bytes, int version, pt_netcdf_header *header);
