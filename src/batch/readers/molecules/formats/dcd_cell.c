/* The six numbers of a DCD frame's cell. They are a, γ, b, β, α, c, with the angles in degrees or as cosines, or else
 * the lower triangle of CHARMM's symmetric shape matrix, whose rows are the cell's vectors.
 *
 * CHARMM has written the matrix since version 22, but most programs that write angles claim version 24. So the numbers
 * decide wherever they can. */
#include "batch/readers/molecules/formats/dcd_cell.h"
#include "batch/readers/molecules/formats/chemfiles.h"

#include <math.h>

enum { LAST_VERSION_WITH_ANGLES = 25 };

/* No simulation's cell has three angles below this, and no shape under 190 Å has an element above it. */
static const double least_widest_angle = 45;

static bool is_positive_definite(const pt_point rows[3]) {
    pt_point normal;
    pt_point_cross(rows[0], rows[1], normal);
    return rows[0][0] > 0 && normal[2] > 0 && pt_point_dot(normal, rows[2]) > 0;
}

pt_box pt_dcd_cell(const double cell[6], uint64_t version) {
    const pt_point shape[3] = {{cell[0], cell[1], cell[3]}, {cell[1], cell[2], cell[4]}, {cell[3], cell[4], cell[5]}};
    const double lengths[3] = {cell[0], cell[2], cell[5]};
    double angles[3] = {cell[4], cell[3], cell[1]};
    const double least = fmin(angles[0], fmin(angles[1], angles[2])),
                 most = fmax(angles[0], fmax(angles[1], angles[2]));
    const bool claims_angles = version <= LAST_VERSION_WITH_ANGLES;

    if (claims_angles && least >= -1 && most <= 1) {
        /* Unlike acos, this makes a cosine of 0 exactly 90 degrees. */
        for (int i = 0; i < 3; i++) angles[i] = 90 - asin(angles[i]) * 90 / M_PI_2;
        return pt_box_from_angles(lengths, angles);
    }
    const bool could_be_degrees = least > 1 && most >= least_widest_angle && most < 180;
    const bool has_right_angle = angles[0] == 90 || angles[1] == 90 || angles[2] == 90;
    if (!is_positive_definite(shape) || (could_be_degrees && (claims_angles || has_right_angle)))
        return pt_box_from_angles(lengths, angles);
    return pt_box_from_vectors(shape[0], shape[1], shape[2]);
}
