/* One panel of deviations against another: a register-blocked float32 matrix product, and the intervals of its pairs.
 * The including file defines VECTOR_FLOATS, STRIP_ROWS (as many as leave the sums in registers), the function's name,
 * PANELS, and the accurate measure's, ACCURATE_PANELS. */
#pragma once

#include "kernels/cpu/rmsd_fast.h"
#include "kernels/rmsd/interval.h"

enum { SIDE = PT_CPU_FAST_PANEL, SLOT_FLOATS = 3 * SIDE };

typedef float vector __attribute__((vector_size(VECTOR_FLOATS * sizeof(float)), aligned(sizeof(float))));

typedef struct {
    float of_row[SIDE][9][SIDE];
} panel_products;

/* A few rows against a vector of columns. Unless `partners` is NULL, it names the columns' slots. */
PT_SHARED void multiply_strip(const float *rows, const float *columns, int32_t start, int32_t count,
                              const int32_t *partners, float *sums) {
    vector sum[9 * STRIP_ROWS] = {0};
    for (int64_t k = 0; k < count; k++) {
        const float *a = rows + (start + k) * SLOT_FLOATS;
        const float *b = columns + (partners ? partners[k] : start + k) * SLOT_FLOATS;
        _Pragma("GCC unroll 18") for (int s = 0; s < 9 * STRIP_ROWS; s++) sum[s] +=
            a[s / 3 % 3 * SIDE + s / 9] * *(const vector *)&b[s % 3 * SIDE];
    }
    _Pragma("GCC unroll 18") for (int s = 0; s < 9 * STRIP_ROWS; s++) * (vector *)&sums[s * SIDE] += sum[s];
}

/* Adds the products of slots start … end − 1. */
__attribute__((noinline)) static void multiply(const float *rows, const float *columns, int32_t start, int32_t end,
                                               const int32_t *partners, panel_products *sums) {
    for (int32_t chunk = start; chunk < end; chunk += PT_CPU_FAST_CHUNK) {
        const int32_t count = pt_min(PT_CPU_FAST_CHUNK, end - chunk);
        for (int r = 0; r < SIDE; r += STRIP_ROWS) {
            for (int c = 0; c < SIDE; c += VECTOR_FLOATS) {
                float *strip = (float *)sums + r * 9 * SIDE + c;
                if (partners)
                    multiply_strip(rows + r, columns + c, chunk, count, partners + (chunk - start), strip);
                else
                    multiply_strip(rows + r, columns + c, chunk, count, NULL, strip);
            }
        }
    }
}

PT_SHARED pt_frame_terms terms_of(const float *terms, int frame) {
    const float *t = terms + frame;
    return (pt_frame_terms){.squares = t[0],
                            .unit = t[SIDE],
                            .rounding = t[2 * SIDE],
                            .twist = {t[4 * SIDE], t[5 * SIDE], t[6 * SIDE]},
                            .diagonal = {t[7 * SIDE], t[8 * SIDE], t[9 * SIDE]},
                            .off_diagonal = {t[10 * SIDE], t[11 * SIDE], t[12 * SIDE]}};
}

PT_SHARED pt_kearsley matrix_of(const pt_frame_terms *row, const float *column_terms, const float sums[9][SIDE],
                                int c) {
    const pt_frame_terms column = terms_of(column_terms, c);
    float products[9];
    PT_UNROLL
    for (int e = 0; e < 9; e++) products[e] = sums[e][c];
    return pt_kearsley_of(row, &column, products);
}

/* One row's brackets. Arrays run over the columns, so that loops over them vectorise. */
typedef struct {
    float low[SIDE], high[SIDE], ceiling[SIDE], shift[SIDE];
} row_brackets;

PT_SHARED void put_bracket(row_brackets *row, int c, pt_bracket bracket) {
    row->low[c] = bracket.low, row->high[c] = bracket.high;
    row->ceiling[c] = bracket.ceiling, row->shift[c] = bracket.shift;
}

/* Brackets one row under one permutation, and keeps the least of that and the earlier ones in `best`. Returns how
 * many steps that took. */
PT_SHARED int bracket_row(const pt_fast_plan *plan, bool fit, pt_frame_terms row, const float *column_terms,
                          const float sums[9][SIDE], row_brackets *best) {
    row_brackets own;
    int is_open[SIDE], any_open = 0;
    for (int c = 0; c < SIDE; c++) {
        const pt_kearsley matrix = matrix_of(&row, column_terms, sums, c);
        const pt_bracket start = pt_bracket_start(plan, &matrix, fit, best->ceiling[c]);
        const pt_bracket bracket = fit ? pt_bracket_step(plan, &matrix, start) : start;
        put_bracket(&own, c, bracket);
        any_open |= is_open[c] = fit & pt_bracket_is_open(&bracket, plan, &matrix);
    }
    int steps = 1;
    for (; any_open && steps < PT_BRACKET_STEPS; steps++) {
        any_open = 0;
        for (int c = 0; c < SIDE; c++) {
            const pt_kearsley matrix = matrix_of(&row, column_terms, sums, c);
            const pt_bracket before = {own.low[c], own.high[c], own.ceiling[c], own.shift[c]};
            pt_bracket after = pt_bracket_step(plan, &matrix, before);
            /* A closed bracket stays as it is, so that no entry depends on its neighbours. */
            after.low = is_open[c] ? after.low : before.low;
            after.high = is_open[c] ? after.high : before.high;
            after.ceiling = is_open[c] ? after.ceiling : before.ceiling;
            put_bracket(&own, c, after);
            any_open |= is_open[c] = pt_bracket_is_open(&after, plan, &matrix);
        }
    }
    for (int c = 0; c < SIDE; c++) {
        best->low[c] = pt_lesserf(pt_greaterf(own.low[c], 0), best->low[c]);
        best->high[c] = pt_lesserf(own.high[c], best->high[c]);
        best->ceiling[c] = pt_lesserf(own.ceiling[c], best->ceiling[c]);
    }
    return steps;
}

/* Returns the mean number of steps. */
static int bracket_panels(const pt_cpu_fast_tile *tile, int64_t row, int64_t column, row_brackets best[SIDE]) {
    const pt_fast_plan plan = tile->plan;
    const pt_section *section = &tile->accurate.plan.measured;
    const float *rows = tile->rows.deviations + row * 3 * plan.slots;
    const float *columns = tile->columns.deviations + column * 3 * plan.slots;
    const float *row_terms = tile->rows.terms + row * PT_FRAME_TERMS;
    const float *column_terms = tile->columns.terms + column * PT_FRAME_TERMS;
    for (int r = 0; r < SIDE; r++)
        for (int c = 0; c < SIDE; c++) put_bracket(&best[r], c, (pt_bracket){INFINITY, INFINITY, INFINITY, 0});

    int steps = 0;
    _Alignas(64) panel_products still = {0}, permuted;
    multiply(rows, columns, 0, section->moved, NULL, &still);
    for (int32_t p = 0; p < tile->accurate.plan.permutation_count; p++) {
        const panel_products *sums = &still;
        if (section->moved < section->end) {
            permuted = still;
            multiply(rows, columns, section->moved, section->end, pt_section_partners(section, p), &permuted);
            sums = &permuted;
        }
        for (int r = 0; r < SIDE; r++) {
            if (tile->accurate.plan.fit == PT_FIT_NONE)
                steps += bracket_row(&plan, false, terms_of(row_terms, r), column_terms, sums->of_row[r], &best[r]);
            else
                steps += bracket_row(&plan, true, terms_of(row_terms, r), column_terms, sums->of_row[r], &best[r]);
        }
    }
    return steps / (SIDE * tile->accurate.plan.permutation_count);
}

/* Returns a bit for each half of the columns that holds an entry in doubt. */
PT_SHARED unsigned store_row(const pt_cpu_fast_tile *tile, int64_t i, int64_t column, const row_brackets *best) {
    const pt_fast_plan plan = tile->plan;
    const pt_block *block = &tile->accurate.block;
    const float rounding = terms_of(tile->rows.terms + i / SIDE * SIDE * PT_FRAME_TERMS, i % SIDE).rounding;
    const float *column_terms = tile->columns.terms + column * PT_FRAME_TERMS;
    const int length = pt_min(SIDE, block->columns - column);
    float entries[SIDE];
    unsigned in_doubt = 0;
    for (int c = 0; c < SIDE; c++) {
        const float both = rounding + terms_of(column_terms, c).rounding;
        entries[c] = pt_interval_entry(&plan, pt_interval_of(best->low[c], best->high[c], both), false);
        in_doubt |= ((entries[c] == PT_IN_DOUBT) & (c < length)) ? 1 + c / PT_CPU_PANEL : 0;
    }
    if (block->diagonal && i >= column && i < column + SIDE) entries[i - column] = 0;
    for (int c = 0; c < length; c++)
        pt_real_set(tile->accurate.precision, block->planes[PT_VALUES], i * block->columns + column + c, entries[c]);
    return in_doubt;
}

bool PANELS(const pt_cpu_fast_tile *tile, int64_t row, int64_t column) {
    const pt_block *block = &tile->accurate.block;
    _Alignas(64) row_brackets best[SIDE];
    const int steps = bracket_panels(tile, row, column, best);
    bool has_failed = true;
    for (int64_t top = row; top < pt_min(row + SIDE, block->rows); top += PT_CPU_PANEL) {
        unsigned in_doubt = 0;
        for (int64_t i = top; i < pt_min(top + PT_CPU_PANEL, block->rows); i++)
            in_doubt |= store_row(tile, i, column, &best[i - row]);
        if (in_doubt & 1) ACCURATE_PANELS(&tile->accurate, top, column);
        if (in_doubt & 2) ACCURATE_PANELS(&tile->accurate, top, column + PT_CPU_PANEL);
        has_failed &= in_doubt == 3;
    }
    /* Frames of unlike shapes take many steps, and each costs what float32 saves on about 16 atoms. */
    return has_failed || steps > 3 + tile->plan.slots / 16;
}
