/* The formats in which a matrix is exported. */
#pragma once

#include "batch/cli/export/view.h"
#include "batch/cli/out_file.h"

typedef struct {
    pt_export_view view;
    bool symmetric; /* the stored matrix has the same items along both axes */
    bool integers;  /* it holds integers, and no other type was asked for */
    pt_out_file out;
} pt_export;

pt_status pt_export_npy(pt_export *export, pt_error *err);
pt_status pt_export_condensed(pt_export *export, pt_error *err);
pt_status pt_export_csv(pt_export *export, pt_error *err);
pt_status pt_export_libsvm(pt_export *export, pt_error *err);
