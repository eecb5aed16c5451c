/* What other programs keep in HDF5 that is no plain array, and how to make one of it. */
#include "batch/readers/tables/hdf5_foreign.h"

#include <string.h>

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0) names++;
    return *names;
}

#define IS_AMONG(name, ...) is_among(name, (const char *const[]){__VA_ARGS__, NULL})

static bool is_anndata(hid_t file) { return pt_hdf5_has_member(file, "obs") && pt_hdf5_has_member(file, "var"); }

/* As AnnData, 10x Genomics, MATLAB and Octave store one. */
static bool is_sparse_matrix(hid_t group) {
    return pt_hdf5_has_attribute(group, "MATLAB_sparse") ||
           (pt_hdf5_has_member(group, "data") &&
            (pt_hdf5_has_member(group, "indptr") || pt_hdf5_has_member(group, "cidx")));
}

static pt_status refuse_sparse(const pt_hdf5_member *member, const char *path, const char *object, pt_error *err) {
    const bool is_part = IS_AMONG(member->name, "data", "indices", "indptr", "ir", "jc", "ridx", "cidx") &&
                         is_sparse_matrix(member->group);
    if (!is_part && !is_sparse_matrix(member->object)) return PT_OK;
    if (pt_hdf5_has_member(is_part ? member->group : member->object, "cidx"))
        return pt_fail(err, PT_EDATA, "%s:%s is %sa sparse matrix of Octave, which is not read; save full(X)", path,
                       object, is_part ? "part of " : "");
    if (!is_part) return pt_fail(err, PT_EDATA, "%s:%s is a sparse matrix, which can only hold features", path, object);
    return pt_fail(err, PT_EDATA, "%s:%s is part of a sparse matrix; name all of it, as in \"%s:%.*s\"", path, object,
                   path, (int)strlen(member->group_path) - (member->group_path[1] != 0), member->group_path);
}

/* Only the datasets of the "fixed" format are plain arrays, each of the columns that have one type. */
static pt_status refuse_pandas(const pt_hdf5_member *member, const char *path, const char *object, bool named,
                               pt_error *err) {
    const bool whole = pt_hdf5_has_attribute(member->object, "pandas_type");
    if (!whole && !(pt_hdf5_has_attribute(member->group, "pandas_type") && (!named || !strcmp(member->name, "table"))))
        return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s was written by pandas' to_hdf, which stores columns apart by their type; convert it with "
                   "pandas.read_hdf(\"%s\", \"%.*s\").to_csv(\"rows.csv\", index=False)",
                   path, path, (int)strlen(whole ? object : member->group_path) - !whole,
                   whole ? object : member->group_path);
}

/* An object's dataset holds six numbers that lead to its contents, and an empty array's holds its shape. */
static pt_status refuse_matlab(hid_t variable, const char *path, const char *object, pt_error *err) {
    char class[64];
    pt_hdf5_text(variable, "MATLAB_class", class, sizeof class);
    if (pt_hdf5_has_attribute(variable, "MATLAB_empty"))
        return pt_fail(err, PT_EDATA, "%s:%s is an empty MATLAB array; give one with an item a row", path, object);
    const bool plain = !*class || IS_AMONG(class, "double", "single", "logical", "char", "int8", "int16", "int32",
                                           "int64", "uint8", "uint16", "uint32", "uint64");
    if ((plain && !pt_hdf5_has_attribute(variable, "MATLAB_object_decode")) || !strcmp(class, "struct")) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s:%s is a MATLAB %s, not a matrix of numbers; %s", path, object,
                   *class ? class : "object",
                   IS_AMONG(class, "table", "timetable") ? "export it with writetable(T, 'rows.csv')"
                   : !strcmp(class, "cell")              ? "export it with writecell(C, 'rows.csv')"
                                            : "save a matrix, or export labels with writematrix(Y(:), 'labels.csv')");
}

static pt_status refuse_anndata_table(const pt_hdf5_member *member, const char *path, const char *object,
                                      pt_error *err) {
    char encoding[32];
    pt_hdf5_text(member->object, "encoding-type", encoding, sizeof encoding);
    if (strcmp(encoding, "categorical") != 0 && strcmp(encoding, "dataframe") != 0 &&
        strncmp(encoding, "nullable", 8) != 0)
        return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s:%s is an AnnData %s, not an array; export it, as with "
                   "anndata.read_h5ad(\"%s\").obs.to_csv(\"obs.csv\"), and choose "
                   "from that with \"columns\"",
                   path, object, encoding, path);
}

static pt_status refuse_member(hid_t file, const char *path, const char *object, bool named, pt_error *err) {
    const pt_hdf5_member member = pt_hdf5_member_open(file, object);
    if (!refuse_sparse(&member, path, object, err) && !refuse_pandas(&member, path, object, named, err) && named &&
        !refuse_matlab(member.object, path, object, err))
        refuse_anndata_table(&member, path, object, err);
    pt_hdf5_member_close(&member);
    return err->status;
}

pt_status pt_hdf5_refuse_foreign_object(hid_t file, const char *path, const char *object, pt_error *err) {
    return refuse_member(file, path, object, true, err);
}

pt_status pt_hdf5_refuse_foreign_file(hid_t file, const char *path, const char *largest, pt_error *err) {
    if (is_anndata(file) && pt_hdf5_has_member(file, "X")) {
        if (refuse_member(file, path, "/X", true, err)) return err->status;
        return pt_fail(err, PT_EDATA, "%s is an AnnData file; name its matrix, as in \"%s:/X\"", path, path);
    }
    if (pt_hdf5_has_member(file, "h5md") ||
        (pt_hdf5_has_attribute(file, "conventions") && pt_hdf5_has_member(file, "coordinates")))
        return pt_fail(err, PT_EDATA,
                       "%s is a trajectory of MDTraj or H5MD, not a table of features; give it to an \"rmsd\" job",
                       path);
    return refuse_member(file, path, largest, false, err);
}
