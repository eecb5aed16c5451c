/* What the attributes and the neighbours of an HDF5 dataset say about its values, in the conventions of netCDF, MATLAB,
 * Octave, R, pandas, AnnData and Loom. */
#include "batch/readers/tables/hdf5_conventions.h"
#include "batch/readers/tables/number.h"

#include "batch/readers/tables/hdf5_storage.h"
#include "core/base/array.h"
#include "core/base/memory.h"
#include "core/base/utf8.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Datasets that name a table's columns and its categories; empty where it has none. */
typedef struct {
    char columns[1024], categories[1024];
} companions;

/* ---- Packed and missing values ---- */

/* An attribute may be wider than the values that it is to match. */
static double as_stored(const pt_table *table, double number) {
    const pt_element element = table->array.element;
    return element.kind == PT_ELEMENT_FLOAT && element.bytes == sizeof(float) ? (float)number : number;
}

/* NaN is missing in any case. */
static void add_fill(pt_table *table, double fill) {
    fill = as_stored(table, fill);
    if (!isnan(fill) && table->packing.fill_count < PT_MOST_FILL_VALUES)
        table->packing.fills[table->packing.fill_count++] = fill;
}

/* Some writers give a single number as text. Returns how many there are, with a warning if they cannot be read. */
static int read_marks(pt_table *table, hid_t dataset, const char *name, double *numbers, int room, pt_error *err) {
    const int count = pt_hdf5_numbers(dataset, name, numbers, room);
    if (count >= 0) return count;
    char text[64];
    pt_hdf5_text(dataset, name, text, sizeof text);
    if (room > 0 && pt_number_is(pt_cell_trim(text, text + strlen(text)), '.', numbers)) return 1;
    pt_table_warn(table, err,
                  " has a %s that is text or too long a list, so it marks no value as missing; save it as numbers, or "
                  "the missing values as NaN",
                  name);
    return 0;
}

/* Without a _FillValue, netCDF marks what was never written with a default, which for bytes and unsigned integers
 * could as well be a value. */
static void add_default_fill(pt_table *table, hid_t dataset) {
    const pt_element element = table->array.element;
    if (element.bytes == 1 || element.kind == PT_ELEMENT_UNSIGNED) return;
    const hid_t creation = H5Dget_create_plist(dataset);
    double fill = 0;
    if (H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &fill) >= 0 && (fill <= -INT16_MAX || fill > 9e36))
        add_fill(table, fill);
    pt_hdf5_release(creation);
}

/* netCDF's limits are on the stored numbers. Some writers give those of packed integers as unpacked reals, and those
 * are of no use here. */
static void read_limits(pt_table *table, hid_t dataset, const char *name, double *limits, int count, pt_error *err) {
    const hid_t attribute = H5Aopen(dataset, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    const bool unpacked = table->packing.scaled && H5Tget_class(type) == H5T_FLOAT;
    pt_hdf5_release(type), pt_hdf5_release(attribute);
    double given[2];
    if (unpacked || table->packing.wrap != 0 || read_marks(table, dataset, name, given, count, err) != count) return;
    for (int i = 0; i < count; i++) limits[i] = as_stored(table, given[i]);
    table->packing.has_range = true;
}

static void read_range(pt_table *table, hid_t dataset, pt_error *err) {
    double *range = table->packing.range;
    range[0] = -INFINITY;
    range[1] = INFINITY;
    read_limits(table, dataset, "valid_min", &range[0], 1, err);
    read_limits(table, dataset, "valid_max", &range[1], 1, err);
    read_limits(table, dataset, "valid_range", range, 2, err);
}

static pt_status read_packing(pt_table *table, hid_t dataset, pt_error *err) {
    pt_packing *packing = &table->packing;
    packing->scale = 1;
    if (pt_hdf5_numbers(dataset, "scale_factor", &packing->scale, 1) < 0 ||
        pt_hdf5_numbers(dataset, "add_offset", &packing->offset, 1) < 0)
        return pt_fail(err, PT_EDATA,
                       "%s has a scale_factor or an add_offset that is not one number; save its unpacked values",
                       table->name);
    const double values =
        table->array.element.kind == PT_ELEMENT_SIGNED ? ldexp(1, 8 * (int)table->array.element.bytes) : 0;
    if (pt_hdf5_text_is(dataset, "_Unsigned", "true")) packing->wrap = values;
    packing->scaled = packing->scale != 1 || packing->offset != 0 || packing->wrap != 0;

    read_range(table, dataset, err);
    static const char *const names[] = {"_FillValue", "missing_value"};
    for (size_t i = 0; i < PT_COUNT_OF(names); i++) {
        double fills[PT_MOST_FILL_VALUES];
        const int room = PT_MOST_FILL_VALUES - packing->fill_count;
        for (int k = read_marks(table, dataset, names[i], fills, room, err); k-- > 0;) add_fill(table, fills[k]);
    }
    if (pt_hdf5_has_attribute(dataset, "DIMENSION_LIST") && !pt_hdf5_has_attribute(dataset, "_FillValue"))
        add_default_fill(table, dataset);
    if (values && pt_hdf5_has_attribute(dataset, "rhdf5-NA.OK")) add_fill(table, -values / 2); /* R's NA */
    return err->status;
}

/* ---- Categories ---- */

/* A sum, so that the order in which they are listed does not matter. */
static void add_category(pt_table *table, const char *name, int64_t code) {
    table->legend += XXH3_64bits_withSeed(name, strlen(name), code);
}

static void read_enumeration(pt_table *table, hid_t dataset) {
    const hid_t type = H5Dget_type(dataset), base = H5Tget_super(type);
    const bool logical = H5Tget_member_index(type, "TRUE") >= 0;
    const int members =
        H5Tget_class(type) == H5T_ENUM && H5Tget_size(type) <= sizeof(int64_t) ? H5Tget_nmembers(type) : 0;
    for (int i = 0; i < members; i++) {
        char *name = H5Tget_member_name(type, i);
        int64_t code = 0;
        H5Tget_member_value(type, i, &code);
        H5Tconvert(base, H5T_NATIVE_INT64, 1, &code, NULL, H5P_DEFAULT);
        if (name && !logical) add_category(table, name, code);
        if (name && logical && !strcmp(name, "NA")) add_fill(table, (double)code);
        H5free_memory(name);
    }
    pt_hdf5_release(base), pt_hdf5_release(type);
}

/* ---- Column names ---- */

/* netCDF gives a dimension that has no coordinates a scale too, of zeros. */
static void find_dimension_scale(const pt_table *table, hid_t dataset, char *path, size_t bytes) {
    const hid_t attribute = H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT), space = H5Aget_space(attribute);
    const hid_t type = H5Tvlen_create(H5T_STD_REF_OBJ);
    hvl_t scales[2] = {0};
    if (H5Sget_simple_extent_npoints(space) == 2 && H5Aread(attribute, type, scales) >= 0) {
        const hvl_t columns = scales[!table->array.column_major];
        const hid_t scale =
            columns.len ? H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, columns.p) : H5I_INVALID_HID;
        char name[sizeof "This is a netCDF dimension"];
        if (scale >= 0 && strcmp(pt_hdf5_text(scale, "NAME", name, sizeof name), "This is a netCDF dimension") != 0)
            H5Iget_name(scale, path, bytes);
        pt_hdf5_release(scale);
    }
    free(scales[0].p), free(scales[1].p);
    pt_hdf5_release(type), pt_hdf5_release(space), pt_hdf5_release(attribute);
}

void pt_hdf5_find_anndata_variables(const pt_hdf5_member *member, char *path, size_t bytes) {
    if (strcmp(member->group_path, "/layers/") != 0 &&
        (strcmp(member->group_path, "/") != 0 || strcmp(member->name, "X") != 0))
        return;
    const hid_t variables = H5Gopen2(member->file, "var", H5P_DEFAULT);
    char index[256];
    if (*pt_hdf5_text(variables, "_index", index, sizeof index)) snprintf(path, bytes, "/var/%s", index);
    pt_hdf5_release(variables);
}

/* ---- Writers ---- */

/* pandas keeps a frame's row and column names in axis1 and axis0, and its columns of each type in a blockN_values. */
static pt_status read_pandas(pt_table *table, const pt_hdf5_member *member, companions *found, pt_error *err) {
    if (!pt_hdf5_has_attribute(member->group, "pandas_type")) return PT_OK;
    const char *values = strstr(member->name, "values");
    if (values && values > member->name)
        snprintf(found->columns, sizeof found->columns, "%s%.*sitems", member->group_path, (int)(values - member->name),
                 member->name);
    if (table->use != PT_AS_FEATURES) return PT_OK;
    static const char advice[] = "convert the frame with pandas.read_hdf(FILE).to_csv(\"rows.csv\", index=False)";
    double blocks = 1;
    pt_hdf5_numbers(member->group, "nblocks", &blocks, 1);
    if (!values)
        return pt_fail(err, PT_EDATA, "%s names the rows or the columns of a pandas frame; %s", table->name, advice);
    if (blocks > 1 && !table->shard->columns.count)
        return pt_table_warn(
            table, err, " holds only those columns of a pandas frame that have one type; for all of them, %s", advice);
    return PT_OK;
}

/* The program that saved the array, if that one's rows are HDF5's columns. */
static const char *find_transposing_writer(const pt_table *table, const pt_hdf5_member *member) {
    if (table->array.from_matlab) return "MATLAB";
    if (pt_hdf5_has_attribute(member->group, "OCTAVE_NEW_FORMAT")) return "Octave";
    return table->array.axes == 2 && pt_hdf5_has_attribute(member->object, "rhdf5-NA.OK") ? "R" : NULL;
}

static pt_status warn_of_orientation(pt_table *table, const pt_hdf5_member *member, pt_error *err) {
    const char *writer = find_transposing_writer(table, member);
    if (writer)
        return pt_table_warn(table, err,
                             " was saved by %s, so its %lld columns there are read as the items; set \"transpose\" to "
                             "true if its rows are the items, and else to false",
                             writer, (long long)table->survey.rows);
    if (table->array.axes == 2 && pt_hdf5_has_member(member->file, "row_attrs") &&
        pt_hdf5_has_member(member->file, "col_attrs") && !strstr(member->group_path, "_attrs/"))
        return pt_table_warn(
            table, err,
            " is in a Loom file, so its %lld genes are read as the items; set \"transpose\" to true if "
            "its cells are the items, and else to false",
            (long long)table->survey.rows);
    return PT_OK;
}

static pt_status read_member(pt_table *table, const pt_hdf5_member *member, companions *found, pt_error *err) {
    const hid_t dataset = member->object;
    const bool features = table->use == PT_AS_FEATURES;
    if (features && pt_hdf5_text_is(dataset, "MATLAB_class", "char"))
        return pt_fail(err, PT_EDATA, "%s is a MATLAB char array; features must be numbers", table->name);
    if (read_pandas(table, member, found, err) || !pt_element_is_number(table->array.element)) return err->status;
    if (read_packing(table, dataset, err)) return err->status;
    read_enumeration(table, dataset);
    if (pt_hdf5_text_is(member->group, "encoding-type", "categorical") && !strcmp(member->name, "codes")) {
        snprintf(found->categories, sizeof found->categories, "%scategories", member->group_path);
        add_fill(table, -1);
    }
    pt_hdf5_find_anndata_variables(member, found->columns, sizeof found->columns);
    if (table->array.column_major) *found->columns = 0; /* those name what are now the rows */
    find_dimension_scale(table, dataset, found->columns, sizeof found->columns);
    if (!pt_hdf5_is_written(dataset))
        pt_table_warn(table, err,
                      " has parts that were never written, which read as its fill value; check that the program that "
                      "wrote it finished");
    if (features && table->shard->transpose == PT_UNSAID) warn_of_orientation(table, member, err);
    return err->status;
}

/* ---- Companions ---- */

/* Empty unless the dataset is a list that can be read. */
static pt_array read_texts(const pt_table *table, const char *dataset, pt_error *err) {
    pt_error unreadable = {0};
    pt_array_file list = {0};
    pt_array_cursor cursor = {0};
    pt_array texts = {0};
    if (*dataset &&
        !pt_array_file_open(&list, &(pt_shard){.file = table->shard->file, .dataset = dataset}, &unreadable) &&
        list.axes == 1 && list.shape[0] <= PT_MAX_WIDTH)
        texts = pt_vector_of(PT_STRING, list.shape[0], pt_alloc(list.shape[0], sizeof(char *), err));
    for (int64_t i = 0; texts.data && i < texts.shape[0]; i++) {
        char *text = ((char **)texts.data)[i] = pt_array_file_text(&list, &cursor, i, 0, &unreadable);
        if (text)
            pt_utf8_repair(text);
        else
            pt_array_free(&texts);
    }
    pt_array_cursor_close(&cursor);
    pt_array_file_close(&list);
    return texts;
}

pt_status pt_hdf5_name_columns(pt_table *table, const char *dataset, pt_error *err) {
    pt_array names = read_texts(table, dataset, err);
    if (names.shape[0] == table->survey.columns)
        table->names = names.data;
    else
        pt_array_free(&names);
    return err->status;
}

static pt_status read_companions(pt_table *table, const companions *found, pt_error *err) {
    pt_array categories = read_texts(table, found->categories, err);
    for (int64_t i = 0; categories.data && i < categories.shape[0]; i++)
        add_category(table, ((char **)categories.data)[i], i);
    pt_array_free(&categories);
    return pt_hdf5_name_columns(table, found->columns, err);
}

pt_status pt_hdf5_read_conventions(pt_table *table, pt_error *err) {
    companions found = {0};
    pt_hdf5_enter();
    const hid_t file = pt_hdf5_open_file(table->shard->file, err);
    const pt_hdf5_member member = pt_hdf5_member_open(file, table->array.dataset);
    if (!err->status) read_member(table, &member, &found, err);
    pt_hdf5_member_close(&member);
    pt_hdf5_release(file);
    pt_hdf5_leave();
    if (err->status || read_companions(table, &found, err)) return err->status;
    if (table->legend && table->use == PT_AS_FEATURES)
        return pt_table_warn(table, err,
                             " holds the codes of categories, which are read as quantities; if they have no order, "
                             "give each a column of 0 and 1");
    return PT_OK;
}
