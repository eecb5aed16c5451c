/* Labels that can be read, but are unlikely to be what was meant. */
#include "batch/console/console.h"
#include "batch/readers/feature_tables.h"
#include "batch/readers/spellings.h"
#include "batch/readers/tables/elements.h"
#include "batch/readers/tables/number.h"
#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_TELLING_ITEMS = 10 };

/* One item of each class, in the order of their labels. */
typedef struct {
    const pt_array *labels;
    int64_t *items, count;
} classes;

static classes find_classes(const pt_array *labels, pt_error *err) {
    const int64_t items = labels->data ? labels->shape[0] : 0;
    classes found = {labels, pt_alloc(items, sizeof(int64_t), err), 0};
    if (!found.items || !items) return found;
    pt_array_order(labels, found.items);
    for (int64_t i = 0; i < items; i++)
        if (!found.count || pt_array_compare(labels, found.items[found.count - 1], labels, found.items[i]))
            found.items[found.count++] = found.items[i];
    return found;
}

static const char *text_of(classes set, int64_t i) { return ((char **)set.labels->data)[set.items[i]]; }

/* ---- Spellings ---- */

static void warn_of_spellings(classes train, classes test, pt_error *err) {
    const int64_t count = train.count + test.count;
    const char **all = pt_alloc(count, sizeof *all, err), *found[2];
    for (int64_t i = 0; all && i < count; i++)
        all[i] = i < train.count ? text_of(train, i) : text_of(test, i - train.count);
    if (all && pt_find_two_spellings(all, count, found, err))
        pt_warn("the labels \"%.80s\" and \"%.80s\" differ only in letter case, Unicode form or blanks, but are two "
                "classes; if they are one, spell it in one way",
                found[0], found[1]);
    free(all);
}

/* One slip makes all labels text, and is a class of its own. */
static void warn_of_lone_word(const pt_array *labels) {
    char *const *texts = labels->data;
    int64_t words = 0, row = 0;
    for (int64_t i = 0; i < labels->shape[0] && words < 2; i++)
        if (!pt_number_is(texts[i], '.', &(double){0})) words++, row = i;
    if (words == 1 && labels->shape[0] > 2)
        pt_warn(
            "the training labels are numbers but for \"%.80s\" in row %lld (from 0), so all are kept as text; correct "
            "it if it is a slip",
            texts[row], (long long)row);
}

/* ---- Test labels ---- */

static bool are_quantities(classes set) {
    for (int64_t i = 0; set.labels->type == PT_FLOAT64 && i < set.count; i++)
        if (fmod(pt_array_number(set.labels, set.items[i]), 1) != 0) return true;
    return false;
}

static char *show(const pt_array *labels, int64_t item, pt_error *err) {
    const pt_element_kind kind = labels->type == PT_STRING  ? PT_ELEMENT_POINTER
                                 : labels->type == PT_INT64 ? PT_ELEMENT_SIGNED
                                                            : PT_ELEMENT_FLOAT;
    const size_t bytes = pt_type_bytes(labels->type);
    return pt_element_text((pt_element){.kind = kind, .bytes = bytes}, (char *)labels->data + item * bytes, err);
}

static void warn_of_unseen(classes train, classes test, pt_error *err) {
    int64_t unseen = 0, example = 0;
    for (int64_t i = 0, j = 0; j < test.count; j++) {
        while (i + 1 < train.count && pt_array_compare(train.labels, train.items[i], test.labels, test.items[j]) < 0)
            i++;
        if (pt_array_compare(train.labels, train.items[i], test.labels, test.items[j]) && !unseen++)
            example = test.items[j];
    }
    char *label = unseen ? show(test.labels, example, err) : NULL;
    if (label)
        pt_warn(
            "no training item has %lld of the %lld different test labels, such as \"%.80s\" in test row %lld (from 0); "
            "check that both sets spell and number their classes alike",
            (long long)unseen, (long long)test.count, label, (long long)example);
    free(label);
}

/* ---- Labels among the features ---- */

/* Narrows `bins` to those that equal the label in every training item, and returns how many are left. */
static int64_t find_copies(const pt_features *features, pt_type precision, int64_t *bins, int64_t count,
                           pt_error *err) {
    void *buffer = pt_alloc_buffer(features->train.record_bytes, err);
    for (int64_t item = 0; item < features->train.count && count && !err->status; item++) {
        const void *record = pt_items_record(&features->train, item, buffer, err);
        const double exact = pt_array_number(&features->train_labels, item),
                     label = precision == PT_FLOAT64 ? exact : (float)exact;
        int64_t kept = 0;
        for (int64_t i = 0; record && i < count; i++)
            if (pt_real_get(precision, record, bins[i]) == label) bins[kept++] = bins[i];
        count = kept;
    }
    free(buffer);
    return count;
}

/* How many values of a record a channel takes up. */
static int64_t values_of(const pt_features *features, const pt_job *job, size_t c) {
    return (int64_t)(pt_item_part_bytes(&features->parts[c], job->precision) / pt_real_bytes(job->precision));
}

/* The job cannot know of a label column in another file than the one it names, but the values show it. */
static void warn_of_copy(const pt_features *features, const pt_job *job, pt_error *err) {
    const int64_t count = (int64_t)(features->train.record_bytes / pt_real_bytes(job->precision));
    int64_t *bins = pt_alloc(count, sizeof *bins, err);
    int64_t dense = 0;
    for (int64_t c = 0, first = 0; bins && first < count; first += values_of(features, job, c++))
        for (int64_t k = 0; !features->parts[c].sparse && k < features->bins[c]; k++) bins[dense++] = first + k;
    if (bins && find_copies(features, job->precision, bins, dense, err) && !err->status) {
        size_t c = 0;
        while (bins[0] >= values_of(features, job, c)) bins[0] -= values_of(features, job, c++);
        const pt_table *table = features->tables->stacks[c][PT_TRAIN_SET].tables;
        pt_warn("%s: %s equals the label of every training item, and is read as a feature; leave it out with "
                "\"exclude\" or \"columns\"",
                table->name, pt_table_column_name(table, pt_table_column(table, bins[0])).text);
    }
    free(bins);
}

pt_status pt_features_check_labels(const pt_features *features, const pt_job *job, pt_error *err) {
    const classes train = find_classes(&features->train_labels, err), test = find_classes(&features->test_labels, err);
    if (!err->status && train.count) {
        if (train.labels->type == PT_STRING) {
            warn_of_spellings(train, test, err);
            warn_of_lone_word(train.labels);
        } else if (train.count > 1 && features->train.count >= FEWEST_TELLING_ITEMS) {
            warn_of_copy(features, job, err);
        }
        if (!are_quantities(train)) warn_of_unseen(train, test, err);
    }
    free(train.items);
    free(test.items);
    return err->status;
}
