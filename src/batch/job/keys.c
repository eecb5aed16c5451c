/* The keys at the top of a job file. */
#include "batch/job/rows.h"

// clang-format off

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
    {KEY("threads", integer, threads), .min = 1, .max = PT_MAX_THREADS, .absent = "the rank's share of its CPUs",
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
     .first_choice = PT_COMBINE_PRODUCT, .derive = pt_derive_combine,
     .absent = "`product` if every kernel is exp(−γD), else `sum`",
     .help = "exp(−Σ wγD / Σ w), Σ wK / Σ w, or Σ wγD / Σ w. Only `sum` takes channels without a distance."},
    {KEY("gamma_scale", real, kernel.gamma_scale), KERNEL_JOBS, POSITIVE, .preset = "1", .reused = true,
     .help = "Multiplies every gamma that is not given."},
    {KEY("test_columns", indices, kernel), KERNEL_JOBS, .absent = "all",
     .help = "The training items whose columns `/test` holds, in this order."},
    {KEY("labels", object, kernel), KERNEL_JOBS, .table = &pt_label_table, .absent = "those of a LIBSVM source",
     .help = "Copied to the result, for `export` and `tune`."},
    {KEY("normalize", boolean, kernel.normalize), KERNEL_JOBS, .preset = "false",
     .help = "Divides K(x, y) by √(K(x, x) K(y, y)). Not for `distance`."},
    {KEY("center", boolean, kernel.center), KERNEL_JOBS, .preset = "false", .reused = true,
     .help = "Then centres the kernel on the training items. Not for `distance`."},
    {KEY("tolerance", real, kernel.tolerance), .above_min = true, .max = 0.5,
     .derive = pt_derive_tolerance, .absent = "for kernels 1e-5, or in float64 1e-12; for RMSD none",
     .help = "The largest error in an entry: for kernels as a share of the largest entry, and for RMSD in Å, from 1e-5. "
             "A looser one lets faster methods in."},
    {KEY("tune", section, kernel.tune), KERNEL_JOBS, .table = &pt_tune_table, .reused = true,
     .help = "Learns the channels' weights from the labels first. Not for `distance`."},
    {KEY("svm", section, kernel.svm), KERNEL_JOBS, .table = &pt_svm_table,
     .help = "Trains an SVM on the kernel, and applies it to the test items. Not for `distance`."},

    {KEY("trajectories", trajectories, rmsd.frames.trajectories), RMSD_JOBS, .required = true,
     .hashing = PT_HASH_PRESENCE,
     .help = "Files in the formats of [rmsd.md](rmsd.md), or arrays of frames × atoms × 3 in Å; joined in order."},
    {KEY("topology", input, rmsd.frames.topology), RMSD_JOBS, .hashing = PT_HASH_NOTHING,
     .absent = "the first trajectory's", .help = "A file that names the atoms, such as PDB, mmCIF, TPR, PSF or prmtop."},
    {KEY("frames", slice, rmsd.frames.frames), RMSD_JOBS, .table = &pt_slice_table, .preset = "{}",
     .help = "The frames taken from each trajectory."},
    {KEY("timestep", real, rmsd.timestep_ps), RMSD_JOBS, POSITIVE, .absent = "from the files",
     .help = "Picoseconds between stored frames."},
    {KEY("select", selection, rmsd.frames.select), RMSD_JOBS, .preset = "\"all\"", .help = "The atoms measured."},
    {KEY("fit", fit, rmsd), RMSD_JOBS, .preset = "true",
     .help = "Superposes on the measured atoms, not at all, or on these atoms."},
    {KEY("match", choice, rmsd.match), RMSD_JOBS, .choices = WORDS("order", "names", "sequence"), .absent = "`order`",
     .help = "How the atoms of different topologies are paired. The last two leave out those without a partner."},
    {KEY("weights", weights, rmsd), RMSD_JOBS, .preset = "\"none\"", .help = "The atoms' weights."},
    {KEY("whole", boolean, rmsd.whole), RMSD_JOBS, .preset = "false",
     .help = "Makes whole the molecules that the periodic box has split."},
    {KEY("symmetry", symmetry, rmsd), RMSD_JOBS,
     .help = "Equivalent atoms, from the bonds or by topology index. The least RMSD over their permutations is kept."},
    {KEY("refit", boolean, rmsd.refit), RMSD_JOBS, .preset = "true",
     .help = "Fits again for each permutation. With `false`, one fit serves them all."},
    {KEY("reference", reference, rmsd.reference), RMSD_JOBS, .help = "Makes the matrix frames × reference frames."},
    {KEY("gradients", boolean, rmsd.gradients), RMSD_JOBS, .preset = "false",
     .help = "Stores d RMSD / d position for every frame. It needs a reference of one frame."},

    {KEY("store", store, store), .derive = pt_derive_store, .absent = "all; with `svm`, none",
     .help = "The matrices to write. With `[]` the result has a small `/preview` in their place."},
    {KEY("neighbors", section, neighbors), .table = &pt_neighbor_table, .help = "Finds each item's neighbours."},
    {KEY("clusters", section, clusters), .table = &pt_cluster_table, .help = "Clusters the items."},
    {KEY("map", section, map), .table = &pt_map_table, .help = "Places the items in the plane."},
    {KEY("reuse", input, reuse), .hashing = PT_HASH_PRESENCE,
     .help = "An earlier result on the same training items. Its gammas, weights, centring and map are taken over."},
};
#undef OWNER

const pt_key_table pt_job_table = {"job", "The job", "", ROWS(job_fields), .check = pt_check_job};

const pt_key_table *const pt_key_tables[] = {
    &pt_job_table, &pt_channel_table, &pt_shard_table, &pt_label_table, &pt_tune_table, &pt_svm_table,
    &pt_slice_table, &pt_group_table,
    &pt_trajectory_table, &pt_reference_table, &pt_neighbor_table, &pt_cluster_table, &pt_map_table, NULL};

// clang-format on
