/* The keys of the analyses that both tasks have. */
#include "batch/job/rows.h"

// clang-format off

#define OWNER pt_job_neighbors
static const pt_field neighbor_fields[] = {
    {KEY("k", integer, k), .min = 1, .max = PT_MAX_ITEMS, .help = "The number of nearest neighbours."},
    {KEY("cutoff", real, cutoff), POSITIVE, .help = "Keeps all that are nearer than this; in Å for an RMSD."},
};
#undef OWNER

const pt_key_table pt_neighbor_table = {
    "neighbors", "`neighbors`", "Give one of the two keys.", ROWS(neighbor_fields), .check = pt_check_neighbors,
    .schema = PT_JSON({"oneOf": [{"required": ["k"]}, {"required": ["cutoff"]}]})};

#define OWNER pt_job_clusters
#define HDBSCAN .only = {"method", WORDS("hdbscan")}
static const pt_field cluster_fields[] = {
    {KEY("method", choice, method), .choices = WORDS("gromos", "kcenters", "hdbscan"), .required = true,
     .help = "The algorithm."},
    {KEY("cutoff", real, cutoff), POSITIVE, .required = true, .only = {"method", WORDS("gromos")},
     .help = "Members are nearer than this to their centre; in Å for an RMSD."},
    {KEY("k", integer, k), .min = 1, .max = PT_MAX_ITEMS, .required = true, .only = {"method", WORDS("kcenters")},
     .help = "The number of clusters."},
    {KEY("min_cluster_size", integer, min_cluster_size), .min = 2, .max = PT_MAX_ITEMS, .preset = "5", HDBSCAN,
     .help = "A group of fewer items is no cluster."},
    {KEY("min_samples", integer, min_samples), .min = 1, .max = PT_MAX_ITEMS, .absent = "`min_cluster_size`", HDBSCAN,
     .help = "An item's core distance takes in this many items, itself included. With 1 the tree is single linkage."},
    {KEY("cluster_selection_method", choice, cluster_selection_method), .choices = WORDS("eom", "leaf"),
     .preset = "\"eom\"", HDBSCAN, .help = "Takes the clusters that persist most, or the finest ones."},
    {KEY("cluster_selection_epsilon", real, cluster_selection_epsilon), .max = INFINITY, .preset = "0", HDBSCAN,
     .help = "Clusters that part below this distance stay together; in Å for an RMSD."},
    {KEY("max_cluster_size", integer, max_cluster_size), .min = 1, .max = PT_MAX_ITEMS, .absent = "no limit", HDBSCAN,
     .help = "With `eom`, a larger cluster gives way to its parts."},
    {KEY("allow_single_cluster", boolean, allow_single_cluster), .preset = "false", HDBSCAN,
     .help = "The root of the tree may be the one cluster."},
};
#undef OWNER

const pt_key_table pt_cluster_table = {
    "clusters", "`clusters`", "Clusters are of the training items, or of the frames.", ROWS(cluster_fields)};

#define OWNER pt_job_map
static const pt_field map_fields[] = {
    {KEY("landmarks", integer, landmarks), .min = 4, .max = 8192, .preset = "256", .reused = true,
     .help = "The items that are laid out first."},
    {KEY("layout", choice, layout), .choices = WORDS("global", "local"), .preset = "\"global\"", .reused = true,
     .help = "Keeps the landmarks' own distances, or those along the graph of their nearest neighbours."},
    {KEY("loss", choice, loss), .choices = WORDS("huber", "cauchy", "none"), .preset = "\"huber\"", .reused = true,
     .help = "How pairs that fit badly are discounted."},
    {KEY("weight_power", real, weight_power), .max = 16, .preset = "0", .reused = true,
     .help = "A pair at distance d weighs d to minus this power. Sammon's mapping is 1."},
    {.key = "pins", .type = &pt_pins_type, .reused = true,
     .help = "Items that become landmarks at fixed places, in the distance's units."},
    {KEY("k", integer, k), .min = 4, .max = 8192, .absent = "1 + √landmarks", .reused = true,
     .help = "The nearest landmarks that place an item."},
    {KEY("boost", real, boost), .above_min = true, .max = 7.39, .preset = "0.36787944117144233", .reused = true,
     .help = "How much more the nearest of them count."},
    {KEY("adjust", real, adjust), .max = INFINITY, .preset = "1", .reused = true,
     .help = "How much less two landmarks count when they lie far apart on the map."},
    {KEY("seed", integer, seed), .max = INFINITY, .preset = "0", .reused = true,
     .help = "Decides which landmarks are drawn."},
};
#undef OWNER

const pt_key_table pt_map_table = {
    "map", "`map`", "Landmarks are laid out in the plane, and every item is then placed from its nearest ones.",
    ROWS(map_fields), .check = pt_check_map};

// clang-format on
