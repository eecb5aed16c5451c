/* A few records that stand for all the items. */
#include "core/measures/kernel/sample.h"

#include "core/base/memory.h"

static pt_status append(pt_item_sample *sample, int64_t item, pt_error *err) {
    for (int i = 0; i < sample->count; i++)
        if (sample->items[i] == item) return PT_OK;
    const pt_items *train = sample->problem->items;
    const pt_view view = item < train->count
                             ? pt_view_part(pt_items_view(train), item, 1)
                             : pt_view_part(pt_items_view(sample->problem->others), item - train->count, 1);
    sample->items[sample->count] = item;
    return pt_view_read(&view, 1, sample->records + sample->count++ * sample->record_bytes, err);
}

pt_status pt_item_sample_draw(pt_item_sample *sample, const pt_problem *problem, pt_error *err) {
    const int64_t train = problem->items->count, test = problem->others ? problem->others->count : 0;
    *sample = (pt_item_sample){.problem = problem, .record_bytes = problem->items->record_bytes};
    const int64_t affordable = pt_max(2, (int64_t)(8 * PT_MIB / sample->record_bytes));
    const int64_t from_train = pt_min(train, pt_min(PT_SAMPLE_TRAIN, affordable));
    const int64_t from_test = pt_min(test, pt_min(PT_SAMPLE_TEST, affordable));
    const int64_t room = from_train + from_test + PT_SAMPLE_EXTRA;
    sample->records = pt_alloc_buffer(pt_min(room, train + test) * sample->record_bytes, err);
    for (int64_t i = 0; i < from_train && !err->status; i++) append(sample, i * train / from_train, err);
    sample->train = sample->count;
    for (int64_t i = 0; i < from_test && !err->status; i++) append(sample, train + i * test / from_test, err);
    sample->spaced = sample->count;
    return err->status;
}

pt_status pt_item_sample_add(pt_item_sample *sample, const pt_peak *peaks, int count, pt_error *err) {
    sample->count = sample->spaced;
    for (int i = 0; i < count && !err->status; i++) append(sample, peaks[i].item, err);
    return err->status;
}

double pt_item_sample_mean(const pt_item_sample *sample, const pt_feature_spec *definition) {
    const int pairs = sample->train / 2;
    double mean = 0;
    for (int i = 0; i < pairs; i++)
        mean +=
            pt_features_pair(definition, pt_item_sample_record(sample, i), pt_item_sample_record(sample, i + pairs)) /
            pairs;
    return mean;
}
