/* Aligning two chains' sequences, with affine gaps (Gotoh, 1982).
 *
 * The chains are meant to be one molecule, or mutants of it, so residues are just alike or not. A gap is free at the
 * ends, and cheap where a chain shows a break. That puts a missing loop in its true place, even beside a repeat. */
#include "batch/readers/molecules/match/match.h"

#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum { ALIKE = 3, OPENING_PER_SIGN = 3, MOST_SIGNS = 2, MOST_CELLS = 1 << 28, HOPELESS = INT32_MIN / 2 };

/* The last step of an alignment. */
typedef enum { PAIRED, OURS_ALONE, THEIRS_ALONE, STEPS } step;

typedef struct {
    int32_t by[STEPS];
} scores;

bool pt_residues_are_alike(const pt_matching *matching, const pt_residue *ours, const pt_residue *theirs) {
    if (ours->kind || theirs->kind) return ours->kind == theirs->kind;
    return !strcasecmp(pt_residue_labels(&matching->ours, ours)->residue,
                       pt_residue_labels(&matching->theirs, theirs)->residue);
}

/* The best score after one more step, whose predecessor it notes in two bits of `trace`. Any but the same step costs
 * `opening`. */
static int32_t extend(const scores *before, step next, int opening, uint8_t *trace) {
    step best = PAIRED;
    int32_t most = HOPELESS;
    for (step last = PAIRED; last < STEPS; last++) {
        const int32_t score = before->by[last] - (last == next ? 0 : opening);
        if (score > most) most = score, best = last;
    }
    *trace |= best << 2 * next;
    return most;
}

/* Leaves a residue without a partner, in a gap before place `at` of the other chain. */
static int32_t skip(const scores *before, step next, const pt_chain *other, int64_t at, uint8_t *trace) {
    const int signs = at == 0 || at == other->count ? MOST_SIGNS : other->residues[at].break_signs;
    return extend(before, next, OPENING_PER_SIGN * (MOST_SIGNS - signs), trace) - (signs == 0);
}

static scores fill(const pt_matching *matching, const pt_chain *ours, const pt_chain *theirs, scores *rows,
                   uint8_t *traces) {
    const int64_t width = theirs->count + 1;
    for (int64_t i = 0; i <= ours->count; i++) {
        scores *row = rows + i % 2 * width;
        const scores *above = rows + (i + 1) % 2 * width;
        for (int64_t j = 0; j < width; j++) {
            uint8_t *trace = &traces[i * width + j];
            row[j] = (scores){{i + j == 0 ? 0 : HOPELESS, HOPELESS, HOPELESS}};
            if (i > 0 && j > 0)
                row[j].by[PAIRED] =
                    extend(&above[j - 1], PAIRED, 0, trace) +
                    ALIKE * pt_residues_are_alike(matching, &ours->residues[i - 1], &theirs->residues[j - 1]);
            if (i > 0) row[j].by[OURS_ALONE] = skip(&above[j], OURS_ALONE, theirs, j, trace);
            if (j > 0) row[j].by[THEIRS_ALONE] = skip(&row[j - 1], THEIRS_ALONE, ours, i, trace);
        }
    }
    return rows[ours->count % 2 * width + theirs->count];
}

static void trace_back(scores last, const uint8_t *traces, int64_t i, int64_t j, int64_t *places) {
    const int64_t width = j + 1;
    uint8_t end = 0;
    extend(&last, PAIRED, 0, &end);
    for (step current = end; i > 0;) {
        const step before = traces[i * width + j] >> 2 * current & 3;
        if (current != OURS_ALONE) j--;
        if (current != THEIRS_ALONE) places[--i] = current == PAIRED ? j : -1;
        current = before;
    }
}

pt_status pt_align_chains(const pt_matching *matching, const pt_chain *ours, const pt_chain *theirs, int64_t *places,
                          pt_error *err) {
    const int64_t cells = (ours->count + 1) * (theirs->count + 1);
    if (cells > MOST_CELLS)
        return pt_fail(err, PT_EDATA,
                       "%s: chains of %" PRId64 " and %" PRId64 " residues are too long to align; give each molecule "
                       "a chain letter, or make \"match\" \"names\"",
                       matching->theirs.scene->path, ours->count, theirs->count);
    scores *rows = pt_alloc(2 * (theirs->count + 1), sizeof *rows, err);
    uint8_t *traces = pt_alloc(cells, 1, err);
    if (rows && traces)
        trace_back(fill(matching, ours, theirs, rows, traces), traces, ours->count, theirs->count, places);
    free(rows);
    free(traces);
    return err->status;
}
