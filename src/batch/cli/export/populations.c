/* Exporting a row for each cluster: its size, its centre, its medoid, and its part of each trajectory. */
#include "batch/cli/export/item_table.h"
#include "core/base/memory.h"
#include "pairtile/clusters.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    pt_item_table table;
    const pt_array *labels;
    const int64_t *centers, *medoids;
    int64_t item_count, cluster_count;
    int64_t *order; /* the items by label, so the noise comes first */

    const int64_t *frames;      /* each item's trajectory and frame */
    int64_t trajectory_count;   /* 0 unless there are several */
    int64_t *lengths, *tallies; /* by trajectory: all its items, and those in the present cluster */
} census;

static pt_status find_clusters(census *c, pt_error *err) {
    const pt_datasets *datasets = &c->table.datasets;
    const pt_array *sizes = pt_datasets_find(datasets, "/clusters/size");
    c->labels = pt_datasets_find(datasets, "/clusters/label");
    if (!sizes || !c->labels || c->labels->type != PT_INT64 || c->labels->axes != 1)
        return pt_item_table_refuse(&c->table, "/clusters", err);
    c->item_count = pt_array_count(c->labels);
    c->cluster_count = pt_array_count(sizes);
    c->centers = pt_datasets_data(datasets, "/clusters/center", PT_INT64, c->cluster_count);
    c->medoids = pt_datasets_data(datasets, "/clusters/medoid", PT_INT64, c->cluster_count);
    c->order = pt_alloc(c->item_count, sizeof *c->order, err);
    if (c->order) pt_array_order(c->labels, c->order);
    return err->status;
}

static pt_status measure_trajectories(census *c, pt_error *err) {
    c->frames = pt_datasets_data(&c->table.datasets, "/frames", PT_INT64, 2 * c->item_count);
    int64_t last = 0;
    for (int64_t item = 0; c->frames && item < c->item_count; item++) {
        if (c->frames[2 * item] < 0 || c->frames[2 * item] > PT_MAX_ITEMS)
            return pt_item_table_refuse(&c->table, "/frames", err);
        last = pt_max(last, c->frames[2 * item]);
    }
    c->trajectory_count = last ? last + 1 : 0;
    c->lengths = pt_alloc(c->trajectory_count, sizeof *c->lengths, err);
    c->tallies = pt_alloc(c->trajectory_count, sizeof *c->tallies, err);
    for (int64_t item = 0; last && c->lengths && item < c->item_count; item++) c->lengths[c->frames[2 * item]]++;
    return err->status;
}

static void put_header(census *c) {
    pt_csv_writer *csv = &c->table.csv;
    pt_csv_print(csv, "cluster,size,fraction");
    pt_item_table_header(&c->table, &c->table.items, "center_");
    pt_item_table_header(&c->table, &c->table.items, "medoid_");
    for (int64_t t = 0; t < c->trajectory_count; t++)
        pt_csv_print(csv, "trajectory_%" PRId64 "_size,trajectory_%" PRId64 "_fraction", t, t);
    pt_csv_end_row(csv);
}

static void put_share(pt_csv_writer *csv, int64_t size, int64_t whole) {
    pt_csv_integer(csv, size);
    pt_csv_real(csv, (double)size / (double)whole, PT_FLOAT32);
}

static int64_t label_at(const census *c, int64_t place) { return ((const int64_t *)c->labels->data)[c->order[place]]; }

/* The place in the order after the last item with this one's label. */
static int64_t end_of_cluster(const census *c, int64_t first) {
    int64_t end = first;
    while (end < c->item_count && label_at(c, end) == label_at(c, first)) end++;
    return end;
}

static pt_status put_cluster(census *c, int64_t first, pt_error *err) {
    pt_item_table *table = &c->table;
    const int64_t cluster = label_at(c, first), end = end_of_cluster(c, first);
    pt_csv_integer(&table->csv, cluster);
    put_share(&table->csv, end - first, c->item_count);
    if (cluster == PT_NOISE) {
        pt_item_table_blanks(table, &table->items);
        pt_item_table_blanks(table, &table->items);
    } else if (cluster >= 0 && cluster < c->cluster_count && c->centers && c->medoids) {
        PT_TRY(pt_item_table_cells(table, &table->items, c->centers[cluster], err));
        PT_TRY(pt_item_table_cells(table, &table->items, c->medoids[cluster], err));
    } else {
        return pt_item_table_refuse(table, "/clusters/label", err);
    }
    memset(c->tallies, 0, c->trajectory_count * sizeof *c->tallies);
    for (int64_t place = first; c->trajectory_count && place < end; place++)
        c->tallies[c->frames[2 * c->order[place]]]++;
    for (int64_t t = 0; t < c->trajectory_count; t++) put_share(&table->csv, c->tallies[t], c->lengths[t]);
    pt_csv_end_row(&table->csv);
    return PT_OK;
}

static pt_status write_populations(census *c, pt_error *err) {
    PT_TRY(find_clusters(c, err));
    PT_TRY(measure_trajectories(c, err));
    put_header(c);
    const int64_t noise = c->item_count && label_at(c, 0) == PT_NOISE ? end_of_cluster(c, 0) : 0;
    for (int64_t first = noise; first < c->item_count; first = end_of_cluster(c, first))
        PT_TRY(put_cluster(c, first, err));
    return noise ? put_cluster(c, 0, err) : PT_OK;
}

pt_status pt_export_populations(const pt_export_request *request, pt_error *err) {
    census c = {0};
    if (!pt_item_table_open(&c.table, request, "/clusters/", "clusters", err)) write_populations(&c, err);
    free(c.order);
    free(c.lengths);
    free(c.tallies);
    return pt_item_table_close(&c.table, err);
}
