/* NIST's Matrix Market format: a banner, comments, a line of sizes, and then "ROW COLUMN VALUE" lines that count
 * from 1. An "array" instead lists every value, column by column. A symmetric matrix gives only one half. */
#include "batch/readers/tables/number.h"
#include "batch/readers/tables/triplets.h"
#include "core/base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    pt_triplets *triplets;
    size_t capacities[3];
    pt_lines lines;
    pt_line line;
    bool is_array, is_pattern;
    int mirror; /* the factor that gives the other half's values: 1, −1, or 0 if both halves are listed */
} reader;

static pt_status read_banner(reader *r, pt_error *err) {
    char words[5][24] = {0};
    if (pt_lines_next(&r->lines, &r->line, err))
        sscanf(r->line.text, "%23s %23s %23s %23s %23s", words[0], words[1], words[2], words[3], words[4]);
    if (err->status) return err->status;
    const char *layout = words[2], *field = words[3], *symmetry = words[4];
    r->is_array = !strcasecmp(layout, "array");
    r->is_pattern = !r->is_array && !strcasecmp(field, "pattern");
    r->mirror = !strcasecmp(symmetry, "symmetric") - !strcasecmp(symmetry, "skew-symmetric");
    const bool is_real =
        r->is_pattern || !strcasecmp(field, "real") || !strcasecmp(field, "double") || strcasestr(field, "integer");
    if (strcasecmp(words[0], "%%MatrixMarket") != 0 || strcasecmp(words[1], "matrix") != 0 ||
        (!r->is_array && strcasecmp(layout, "coordinate") != 0) || !is_real ||
        (!r->mirror && strcasecmp(symmetry, "general") != 0))
        return pt_fail(err, PT_EDATA,
                       "%s: line 1 must declare a matrix of real numbers, as \"%%%%MatrixMarket matrix coordinate real "
                       "general\" does; save one with scipy.io.mmwrite",
                       r->triplets->name);
    return PT_OK;
}

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

/* Skips comments and empty lines. */
static bool next_line(reader *r, pt_error *err) {
    while (pt_lines_next(&r->lines, &r->line, err))
        if (!strchr("%", *skip_blanks(r->line.text))) return true;
    return false;
}

static pt_status parse_line(const reader *r, int count, double *numbers, pt_error *err) {
    const char *at = skip_blanks(r->line.text), *end = r->line.text + r->line.length;
    for (int k = 0; k < count && at; k++) {
        at = pt_number_parse_before(at, end, '.', &numbers[k]);
        at = at && strchr(" \t", *at) ? skip_blanks(at) : NULL;
    }
    if (at == end) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: line %lld is \"%.60s\", and must be %d number%s; correct it", r->triplets->name,
                   (long long)r->line.position.number, r->line.text, count, count == 1 ? "" : "s");
}

/* The declared count is not trusted with memory. */
static pt_status add(reader *r, int64_t row, int64_t column, double value, pt_error *err) {
    pt_triplets *t = r->triplets;
    if (value == 0) return PT_OK;
    PT_TRY(pt_grow(&t->places[0], &r->capacities[0], t->count + 1, sizeof(int32_t), err));
    PT_TRY(pt_grow(&t->places[1], &r->capacities[1], t->count + 1, sizeof(int32_t), err));
    PT_TRY(pt_grow(&t->values, &r->capacities[2], t->count + 1, sizeof(double), err));
    t->places[0][t->count] = (int32_t)row;
    t->places[1][t->count] = (int32_t)column;
    t->values[t->count++] = value;
    return PT_OK;
}

/* For an array, `place` comes in as that of this line's value. */
static pt_status read_entry(reader *r, int64_t place[2], pt_error *err) {
    const pt_triplets *t = r->triplets;
    double numbers[3] = {0, 0, 1};
    PT_TRY(parse_line(r, r->is_array ? 1 : r->is_pattern ? 2 : 3, r->is_array ? &numbers[2] : numbers, err));
    for (int axis = 0; axis < 2 && !r->is_array; axis++) {
        if (!(numbers[axis] >= 1 && numbers[axis] <= (double)t->shape[axis] && numbers[axis] == floor(numbers[axis])))
            return pt_fail(err, PT_EDATA, "%s: line %lld has the %s %.15g, but those count from 1 to %lld; correct it",
                           t->name, (long long)r->line.position.number, axis ? "column" : "row", numbers[axis],
                           (long long)t->shape[axis]);
        place[axis] = (int64_t)numbers[axis] - 1;
    }
    PT_TRY(add(r, place[0], place[1], numbers[2], err));
    return add(r, place[1], place[0], r->mirror && place[0] != place[1] ? r->mirror * numbers[2] : 0, err);
}

static pt_status read_matrix(reader *r, pt_error *err) {
    pt_triplets *t = r->triplets;
    double sizes[3] = {0};
    PT_TRY(read_banner(r, err));
    if (!next_line(r, err)) return pt_fail(err, PT_EDATA, "%s ends before its line of sizes; copy it again", t->name);
    PT_TRY(parse_line(r, r->is_array ? 2 : 3, sizes, err));
    PT_TRY(pt_triplets_set_shape(t, sizes, err));
    if (r->mirror && t->shape[0] != t->shape[1])
        return pt_fail(err, PT_EDATA, "%s is declared symmetric, but is not square; declare it \"general\"", t->name);
    const double declared = !r->is_array ? sizes[2]
                            : r->mirror  ? sizes[0] * (sizes[0] + r->mirror) / 2
                                         : sizes[0] * sizes[1];
    int64_t listed = 0;
    for (int64_t place[2] = {r->mirror < 0, 0}; next_line(r, err); listed++) {
        if ((double)listed >= declared) continue;
        PT_TRY(read_entry(r, place, err));
        if (++place[0] == t->shape[0]) place[1]++, place[0] = r->mirror ? place[1] + (r->mirror < 0) : 0;
    }
    if (err->status || (double)listed == declared) return err->status;
    return pt_fail(err, PT_EDATA,
                   "%s declares %.15g values but lists %lld; copy it again, or correct its line of sizes", t->name,
                   declared, (long long)listed);
}

pt_status pt_matrix_market_read(const pt_table *table, pt_triplets *triplets, pt_error *err) {
    reader r = {.triplets = triplets};
    if (!pt_lines_open(&r.lines, table->shard->file, false, err)) read_matrix(&r, err);
    pt_lines_close(&r.lines);
    return err->status;
}
