/* Files in formats that are not read, and how to convert them. */
#pragma once

#include "core/base/error.h"

/* A format for printf, which takes the file's path. */
#define PT_SCIPY_ADVICE                                                                                                \
    "make it dense with numpy.save(\"rows.npy\", scipy.sparse.load_npz(\"%s\").toarray()), or write it as LIBSVM "     \
    "text "                                                                                                            \
    "with sklearn.datasets.dump_svmlight_file"

/* Refuses the file if its first `count` bytes, unpacked and followed by a zero byte, show such a format. */
pt_status pt_refuse_foreign_format(const char *path, const char *head, size_t count, pt_error *err);
