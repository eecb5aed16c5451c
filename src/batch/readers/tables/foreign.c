/* Files in formats that are not read, and how to convert them. */
#include "batch/readers/tables/foreign.h"

#include "core/base/sizes.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *sign, *advice;
} foreign_format;

#define PICKLE "is a Python pickle; save the array with numpy.save"
#define R_DATA "is a file of R's; export the table with write.csv(X, \"rows.csv\", row.names = FALSE)"
#define NETCDF "is a classic netCDF file; convert it with `nccopy -k nc4`, and name a variable as \"FILE:/variable\""
#define MOLECULES ", not a table; compute features of its molecules, and save those"
#define TRAJECTORY " trajectory, not a table of features; give it to an \"rmsd\" job"

/* What a file starts with. */
static const foreign_format by_start[] = {
    {"MATLAB 5.0", "is a MATLAB file older than v7.3; save it again with save(FILE, ..., '-v7.3')"},
    {"\xd0\xcf\x11\xe0", "is an Excel workbook; export the sheet as CSV"},
    {"\x80\x02", PICKLE},
    {"\x80\x03", PICKLE},
    {"\x80\x04", PICKLE},
    {"\x80\x05", PICKLE},
    {"RDX2\nX\n", R_DATA},
    {"RDX3\nX\n", R_DATA},
    {"CDF\x01", NETCDF},
    {"CDF\x02", NETCDF},
    {"CDF\x05", NETCDF},
    {"PAR1\x15", "is a Parquet file; save the table as .npy, HDF5 or CSV"},
    {"BZh91AY", "is compressed with bzip2; unpack it, or use gzip"},
    {"\3757zXZ", "is compressed with xz; unpack it, or use gzip"},
    {"\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it, or use gzip"},
    {"\xff\xfe", "is UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "is UTF-16 text; save it as UTF-8"},
};

/* What a zip archive lists at its end. */
static const foreign_format by_member[] = {
    {"data.pkl", "was saved by PyTorch; save the tensor with numpy.save(\"rows.npy\", tensor.numpy())"},
    {".xml", "is a spreadsheet or a document; export the sheet as CSV"},
    {".npy", "is a NumPy archive; unzip an .npz and name the .npy inside"},
    {"", "is a zip archive; unzip it, and name the file inside"},
};

typedef struct {
    char bytes[16 << 10];
    size_t count;
} file_tail;

static void read_tail(const char *path, file_tail *tail) {
    tail->count = 0;
    FILE *file = fopen(path, "rbe");
    if (!file) return;
    fseek(file, -(long)sizeof tail->bytes, SEEK_END); /* a shorter file is read from its start */
    tail->count = fread(tail->bytes, 1, sizeof tail->bytes, file);
    fclose(file);
}

static bool has(const file_tail *tail, const char *sign) {
    return memmem(tail->bytes, tail->count, sign, strlen(sign));
}

bool pt_may_be_scipy_archive(const char *path) {
    file_tail tail;
    read_tail(path, &tail);
    return !has(&tail, "PK\5\6") || (has(&tail, "format.npy") && has(&tail, "shape.npy"));
}

static pt_status refuse_archive(const char *path, pt_error *err) {
    file_tail tail;
    read_tail(path, &tail);
    const foreign_format *format = by_member;
    while (!has(&tail, format->sign)) format++;
    return pt_fail(err, PT_EDATA, "%s %s", path, format->advice);
}

static bool starts_with(const char *head, const char *sign) { return !strncmp(head, sign, strlen(sign)); }

/* Octave's own text holds any number of variables of any type. One plain matrix is a table. */
static bool is_octave_workspace(const char *head) {
    const char *type = starts_with(head, "# Created by Octave") ? strstr(head, "# type: ") : NULL;
    return type && (starts_with(type, "# type: sparse") || strstr(type, "# name: "));
}

/* The fourth line of a molecule gives its counts, and then the version of the format, which old writers leave out. */
static bool is_molfile(const char *head) {
    if (strstr(head, "\nM  END") || strstr(head, "\n$$$$\n") || strstr(head, "\n$$$$\r")) return true;
    for (int line = 1; line < 4 && *head; line++) head += strcspn(head, "\n"), head += *head != 0;
    enum { VERSION_COLUMN = 33 };
    return strcspn(head, "\r\n") == VERSION_COLUMN + 6 &&
           (starts_with(head + VERSION_COLUMN, " V2000") || starts_with(head + VERSION_COLUMN, " V3000"));
}

static const char *trajectory_advice(const char *head, size_t count) {
    if (count < 12) return NULL;
    if (memchr(head, 0, 4) && (starts_with(head + 4, "CORD") || starts_with(head + 8, "CORD")))
        return "is a DCD" TRAJECTORY;
    if (!memcmp(head, "\0\0\x07\xcb", 4)) return "is an XTC" TRAJECTORY;
    if (!memcmp(head, "\0\0\x07\xc9", 4)) return "is a TRR" TRAJECTORY;
    const bool is_netcdf = starts_with(head, "CDF") && memchr(head, 0, 12);
    return is_netcdf && memmem(head, count, "AMBER", strlen("AMBER")) ? "is an Amber" TRAJECTORY : NULL;
}

static const char *find_advice(const char *head, size_t count) {
    for (size_t i = 0; i < PT_COUNT_OF(by_start); i++)
        if (starts_with(head, by_start[i].sign)) return by_start[i].advice;
    if (count > 4 && !memcmp(head, "X\n\0\0", 4)) return R_DATA;
    if (count > 7 && !memcmp(head, "ARROW1\0", 7))
        return "is a Feather or Arrow file; save the table as .npy, HDF5 or CSV";
    if (is_octave_workspace(head))
        return "holds several of Octave's variables, or a sparse one; export one with csvwrite('rows.csv', full(X))";
    if (strstr(head, " xlo xhi") && strstr(head, " ylo yhi"))
        return "is a LAMMPS data file, which pairtile does not read; save a dump with `write_dump all atom "
               "a.lammpstrj`";
    if (is_molfile(head)) return "is an SDF or MOL file" MOLECULES;
    return strstr(head, "@<TRIPOS>MOLECULE") ? "is a MOL2 file" MOLECULES : NULL;
}

pt_status pt_refuse_foreign_format(const char *path, const char *head, size_t count, pt_error *err) {
    if (starts_with(head, "PK\x03\x04")) return refuse_archive(path, err);
    const char *advice = trajectory_advice(head, count);
    if (!advice) advice = find_advice(head, count);
    return advice ? pt_fail(err, PT_EDATA, "%s %s", path, advice) : PT_OK;
}
