#include "batch/readers/molecules/select.h"

#include "batch/readers/molecules/select_terms.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static pt_status select_by_text(const char *text, const char *key, const pt_scene *scene, pt_integers *atoms,
                                pt_error *err) {
    bool *marks = pt_query_evaluate(&(pt_query){.text = text, .key = key, .scene = scene, .err = err}, text);
    if (marks) atoms->values = pt_alloc(scene->topology->count, sizeof *atoms->values, err);
    for (int64_t i = 0; marks && atoms->values && i < scene->topology->count; i++)
        if (marks[i]) atoms->values[atoms->count++] = i;
    free(marks);
    return err->status;
}

/* `first` is the number that the list's source gives the first atom. */
static pt_status check_list(const pt_integers *atoms, const char *source, int first, const pt_scene *scene,
                            pt_error *err) {
    if (atoms->count == 0) return pt_fail(err, PT_EDATA, "%s has no atoms; choose at least one", source);
    bool *seen = pt_alloc(scene->topology->count, sizeof *seen, err);
    for (size_t i = 0; seen && i < atoms->count && !err->status; i++) {
        const int64_t atom = atoms->values[i];
        if (atom < 0 || atom >= scene->topology->count)
            pt_error_set(err, PT_EDATA, "%s names atom %" PRId64 ", but %s has %" PRId64 " atoms, counted from %d",
                         source, atom + first, scene->path, scene->topology->count, first);
        else if (seen[atom])
            pt_error_set(err, PT_EDATA, "%s names atom %" PRId64 " twice; list each atom once", source, atom + first);
        else
            seen[atom] = true;
    }
    free(seen);
    return err->status;
}

static pt_status select_group(const pt_selection *selection, const pt_scene *scene, pt_integers *atoms, pt_error *err) {
    if (scene->topology->is_renumbered)
        return pt_fail(err, PT_EDATA,
                       "%s may count all the atoms of %s, or those that were saved; select by text, or give "
                       "the topology of exactly those",
                       selection->file, scene->path);
    char *source = pt_format(err, "%s: group [ %s ]", selection->file, selection->group ? selection->group : "");
    if (source && !pt_index_group_read(selection->file, selection->group, atoms, err))
        check_list(atoms, source, 1, scene, err);
    free(source);
    return err->status;
}

pt_status pt_select(const pt_selection *selection, const char *key, const pt_scene *scene, pt_integers *atoms,
                    pt_error *err) {
    *atoms = (pt_integers){0};
    if (selection->file) return select_group(selection, scene, atoms, err);
    if (selection->text && strcmp(selection->text, "all") != 0)
        return select_by_text(selection->text, key, scene, atoms, err);
    const int64_t *listed = selection->indices.values;
    const size_t count = listed ? selection->indices.count : (size_t)scene->topology->count;
    atoms->values = pt_alloc(count, sizeof *atoms->values, err);
    if (!atoms->values) return PT_ENOMEM;
    for (; atoms->count < count; atoms->count++)
        atoms->values[atoms->count] = listed ? listed[atoms->count] : (int64_t)atoms->count;
    return check_list(atoms, key, 0, scene, err);
}
