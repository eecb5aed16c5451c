/* The body of feature_loops.h's functions, for the type REAL and with names made by NAMED(). */

typedef REAL NAMED(vector) __attribute__((vector_size(VECTOR_BYTES), may_alias));
#define VECTOR NAMED(vector)
#define PANEL ((int)(PT_PANEL_BYTES / sizeof(REAL)))

/* One item's bins of one chunk, expanded and padded. Returns their part of its own term. */
static double NAMED(expand)(const pt_channel channel, pt_type records, const char *record, int64_t first,
                            int64_t padded_bins, REAL *restrict expanded) {
    const int64_t bins = pt_min(padded_bins, channel.bins - first);
    double values[PT_CHUNK_BINS], own = 0;
    for (int64_t k = 0; k < bins; k++) values[k] = pt_real_get(records, record, channel.offset + first + k);
    if (channel.centre)
        for (int64_t k = 0; k < bins; k++)
            expanded[k] = (REAL)(pt_expand(&channel, values[k]) - channel.centre[first + k]);
    else
        for (int64_t k = 0; k < bins; k++) expanded[k] = (REAL)pt_expand(&channel, values[k]);
    for (int64_t k = bins; k < padded_bins; k++) expanded[k] = (REAL)pt_expand(&channel, 0);

    if (channel.op == PT_OP_HARMONIC) {
#pragma omp simd reduction(+ : own)
        for (int64_t k = 0; k < bins; k++) own += values[k] * channel.scale;
    } else if (pt_kernel_is_ratio(channel.kernel)) {
#pragma omp simd reduction(+ : own)
        for (int64_t k = 0; k < bins; k++) own += fabs(expanded[k]);
    } else if (channel.op == PT_OP_DOT && pt_kernel_is_exponential(channel.kernel)) {
#pragma omp simd reduction(+ : own)
        for (int64_t k = 0; k < bins; k++) own += (double)expanded[k] * expanded[k];
    }
    return own;
}

static void NAMED(make_list)(const pt_channel *channel, const pt_panel_layout layout, const REAL *expanded, char *chunk,
                             int lane) {
    const REAL empty = (REAL)pt_expand(channel, 0);
    const bool dense = channel->op != PT_OP_HARMONIC && channel->op != PT_OP_MIN;
    REAL *values = (REAL *)(chunk + layout.list_values_at) + lane * layout.chunk_bins;
    uint8_t *places = (uint8_t *)chunk + layout.list_bins_at + lane * layout.chunk_bins;
    int64_t length = 0;
    /* Marking the bins first keeps each store's address from waiting for the comparison before it. */
    for (int64_t first = 0; first < layout.chunk_bins; first += 64) {
        uint64_t marks = 0;
        for (int64_t k = 0; k < pt_min(64, layout.chunk_bins - first); k++)
            marks |= (uint64_t)(dense | islessgreater(expanded[first + k], empty)) << k;
        for (; marks; marks &= marks - 1, length++) {
            places[length] = (uint8_t)(first + __builtin_ctzll(marks));
            values[length] = expanded[places[length]];
        }
    }
    for (; length % PT_GROUP_BINS; length++) values[length] = empty, places[length] = 0;
    ((uint8_t *)chunk)[layout.list_lengths_at + lane] = (uint8_t)length;
}

static void NAMED(prepare)(const pt_feature_spec *spec, const pt_channel *channel, const char *records, int64_t count,
                           char *panel, double *owns) {
    enum { LINE = 64 / sizeof(REAL) }; /* items that are turned bin-major together, a cache line a bin */
    const pt_panel_layout layout = pt_panel_layout_of(channel, spec->work);
    count = pt_min(count, PANEL);
    memset(owns, 0, count * sizeof *owns);
    for (int left = 0; left < PANEL; left += LINE) {
        pt_channel of_item[LINE];
        for (int lane = left; lane < pt_min(count, left + LINE); lane++)
            of_item[lane - left] = pt_channel_for_record(channel, spec->records, records + lane * spec->record_bytes);
        for (int64_t c = 0; c < layout.chunks; c++) {
            char *chunk = panel + c * layout.chunk_bytes;
            REAL expanded[LINE][PT_CHUNK_BINS];
            for (int lane = left; lane < left + LINE; lane++) {
                REAL *row = expanded[lane - left];
                if (lane >= count) { /* a spare lane, which only has to hold harmless numbers */
                    for (int64_t k = 0; k < layout.chunk_bins; k++) row[k] = 1;
                    continue;
                }
                owns[lane] += NAMED(expand)(of_item[lane - left], spec->records, records + lane * spec->record_bytes,
                                            c * layout.chunk_bins, layout.chunk_bins, row);
                if (channel->op != PT_OP_DOT) NAMED(make_list)(channel, layout, row, chunk, lane);
            }
            for (int64_t k = 0; k < layout.chunk_bins; k++)
                for (int l = 0; l < LINE; l++) ((REAL *)chunk)[k * PANEL + left + l] = expanded[l][k];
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

/* Adds the products of DOT_ROWS rows and one chunk of a panel to `sums`: a matrix product's register block. It is ours
 * because BLAS libraries fall back to SSE on processors newer than themselves, where it is five times as fast. */
PT_SHARED void NAMED(add_products)(const REAL *rows, int64_t bins, const VECTOR *chunk, VECTOR *sums) {
    enum { ACROSS = PT_PANEL_BYTES / VECTOR_BYTES, STRIP = VECTOR_BYTES == 64 ? 4 : 2 };
    for (int strip = 0; strip < ACROSS; strip += STRIP) {
        VECTOR total[DOT_ROWS][STRIP] = {0};
        for (int64_t k = 0; k < bins; k++)
            for (int i = 0; i < DOT_ROWS; i++)
                for (int j = 0; j < STRIP; j++) total[i][j] += rows[k * PANEL + i] * chunk[k * ACROSS + strip + j];
        for (int i = 0; i < DOT_ROWS; i++)
            for (int j = 0; j < STRIP; j++) sums[i * PT_PATCH_COLUMNS / PANEL * ACROSS + strip + j] += total[i][j];
    }
}

PT_SHARED void NAMED(add_panels)(pt_op op, const pt_panel_layout layout, const pt_patch patch, REAL *sums) {
    const int step = op == PT_OP_DOT ? DOT_ROWS : 1;
    for (int64_t c = 0; c < layout.chunks; c++) {
        for (int64_t j = 0; j < patch.columns; j += PANEL) {
            const char *columns = patch.column_panels + j / PANEL * layout.panel_bytes + c * layout.chunk_bytes;
            const char *ahead = j + PANEL < patch.columns ? columns + layout.panel_bytes
                                                          : patch.column_panels + (c + 1) * layout.chunk_bytes;
            const size_t rows = pt_max(0, pt_min(patch.rows, j + PANEL - patch.diagonal));
            for (size_t i = 0; i < rows; i += step) {
                const char *chunk = patch.row_panels + i / PANEL * layout.panel_bytes + c * layout.chunk_bytes;
                const size_t lane = i % PANEL;
                VECTOR *row_sums = (VECTOR *)(sums + i * PT_PATCH_COLUMNS + j);
                /* A chunk is read out of order, which the processor cannot foresee: each row fetches a bin of the next.
                 */
                for (int line = 0; line < step * PT_PANEL_BYTES; line += 64)
                    __builtin_prefetch(ahead + i * PT_PANEL_BYTES + line, 0, 2);
                if (op == PT_OP_DOT) NAMED(add_products)
                ((const REAL *)chunk + lane, layout.chunk_bins, (const VECTOR *)columns, row_sums);
                else NAMED(add_list)(op, (const REAL *)(chunk + layout.list_values_at) + lane * layout.chunk_bins,
                                     (const uint8_t *)chunk + layout.list_bins_at + lane * layout.chunk_bins,
                                     ((const uint8_t *)chunk)[layout.list_lengths_at + lane], (const VECTOR *)columns,
                                     row_sums);
            }
        }
    }
}

static void NAMED(decay)(void *values, int64_t count) {
    REAL *v = values;
    for (int64_t j = 0; j < count; j++) v[j] = DECAY(v[j]);
}

static void NAMED(add)(void *total, double share, const void *part, int64_t count) {
    for (int64_t j = 0; j < count; j++) ((REAL *)total)[j] += (REAL)share * ((const REAL *)part)[j];
}

PT_SHARED void NAMED(link_row)(const pt_link link, pt_kernel kernel, double own, const pt_patch *patch, REAL *part) {
    for (int64_t j = 0; j < patch->columns; j++)
        part[j] = (REAL)pt_link_sum(&link, kernel, own, patch->column_owns[j], part[j]);
}

static void NAMED(link)(const pt_link link, const pt_patch *patch, REAL *part) {
    for (int64_t i = 0; i < patch->rows; i++, part += PT_PATCH_COLUMNS) {
        const double own = patch->row_owns[i];
        if (link.degree) {
            for (int64_t j = 0; j < patch->columns; j++)
                part[j] = (REAL)pt_power(pt_link_sum(&link, PT_LINEAR, 0, 0, part[j]) + link.coef0, link.degree);
            continue;
        }
        switch (link.kernel) {
        case PT_EUCLIDEAN: NAMED(link_row)(link, PT_EUCLIDEAN, own, patch, part); break;
        case PT_COSINE: NAMED(link_row)(link, PT_COSINE, own, patch, part); break;
        case PT_TANIMOTO: NAMED(link_row)(link, PT_TANIMOTO, own, patch, part); break;
        default: NAMED(link_row)(link, PT_LINEAR, own, patch, part);
        }
        const int64_t same = i + patch->diagonal;
        if (same >= 0 && same < patch->columns) part[same] = (REAL)pt_link_self(&link, own, part[same]);
        if (link.exponential) NAMED(decay)(part, patch->columns);
    }
}

static void NAMED(compute)(const pt_feature_spec *spec, const pt_channel *channel, const pt_patch *patch, void *part) {
    const pt_panel_layout layout = pt_panel_layout_of(channel, spec->work);
    memset(part, 0, pt_round_up(patch->rows, DOT_ROWS) * PT_PATCH_COLUMNS * sizeof(REAL));
    switch (channel->op) {
    case PT_OP_CHI2: NAMED(add_panels)(PT_OP_CHI2, layout, *patch, part); break;
    case PT_OP_HARMONIC: NAMED(add_panels)(PT_OP_HARMONIC, layout, *patch, part); break;
    case PT_OP_SQUARE: NAMED(add_panels)(PT_OP_SQUARE, layout, *patch, part); break;
    case PT_OP_ROOT: NAMED(add_panels)(PT_OP_ROOT, layout, *patch, part); break;
    case PT_OP_ABSOLUTE: NAMED(add_panels)(PT_OP_ABSOLUTE, layout, *patch, part); break;
    case PT_OP_MIN: NAMED(add_panels)(PT_OP_MIN, layout, *patch, part); break;
    case PT_OP_DOT: NAMED(add_panels)(PT_OP_DOT, layout, *patch, part); break;
    case PT_OP_INTEGER: break; /* its method is the GPU's alone */
    }
    NAMED(link)(pt_link_of(spec, channel), patch, part);
}

#undef VECTOR
#undef OF_REALS
#undef PANEL
#undef REAL
#undef NAMED
#undef DECAY
