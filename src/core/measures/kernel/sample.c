/* A few records that stand for all the items. */
#include "core/base/memory.h"
#include "core/measures/kernel/problem.h"

#include <string.h>

static pt_status read_sample(const pt_view *view, void *records, pt_error *err) {
    (void)err;
    const pt_item_sample *sample = view->reader->self;
    memcpy(records, pt_item_sample_record(sample, (int)view->first), view->count * sample->record_bytes);
    return PT_OK;
}

static pt_status append(pt_kernel_problem *problem, int64_t item, pt_error *err) {
    pt_item_sample *sample = &problem->sample;
    for (int i = 0; i < sample->count; i++)
        if (sample->items[i] == item) return PT_OK;
    const pt_items *train = &problem->features.train;
    const pt_view view = item < train->count
                             ? pt_view_part(pt_items_view(train), item, 1)
                             : pt_view_part(pt_items_view(&problem->features.test), item - train->count, 1);
    sample->items[sample->count] = item;
    return view.reader->read(&view, sample->records + sample->count++ * sample->record_bytes, err);
}

pt_status pt_item_sample_draw(pt_kernel_problem *problem, pt_error *err) {
    pt_item_sample *sample = &problem->sample;
    const int64_t train = problem->features.train.count, test = problem->features.test.count;
    sample->record_bytes = problem->features.train.record_bytes;
    sample->reader = (pt_reader){.self = sample, .read = read_sample};
    const int64_t affordable = pt_max(2, (int64_t)(8 * PT_MIB / sample->record_bytes));
    const int64_t from_train = pt_min(train, pt_min(PT_SAMPLE_TRAIN, affordable));
    const int64_t from_test = pt_min(test, pt_min(PT_SAMPLE_TEST, affordable));
    const int64_t room = from_train + from_test + PT_SAMPLE_EXTRA;
    sample->records = pt_alloc_buffer(pt_min(room, train + test) * sample->record_bytes, err);
    for (int64_t i = 0; i < from_train && !err->status; i++) append(problem, i * train / from_train, err);
    sample->train = sample->count;
    for (int64_t i = 0; i < from_test && !err->status; i++) append(problem, train + i * test / from_test, err);
    sample->spaced = sample->count;
    return err->status;
}

pt_status pt_item_sample_add(pt_kernel_problem *problem, const pt_peak *peaks, int count, pt_error *err) {
    problem->sample.count = problem->sample.spaced;
    for (int i = 0; i < count && !err->status; i++) append(problem, peaks[i].item, err);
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
