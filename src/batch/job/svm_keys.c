/* The keys of `svm`, with the types and the rules that only they have. */
#include "batch/job/rows.h"

#include <string.h>

enum { MOST_WEIGHTED_CLASSES = 4096, MOST_FOLDS = 1000 };

static pt_status read_values(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    pt_field element = *field;
    element.type = &pt_real_type;
    pt_reals *reals = to;
    reals->values = pt_read_list(reading, field, &element, node, sizeof(double), true, &reals->count);
    return reading->err->status;
}

static pt_status read_class_weights(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field weight = {.type = &pt_real_type, POSITIVE};
    pt_class_weights *classes = to;
    const char *word = cJSON_GetStringValue(node->json);
    classes->balanced = word && !strcmp(word, "balanced");
    pt_reading_hash(reading, &classes->balanced, sizeof classes->balanced);
    if (classes->balanced) return PT_OK;
    const int count = cJSON_GetArraySize(node->json);
    if (!cJSON_IsObject(node->json) || count > MOST_WEIGHTED_CLASSES) return pt_refuse_form(reading, field, node);
    classes->labels.values = pt_reading_alloc(reading, count, sizeof *classes->labels.values);
    classes->weights = pt_reading_alloc(reading, count, sizeof *classes->weights);
    if (!classes->labels.values || !classes->weights) return PT_ENOMEM;
    PT_FOR_EACH_CHILD(child, node) {
        pt_reading_hash_text(reading, child.json->string);
        classes->labels.values[classes->labels.count++] = pt_reading_format(reading, "%s", child.json->string);
        if (pt_real_type.read(reading, &weight, &child, &classes->weights[child.index])) break;
    }
    return reading->err->status;
}

static pt_status read_folds(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    (void)field;
    static const pt_field count = {.type = &pt_integer_type, .min = 2, .max = MOST_FOLDS};
    static const pt_field source = {.key = "source", .type = &pt_source_type, .hashing = PT_HASH_PRESENCE};
    pt_job_svm *svm = to;
    if (cJSON_IsNumber(node->json)) return pt_integer_type.read(reading, &count, node, &svm->fold_count);
    return pt_read_field(reading, &source, node, &svm->folds);
}

static const char *derive_score(pt_reading *reading, const pt_node *object) {
    (void)object;
    return reading->job->kernel.svm.type == PT_SVM_REGRESSION ? "\"r2\"" : "\"accuracy\"";
}

static pt_status check_svm(pt_reading *reading, const pt_node *node, const void *object) {
    const pt_job_svm *svm = object;
    const pt_node factor = pt_node_member(node, "gamma_factor"), score = pt_node_member(node, "score");
    const bool changes_gammas = svm->gamma_factor.count > 1 || svm->gamma_factor.values[0] != 1;
    if (changes_gammas && reading->reusing)
        return pt_refuse(reading, &factor, "would change the gammas that \"reuse\" takes over; remove one of the two");
    if (svm->gamma_factor.count > 1 && svm->type == PT_SVM_ONE_CLASS)
        return pt_refuse(reading, &factor, "is a list, but \"one_class\" has no score to search by; give one number");
    if (svm->type == PT_SVM_CLASSIFICATION && svm->score == PT_SCORE_R2)
        return pt_refuse_value(reading, &score, "\"accuracy\" or \"balanced_accuracy\" for classification");
    if (svm->type == PT_SVM_REGRESSION && svm->score != PT_SCORE_R2)
        return pt_refuse_value(reading, &score, "\"r2\" for regression");
    return PT_OK;
}

// clang-format off

static const pt_field_type pt_values_type = {
    read_values, "one number, or a list of numbers",
    PT_JSON({"type": ["number", "array"], "minItems": 1, "items": {"type": "number", "minimum": 0}})};
static const pt_field_type pt_class_weights_type = {
    read_class_weights, "\"balanced\", or an object from label to weight",
    PT_JSON({"anyOf": [{"const": "balanced"},
                       {"type": "object", "additionalProperties": {"type": "number", "exclusiveMinimum": 0}}]})};
static const pt_field_type pt_folds_type = {
    read_folds, "a count from 2 to 1000, or a source with each item's fold",
    PT_JSON({"anyOf": [{"type": "integer", "minimum": 2, "maximum": 1000},
                       {"$ref": "#/$defs/channel/properties/train"}]})};

#define FOR_TYPES(...) .only = {"type", WORDS(__VA_ARGS__)}
#define SUPERVISED FOR_TYPES("classification", "regression")

#define OWNER pt_job_svm
static const pt_field svm_fields[] = {
    {KEY("type", choice, type), .choices = WORDS("classification", "regression", "one_class"),
     .preset = "\"classification\"", .help = "C-SVC with one class against another, ε-SVR, or a one-class SVM."},
    {KEY("C", values, C), POSITIVE, .preset = "1", SUPERVISED, .help = "The cost of an error."},
    {KEY("epsilon", values, epsilon), .max = INFINITY, .preset = "0.1", FOR_TYPES("regression"),
     .help = "Errors up to this size cost nothing."},
    {KEY("gamma_factor", values, gamma_factor), POSITIVE, .preset = "1",
     .help = "Multiplies every channel's gamma, given or automatic. Not with `reuse`."},
    {KEY("nu", real, nu), .above_min = true, .max = 1, .preset = "0.5", FOR_TYPES("one_class"),
     .help = "About the share of the training items that are left outside."},
    {KEY("class_weight", class_weights, class_weight), FOR_TYPES("classification"),
     .help = "Multiplies C for each class. A class that is not listed has 1."},
    {KEY("sample_weight", source, sample_weight), .hashing = PT_HASH_PRESENCE,
     .help = "A weight for each training item. An item of weight 0 is left out."},
    {.key = "folds", .type = &pt_folds_type, SUPERVISED, .absent = "5 if anything is searched, else none",
     .help = "The folds of the cross-validation. An item whose fold is negative is never held out."},
    {KEY("score", choice, score), .choices = WORDS("accuracy", "balanced_accuracy", "r2"),
     .first_choice = PT_SCORE_ACCURACY, .derive = derive_score, .absent = "`accuracy`; for regression, `r2`", SUPERVISED,
     .help = "What judges the folds and the test items."},
    {KEY("probability", boolean, probability), .preset = "false", FOR_TYPES("classification"),
     .help = "Also learns to give each class's probability."},
    {KEY("gap", real, gap), POSITIVE, .preset = "0.001",
     .help = "Training ends when the optimality conditions hold to within this, as with LIBSVM's `-e`."},
    {KEY("seed", integer, seed), .max = INFINITY, .preset = "0", .help = "Decides how the items are dealt into folds."},
};
#undef OWNER

const pt_key_table pt_svm_table = {
    "svm", "`svm`", "Lists of values are searched by cross-validation. [svm.md](svm.md) has examples.",
    ROWS(svm_fields), .check = check_svm};

// clang-format on
