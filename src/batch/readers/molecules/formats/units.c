/* The units of length and time that molecular files declare. */
#include "batch/readers/molecules/formats/units.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/tables/number.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *names; /* NULL after the last */
    double size;
} unit_row;

/* Unicode has three spellings of Å and two of µ. */
static const unit_row lengths_angstrom[] = {
    {"A Ang Angs Angstrom Angstroms Angstroem \u00c5 \u212b A\u030a \u00c5ngstr\u00f6m \u00e5ngstr\u00f6m", 1},
    {"nm nanometer nanometers nanometre nanometres", 10},
    {"pm picometer picometers picometre picometres", 1e-2},
    {"um \u00b5m \u03bcm micrometer micrometers micrometre micrometres", 1e4},
    {"cm centimeter centimeters centimetre centimetres", 1e8},
    {"m meter meters metre metres", 1e10},
    {"bohr bohrs a0 atomic_unit", 0.529177210903},
    {NULL, 0}};

static const unit_row times_ps[] = {
    {"ps psec picosecond picoseconds", 1},   {"fs fsec femtosecond femtoseconds", 1e-3},
    {"ns nsec nanosecond nanoseconds", 1e3}, {"us \u00b5s \u03bcs microsecond microseconds", 1e6},
    {"s sec second seconds", 1e12},          {NULL, 0}};

static double size_of(const char *unit, const unit_row *rows) {
    double factor = 1;
    unit += strspn(unit, " ");
    if (*unit >= '0' && *unit <= '9') unit = pt_number_parse(unit, '.', &factor);
    char name[24];
    PT_LABEL_SET(name, unit, strlen(unit));
    for (const unit_row *row = rows; row->names; row++)
        if (factor > 0 && pt_is_one_of(name, row->names)) return factor * row->size;
    return NAN;
}

double pt_length_unit_angstrom(const char *unit) { return size_of(unit, lengths_angstrom); }
double pt_time_unit_ps(const char *unit) { return size_of(unit, times_ps); }

pt_status pt_fail_in_unit(const char *source, const char *unit, pt_error *err) {
    return pt_fail(
        err, PT_EDATA,
        "%s: its positions are in \"%s\", which is no known unit of length; declare them in angstrom, nm, pm, "
        "um, cm, m or bohr",
        source, unit);
}

/* Adding a zero would change the bits of −0, and so a job's fingerprint. */
void pt_rescale(double *values, int64_t count, double scale, double offset) {
    if (scale != 1)
        for (int64_t i = 0; i < count; i++) values[i] *= scale;
    if (offset != 0)
        for (int64_t i = 0; i < count; i++) values[i] += offset;
}
