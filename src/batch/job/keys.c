/* Every key of a job file. The order of the rows is part of the settings hash, and so of the result's format. */
#include "batch/job/rules.h"
#include "batch/job/types.h"
#include "core/base/sizes.h"

#include <math.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ROWS(rows) .fields = (rows), .count = PT_COUNT_OF(rows)
#define POSITIVE .above_min = true, .max = INFINITY
#define ANY_NUMBER .min = -INFINITY, .max = INFINITY
#define KERNEL_JOBS .only = {"task", WORDS("kernel")}
#define RMSD_JOBS .only = {"task", WORDS("rmsd")}
#define TEXT_TABLES .only = {"format", WORDS("auto", "csv", "tsv")}

/* The key, its type, and the member of OWNER that takes its value. */
#define KEY(name, kind, member) .key = (name), .type = &pt_##kind##_type, .offset = offsetof(OWNER, member)

// clang-format off

#define OWNER pt_shard
static const pt_field shard_fields[] = {
    {KEY("file", input, file), .required = true, .help = "The file. Text may be gzipped."},
    {KEY("format", choice, format), .choices = WORDS("auto", "hdf5", "npy", "csv", "tsv", "libsvm"),
     .absent = "from the file", .help = "How the file is read. MATLAB v7.3 files are HDF5."},
    {KEY("dataset", text, dataset), .only = {"format", WORDS("auto", "hdf5")}, .help = "The dataset in an HDF5 file."},
    {KEY("columns", names, columns), .absent = "all", .help = "The columns to take."},
    {KEY("id", column, id),
     .help = "A column that names the items. It is no feature, must agree across channels and labels, and goes to "
             "`/ids`."},
    {KEY("transpose", answer, transpose), .absent = "`false`",
     .help = "The items are the file's columns, as in an array that MATLAB saved."},
    {KEY("delimiter", character, delimiter), TEXT_TABLES, .absent = "from the file",
     .help = "What separates a table's columns."},
    {KEY("decimal", character, decimal), .choices = WORDS(".", ","), TEXT_TABLES, .absent = "from the file",
     .help = "A table's decimal mark."},
    {KEY("header", answer, header), TEXT_TABLES, .absent = "from the file",
     .help = "Whether a table's first row names its columns."},
};
#undef OWNER

const pt_key_table pt_shard_table = {
    "source", "A source",
    "A source holds one item a row. It is `\"FILE\"`, `\"FILE:/dataset\"`, an object with these keys, or a list of "
    "those, which are joined in order.",
    ROWS(shard_fields), .check = pt_check_shard};

#define OWNER pt_job_channel
static const pt_field channel_fields[] = {
    {KEY("name", text, name), .derive = pt_derive_channel_name, .absent = "`channel0`, `channel1`, …",
     .help = "Its name in messages and in the result. No two channels share one."},
    {KEY("kernel", choice, kernel), .required = true,
     .choices = WORDS("chi2", "rbf", "laplacian", "hellinger", "intersection", "linear", "polynomial"),
     .help = "The first four have a distance D, and their kernel is exp(−γD)."},
    {KEY("train", source, train), .required = true, .hashing = PT_HASH_PRESENCE, .help = "The training items."},
    {KEY("test", source, test), .hashing = PT_HASH_PRESENCE,
     .help = "The test items. Every channel has them, or none does."},
    {KEY("weight", real, weight), .max = 1e300, .preset = "1", .reused = true,
     .help = "Its share of the result. At least one channel's is above 0."},
    {KEY("gamma", real, gamma), POSITIVE, .reused = true,
     .only = {"kernel", WORDS("chi2", "rbf", "laplacian", "hellinger", "polynomial")},
     .absent = "1 / the mean of D over distinct training pairs; for `polynomial`, 1 / bins", .help = "γ."},
    {KEY("degree", integer, degree), .min = 1, .max = 1000, .preset = "3", .only = {"kernel", WORDS("polynomial")},
     .help = "The power in (γ x·y + coef0)^degree."},
    {KEY("coef0", real, coef0), ANY_NUMBER, .preset = "1", .only = {"kernel", WORDS("polynomial")},
     .help = "The constant in it."},
    {KEY("scale", choice, scale), .choices = WORDS("none", "l1", "l2"), .preset = "\"none\"",
     .help = "Divides each row by this norm first. A row of zeros stays as it is."},
};
#undef OWNER

const pt_key_table pt_channel_table = {
    "channel", "A channel", "One set of features, with the kernel that compares them.", ROWS(channel_fields)};

#define OWNER pt_job_kernel
static const pt_field label_fields[] = {
    {KEY("train", source, train_labels), .hashing = PT_HASH_PRESENCE, .help = "One label for each training item."},
    {KEY("test", source, test_labels), .hashing = PT_HASH_PRESENCE, .help = "One label for each test item."},
};
#undef OWNER

static const pt_key_table label_table = {
    "labels", "`labels`", "Labels are integers, reals or strings.", ROWS(label_fields)};

#define OWNER pt_job_tune
static const pt_field tune_fields[] = {
    {KEY("steps", integer, steps), .max = 1e6, .preset = "100",
     .help = "Steps of Adam. With 0, each channel is weighted by its own score."},
    {KEY("batch", integer, batch), .min = 4, .max = PT_MAX_TILE, .preset = "256", .help = "Items drawn for each step."},
    {KEY("rate", real, rate), POSITIVE, .preset = "0.05", .help = "The size of a step."},
    {KEY("penalty", real, penalty), .max = INFINITY, .preset = "0.2",
     .help = "How strongly the weights are held to the channels' own scores."},
    {KEY("seed", integer, seed), .max = INFINITY, .preset = "0", .help = "Decides which items are drawn."},
};
#undef OWNER

static const pt_key_table tune_table = {
    "tune", "`tune`", "The weights are learnt by raising the kernel's centred alignment with the training labels.",
    ROWS(tune_fields)};

#define OWNER pt_slice
static const pt_field slice_fields[] = {
    {KEY("start", integer, start), ANY_NUMBER, .nullable = true, .absent = "the first",
     .help = "The first frame taken, counted from 0, or from the end if negative."},
    {KEY("stop", integer, stop), ANY_NUMBER, .nullable = true, .absent = "past the last",
     .help = "The frame before which to stop, counted likewise."},
    {KEY("step", integer, step), ANY_NUMBER, .nullable = true, .preset = "1", .help = "The stride, which is not 0."},
};
#undef OWNER

static const pt_key_table slice_table = {
    "frames", "`frames`", "A Python slice, applied to each trajectory.", ROWS(slice_fields),
    .schema = PT_JSON({"not": {"required": ["step"], "properties": {"step": {"const": 0}}}})};

#define OWNER pt_selection
static const pt_field group_fields[] = {
    {KEY("file", input, file), .required = true, .hashing = PT_HASH_NOTHING, .help = "A GROMACS index file."},
    {KEY("group", text, group), .required = true, .help = "The group in it."},
};
#undef OWNER

const pt_key_table pt_group_table = {
    "group", "A selection",
    "A selection is text, such as `\"backbone and resid 1 to 29\"`, which gives atoms in the topology's order; a list "
    "of indices from 0; or an object with these keys. The last two keep their own order.",
    ROWS(group_fields)};

#define OWNER pt_job_frames
static const pt_field reference_fields[] = {
    {KEY("trajectories", trajectories, trajectories), .required = true, .hashing = PT_HASH_PRESENCE,
     .help = "The reference frames."},
    {KEY("topology", input, topology), .hashing = PT_HASH_NOTHING, .absent = "their own, or the job's",
     .help = "Their topology."},
    {KEY("frames", slice, frames), .table = &slice_table, .absent = "all", .help = "Which of them to take."},
    {KEY("select", selection, select), .absent = "the job's",
     .help = "Their atoms, which pair up in order with the measured ones."},
    {KEY("fit", selection, fit), .absent = "the job's",
     .help = "Their atoms that pair up in order with those of the job's `fit`, if that is a selection."},
};
#undef OWNER

const pt_key_table pt_reference_table = {
    "reference", "`reference`", "A path alone stands for `{\"trajectories\": PATH}`.", ROWS(reference_fields)};

#define OWNER pt_job_neighbors
static const pt_field neighbor_fields[] = {
    {KEY("k", integer, k), .min = 1, .max = PT_MAX_ITEMS, .help = "The number of nearest neighbours."},
    {KEY("cutoff", real, cutoff), POSITIVE, .help = "Keeps all that are nearer than this; in Å for an RMSD."},
};
#undef OWNER

static const pt_key_table neighbor_table = {
    "neighbors", "`neighbors`", "Give one of the two keys.", ROWS(neighbor_fields), .check = pt_check_neighbors,
    .schema = PT_JSON({"oneOf": [{"required": ["k"]}, {"required": ["cutoff"]}]})};

#define OWNER pt_job_clusters
static const pt_field cluster_fields[] = {
    {KEY("method", choice, method), .choices = WORDS("gromos", "kcenters"), .required = true, .help = "The algorithm."},
    {KEY("cutoff", real, cutoff), POSITIVE, .required = true, .only = {"method", WORDS("gromos")},
     .help = "Members are nearer than this to their centre; in Å for an RMSD."},
    {KEY("k", integer, k), .min = 1, .max = PT_MAX_ITEMS, .required = true, .only = {"method", WORDS("kcenters")},
     .help = "The number of clusters."},
};
#undef OWNER

static const pt_key_table cluster_table = {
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

#define OWNER pt_job
static const pt_field job_fields[] = {
    {KEY("task", choice, task), .choices = WORDS("kernel", "rmsd"), .required = true, .help = "What to compute."},
    {KEY("output", output, output), .required = true, .hashing = PT_HASH_NOTHING, .help = "The HDF5 result."},
    {KEY("backend", word, backend), .choices = WORDS("auto", "cuda", "cpu", "reference"), .preset = "\"auto\"",
     .hashing = PT_HASH_NOTHING, .help = "`auto` takes a GPU if there is one. `reference` is plain float64 loops."},
    {KEY("precision", choice, precision), .choices = WORDS("float32", "float64"), .first_choice = PT_FLOAT32,
     .preset = "\"float32\"",
     .help = "The type in which matrices are computed and stored."},
    {KEY("tile", integer, tile), .min = 1, .max = PT_MAX_TILE, .absent = "from the problem",
     .help = "Rows on a tile's side. A result holds at most 10⁶ tiles."},
    {KEY("threads", integer, threads), .min = 1, .max = 4096, .absent = "the rank's share of its CPUs",
     .hashing = PT_HASH_NOTHING, .help = "CPU threads a rank."},
    {KEY("memory", bytes, memory_bytes), .absent = "from the machine and its cgroup", .hashing = PT_HASH_NOTHING,
     .help = "A rank's budget for buffers and caches. K, M, G and T are powers of 1024."},
    {KEY("device_memory", bytes, device_memory_bytes), .absent = "from the GPU", .hashing = PT_HASH_NOTHING,
     .help = "The same on its GPU."},
    {KEY("io", choice, io), .choices = WORDS("collective", "independent"), .preset = "\"collective\"",
     .hashing = PT_HASH_NOTHING, .help = "How the ranks write their tiles."},
    {KEY("io_hints", hints, io_hints), .hashing = PT_HASH_NOTHING, .help = "Hints for MPI-IO."},

    {KEY("channels", channels, kernel), KERNEL_JOBS, .required = true, .help = "The features and their kernels."},
    {KEY("combine", choice, kernel.combine), KERNEL_JOBS, .choices = WORDS("product", "sum", "distance"),
     .derive = pt_derive_combine, .absent = "`product` if every channel has a distance, else `sum`",
     .help = "exp(−Σ wγD / Σ w), Σ wK / Σ w, or Σ wγD / Σ w. Only `sum` takes channels without a distance."},
    {KEY("gamma_scale", real, kernel.gamma_scale), KERNEL_JOBS, POSITIVE, .preset = "1", .reused = true,
     .help = "Multiplies every gamma that is not given."},
    {KEY("test_columns", indices, kernel), KERNEL_JOBS, .absent = "all",
     .help = "The training items whose columns `/test` holds, in this order."},
    {KEY("labels", object, kernel), KERNEL_JOBS, .table = &label_table, .absent = "those of a LIBSVM source",
     .help = "Copied to the result, for `export` and `tune`."},
    {KEY("normalize", boolean, kernel.normalize), KERNEL_JOBS, .preset = "false",
     .help = "Divides K(x, y) by √(K(x, x) K(y, y)). Not for `distance`."},
    {KEY("center", boolean, kernel.center), KERNEL_JOBS, .preset = "false", .reused = true,
     .help = "Then centres the kernel on the training items. Not for `distance`."},
    {KEY("tolerance", real, kernel.tolerance), KERNEL_JOBS, .above_min = true, .max = 0.5,
     .derive = pt_derive_tolerance, .absent = "1e-5; in float64, 1e-12",
     .help = "The largest error in an entry, as a share of the largest entry. A looser one lets faster methods in."},
    {KEY("tune", section, kernel.tune), KERNEL_JOBS, .table = &tune_table, .reused = true,
     .help = "Learns the channels' weights from the labels first. Not for `distance`."},

    {KEY("trajectories", trajectories, rmsd.frames.trajectories), RMSD_JOBS, .required = true,
     .hashing = PT_HASH_PRESENCE,
     .help = "DCD, XTC, TRR, Amber NetCDF, PDB, GRO, XYZ, or a frames × atoms × 3 array in Å; joined in order."},
    {KEY("topology", input, rmsd.frames.topology), RMSD_JOBS, .hashing = PT_HASH_NOTHING,
     .absent = "the first trajectory's", .help = "PDB, GRO, TPR, PSF or Amber prmtop."},
    {KEY("frames", slice, rmsd.frames.frames), RMSD_JOBS, .table = &slice_table, .preset = "{}",
     .help = "The frames taken from each trajectory."},
    {KEY("timestep", real, rmsd.timestep_ps), RMSD_JOBS, POSITIVE, .absent = "from the files",
     .help = "Picoseconds between stored frames."},
    {KEY("select", selection, rmsd.frames.select), RMSD_JOBS, .preset = "\"all\"", .help = "The atoms measured."},
    {KEY("fit", fit, rmsd), RMSD_JOBS, .preset = "true",
     .help = "Superposes on the measured atoms, not at all, or on these atoms."},
    {KEY("weights", weights, rmsd), RMSD_JOBS, .preset = "\"none\"", .help = "The atoms' weights."},
    {KEY("whole", boolean, rmsd.whole), RMSD_JOBS, .preset = "false",
     .help = "Mends molecules that the periodic box has split."},
    {KEY("symmetry", symmetry, rmsd), RMSD_JOBS,
     .help = "Equivalent atoms, by topology index. All products of the relabellings, at most 10,000, are tried."},
    {KEY("refit", boolean, rmsd.refit), RMSD_JOBS, .preset = "true",
     .help = "Fits again for each relabelling. With `false`, one fit serves them all."},
    {KEY("reference", reference, rmsd.reference), RMSD_JOBS, .help = "Makes the matrix frames × reference frames."},
    {KEY("gradients", boolean, rmsd.gradients), RMSD_JOBS, .preset = "false",
     .help = "Stores d RMSD / d position for every frame. It needs a reference of one frame."},

    {KEY("store", store, store), .derive = pt_derive_store, .absent = "all",
     .help = "The matrices to write. With `[]` the result has a small `/preview` in their place."},
    {KEY("neighbors", section, neighbors), .table = &neighbor_table, .help = "Finds each item's neighbours."},
    {KEY("clusters", section, clusters), .table = &cluster_table, .help = "Clusters the items."},
    {KEY("map", section, map), .table = &pt_map_table, .help = "Places the items in the plane."},
    {KEY("reuse", input, reuse), .hashing = PT_HASH_PRESENCE,
     .help = "An earlier result on the same training items. Its gammas, weights, centring and map are taken over."},
};
#undef OWNER

const pt_key_table pt_job_table = {"job", "The job", "", ROWS(job_fields), .check = pt_check_job};

const pt_key_table *const pt_key_tables[] = {
    &pt_job_table, &pt_channel_table, &pt_shard_table, &label_table, &tune_table, &slice_table, &pt_group_table,
    &pt_reference_table, &neighbor_table, &cluster_table, &pt_map_table, NULL};

// clang-format on
