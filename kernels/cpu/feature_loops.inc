/* The body of feature_loops.h's functions, for the type REAL and with names made by NAMED(). */

typedef REAL NAMED(vector) __attribute__((vector_size(VECTOR_BYTES), may_alias));
#define VECTOR NAMED(vector)
#define PANEL ((int)(PT_PANEL_BYTES / sizeof(REAL)))

static void NAMED(prepare_rows)(const pt_feature_spec *spec, const pt_channel *channel, const char *record, REAL *row,
                                double *own) {
    double norm = 0;
    for (int64_t k = 0; k < channel->bins; k++) {
        const double expanded = pt_expand(channel, pt_real_get(spec->records, record, channel->offset + k));
        row[k] = (REAL)(channel->centre ? expanded - channel->centre[k] : expanded);
        norm += (double)row[k] * row[k];
    }
    *own = pt_kernel_has_distance(channel->kernel) ? norm : 0;
}

/* One item's bins of one chunk, into the panel's lane and into its list. Returns their sum. */
static double NAMED(prepare_lane)(const pt_feature_spec *spec, const pt_channel *channel, const pt_panel_layout *layout,
                                  const char *record, int64_t first, char *chunk, int lane) {
    const int64_t bins = pt_min(layout->chunk_bins, channel->bins - first);
    const REAL empty = (REAL)pt_expand(channel, 0);
    const bool dense = channel->op != PT_OP_HARMONIC && channel->op != PT_OP_MIN;
    REAL expanded[PT_CHUNK_BINS];
    double read[PT_CHUNK_BINS], sum = 0;
    const pt_channel local = *channel; /* which no store can alias, so that the loops vectorise */
    const pt_precision records = spec->records;
    for (int64_t k = 0; k < bins; k++) read[k] = pt_real_get(records, record, local.offset + first + k);
    for (int64_t k = 0; k < bins; k++) expanded[k] = (REAL)pt_expand(&local, read[k]);
#pragma omp simd reduction(+ : sum)
    for (int64_t k = 0; k < bins; k++) sum += read[k];
    for (int64_t k = bins; k < layout->chunk_bins; k++) expanded[k] = empty;

    REAL *values = (REAL *)(chunk + layout->list_values_at) + lane * layout->chunk_bins;
    uint8_t *places = (uint8_t *)chunk + layout->list_bins_at + lane * layout->chunk_bins;
    int length = 0;
    for (int64_t k = 0; k < layout->chunk_bins; k++) {
        ((REAL *)chunk)[k * PANEL + lane] = values[length] = expanded[k];
        places[length] = (uint8_t)k;
        length += dense | (expanded[k] != empty);
    }
    for (; length % PT_GROUP_BINS; length++) values[length] = empty, places[length] = 0;
    ((uint8_t *)chunk)[layout->list_lengths_at + lane] = (uint8_t)length;
    return sum;
}

static void NAMED(prepare)(const pt_feature_spec *spec, const pt_channel *channel, const char *records, int64_t count,
                           char *panel, double *owns) {
    count = pt_min(count, PANEL);
    if (channel->op == PT_OP_DOT) {
        for (int64_t i = 0; i < count; i++) NAMED(prepare_rows)
        (spec, channel, records + i * spec->record_bytes, (REAL *)panel + i * channel->bins, &owns[i]);
        return;
    }
    const pt_panel_layout layout = pt_panel_layout_of(channel, spec->work);
    memset(owns, 0, count * sizeof *owns);
    for (int64_t c = 0; c < layout.chunks; c++) {
        char *chunk = panel + c * layout.chunk_bytes;
        for (int lane = 0; lane < PANEL; lane++) { /* spare lanes repeat the last item, so that they hold numbers */
            const char *record = records + pt_min(lane, count - 1) * spec->record_bytes;
            const double sum = NAMED(prepare_lane)(spec, channel, &layout, record, c * layout.chunk_bins, chunk, lane);
            if (channel->op == PT_OP_HARMONIC && lane < count) owns[lane] += sum * channel->scale;
        }
    }
}

/* C's vector operators lack these two. */
#ifdef INTRINSIC
PT_SHARED VECTOR NAMED(least)(VECTOR x, VECTOR y) { return OF_REALS(min)(x, y); }
PT_SHARED VECTOR NAMED(root)(VECTOR x) { return OF_REALS(sqrt)(x); }
#else
PT_SHARED VECTOR NAMED(least)(VECTOR x, VECTOR y) {
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(REAL); lane++) x[lane] = y[lane] < x[lane] ? y[lane] : x[lane];
    return x;
}

PT_SHARED VECTOR NAMED(root)(VECTOR x) {
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(REAL); lane++) x[lane] = sqrt(x[lane]);
    return x;
}
#endif

PT_SHARED VECTOR NAMED(term)(pt_op op, VECTOR x, VECTOR y) {
    typedef __typeof__(x < y) bits;
    const VECTOR d = x - y;
    switch (op) {
    case PT_OP_CHI2: return d * (d / (x + y));
    case PT_OP_SQUARE: return d * d;
    case PT_OP_ROOT: {
        const VECTOR root_gap = d / (NAMED(root)(x) + NAMED(root)(y));
        return root_gap * root_gap;
    }
    case PT_OP_ABSOLUTE: return (VECTOR)((bits)d & ~(bits)(-(VECTOR){0}));
    default: return NAMED(least)(x, y);
    }
}

/* Adds one row's list against one chunk of a panel to `sums`, which stay in registers meanwhile.
 * Bound: the divider, where there is a division; else the vector units, with one load a term from the L1 cache. */
PT_SHARED void NAMED(add_list)(pt_op op, const REAL *values, const uint8_t *places, int length, const VECTOR *chunk,
                               VECTOR *sums) {
    enum { ACROSS = PT_PANEL_BYTES / VECTOR_BYTES, STRIP = ACROSS < 8 ? ACROSS : 8 };
    for (int strip = 0; strip < ACROSS; strip += STRIP, chunk += STRIP) {
        VECTOR total[STRIP] = {0};
        for (int k = 0; k < length; k += PT_GROUP_BINS) {
            const VECTOR zero = {0}; /* subtracting it spreads a value across a vector, and costs nothing */
            const VECTOR x0 = values[k] - zero, x1 = values[k + 1] - zero, x2 = values[k + 2] - zero,
                         x3 = values[k + 3] - zero;
            const VECTOR *y0 = chunk + (size_t)places[k] * ACROSS, *y1 = chunk + (size_t)places[k + 1] * ACROSS;
            const VECTOR *y2 = chunk + (size_t)places[k + 2] * ACROSS, *y3 = chunk + (size_t)places[k + 3] * ACROSS;
#pragma GCC unroll 8
            for (int j = 0; j < STRIP; j++) {
                if (op == PT_OP_HARMONIC) { /* 1/p + 1/q + 1/r + 1/s, over one denominator */
                    const VECTOR p = x0 + y0[j], q = x1 + y1[j], r = x2 + y2[j], s = x3 + y3[j];
                    const VECTOR pq = p * q, rs = r * s;
                    total[j] += ((p + q) * rs + (r + s) * pq) / (pq * rs);
                } else {
                    total[j] += (NAMED(term)(op, x0, y0[j]) + NAMED(term)(op, x1, y1[j])) +
                                (NAMED(term)(op, x2, y2[j]) + NAMED(term)(op, x3, y3[j]));
                }
            }
        }
#pragma GCC unroll 8
        for (int j = 0; j < STRIP; j++) sums[strip + j] += total[j];
    }
}

PT_SHARED void NAMED(add_panels)(pt_op op, const pt_panel_layout *layout, const pt_patch *patch, REAL *sums) {
    for (int64_t c = 0; c < layout->chunks; c++) {
        for (int64_t j = 0; j < patch->columns; j += PANEL) {
            const char *columns = patch->column_panels + j / PANEL * layout->panel_bytes + c * layout->chunk_bytes;
            const char *ahead = j + PANEL < patch->columns ? columns + layout->panel_bytes
                                                           : patch->column_panels + (c + 1) * layout->chunk_bytes;
            const int64_t rows = pt_min(patch->rows, j + PANEL - patch->diagonal);
            for (int64_t i = 0; i < rows; i++) {
                const char *chunk = patch->row_panels + i / PANEL * layout->panel_bytes + c * layout->chunk_bytes;
                const int64_t lane = i % PANEL;
                /* The lists read a chunk out of order, which the processor cannot foresee: each row fetches a bin of
                 * the next. */
                for (int line = 0; line < PT_PANEL_BYTES; line += 64)
                    __builtin_prefetch(ahead + i * PT_PANEL_BYTES + line, 0, 2);
                NAMED(add_list)
                (op, (const REAL *)(chunk + layout->list_values_at) + lane * layout->chunk_bins,
                 (const uint8_t *)chunk + layout->list_bins_at + lane * layout->chunk_bins,
                 ((const uint8_t *)chunk)[layout->list_lengths_at + lane], (const VECTOR *)columns,
                 (VECTOR *)(sums + i * PT_PATCH_COLUMNS + j));
            }
        }
    }
}

static void NAMED(add_products)(const pt_channel *channel, const pt_patch *patch, REAL *sums) {
    for (int64_t k = 0; k < channel->bins; k += PT_GEMM_BINS)
        GEMM(CblasRowMajor, CblasNoTrans, CblasTrans, (int)patch->rows, (int)patch->columns,
             (int)pt_min(PT_GEMM_BINS, channel->bins - k), 1, (const REAL *)patch->row_panels + k, (int)channel->bins,
             (const REAL *)patch->column_panels + k, (int)channel->bins, 1, sums, PT_PATCH_COLUMNS);
}

static void NAMED(decay)(void *values, int64_t count) {
    REAL *v = values;
    for (int64_t j = 0; j < count; j++) v[j] = DECAY(v[j]);
}

static void NAMED(link)(const pt_link link, const pt_patch *patch, REAL *part) {
    for (int64_t i = 0; i < patch->rows; i++, part += PT_PATCH_COLUMNS) {
        const double own = patch->row_owns[i];
        if (link.degree) {
            for (int64_t j = 0; j < patch->columns; j++)
                part[j] = (REAL)pt_power(pt_link_sum(&link, 0, part[j]) + link.coef0, link.degree);
            continue;
        }
        for (int64_t j = 0; j < patch->columns; j++)
            part[j] = (REAL)pt_link_sum(&link, own + patch->column_owns[j], part[j]);
        const int64_t same = i + patch->diagonal;
        if (link.distance && same >= 0 && same < patch->columns) part[same] = 0;
        if (link.exponential) NAMED(decay)(part, patch->columns);
    }
}

static void NAMED(compute)(const pt_feature_spec *spec, const pt_channel *channel, const pt_patch *patch, void *part) {
    const pt_panel_layout layout = pt_panel_layout_of(channel, spec->work);
    memset(part, 0, patch->rows * PT_PATCH_COLUMNS * sizeof(REAL));
    switch (channel->op) {
    case PT_OP_CHI2: NAMED(add_panels)(PT_OP_CHI2, &layout, patch, part); break;
    case PT_OP_HARMONIC: NAMED(add_panels)(PT_OP_HARMONIC, &layout, patch, part); break;
    case PT_OP_SQUARE: NAMED(add_panels)(PT_OP_SQUARE, &layout, patch, part); break;
    case PT_OP_ROOT: NAMED(add_panels)(PT_OP_ROOT, &layout, patch, part); break;
    case PT_OP_ABSOLUTE: NAMED(add_panels)(PT_OP_ABSOLUTE, &layout, patch, part); break;
    case PT_OP_MIN: NAMED(add_panels)(PT_OP_MIN, &layout, patch, part); break;
    case PT_OP_DOT: NAMED(add_products)(channel, patch, part); break;
    }
    NAMED(link)(pt_link_of(spec, channel), patch, part);
}

#undef VECTOR
#undef OF_REALS
#undef PANEL
#undef REAL
#undef NAMED
#undef GEMM
#undef DECAY
