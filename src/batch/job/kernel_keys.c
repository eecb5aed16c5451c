/* The keys of a kernel job's sources, channels and sections. */
#include "batch/job/rows.h"

// clang-format off

#define OWNER pt_shard
static const pt_field shard_fields[] = {
    {KEY("file", input, file), .required = true, .help = "The file. Text may be gzipped."},
    {KEY("format", choice, format), .choices = WORDS("auto", "hdf5", "npy", "csv", "tsv", "libsvm", "npz", "mtx"),
     .absent = "from the file", .help = "How the file is read. MATLAB v7.3 files are HDF5."},
    {KEY("dataset", text, dataset), .only = {"format", WORDS("auto", "hdf5")}, .help = "The dataset in an HDF5 file."},
    {KEY("columns", names, columns), .absent = "all", .help = "The columns to take."},
    {KEY("exclude", names, exclude), .help = "The columns to leave out."},
    {KEY("categorical", names, categorical),
     .help = "Columns of categories. Each becomes one feature for each value that it has in the training rows."},
    {KEY("missing", choice, missing), .choices = WORDS("mean"), .first_choice = PT_MISSING_MEAN, .absent = "refused",
     .help = "Empty and `NA` cells take their column's mean over the training rows."},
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
     .choices = WORDS("chi2", "rbf", "laplacian", "hellinger", "intersection", "linear", "polynomial",
                      "euclidean", "cosine", "tanimoto"),
     .help = "The first four and `euclidean` have a distance D, and their kernel is exp(−γD). For `cosine` and "
             "`tanimoto`, D is 1 − K."},
    {KEY("train", source, train), .required = true, .hashing = PT_HASH_PRESENCE, .help = "The training items."},
    {KEY("test", source, test), .hashing = PT_HASH_PRESENCE,
     .help = "The test items. Every channel has them, or none does."},
    {KEY("weight", real, weight), .max = 1e300, .preset = "1", .reused = true,
     .help = "Its share of the result. At least one channel's is above 0."},
    {KEY("gamma", real, gamma), POSITIVE, .reused = true,
     .only = {"kernel", WORDS("chi2", "rbf", "laplacian", "hellinger", "polynomial", "euclidean")},
     .absent = "1 / the mean of D over distinct training pairs; for `polynomial`, 1 / bins", .help = "γ."},
    {KEY("degree", integer, degree), .min = 1, .max = 1000, .preset = "3", .only = {"kernel", WORDS("polynomial")},
     .help = "The power in (γ x·y + coef0)^degree."},
    {KEY("coef0", real, coef0), ANY_NUMBER, .preset = "1", .only = {"kernel", WORDS("polynomial")},
     .help = "The constant in it."},
    {KEY("standardize", boolean, standardize), .absent = "`false`",
     .help = "Subtracts each column's training mean, and divides by its deviation. A sparse source is only divided."},
    {KEY("scale", choice, scale), .choices = WORDS("none", "l1", "l2"), .preset = "\"none\"",
     .help = "Then divides each row by this norm. A row of zeros stays as it is."},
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

const pt_key_table pt_label_table = {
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

const pt_key_table pt_tune_table = {
    "tune", "`tune`", "The weights are learnt by raising the kernel's centred alignment with the training labels.",
    ROWS(tune_fields)};

// clang-format on
