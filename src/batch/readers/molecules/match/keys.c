/* Pairing things by a text that only one on each side has. */
#include "batch/readers/molecules/match/match.h"

#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const pt_key *)a)->text, ((const pt_key *)b)->text);
}

static bool is_repeated(const pt_key *keys, int64_t count, const pt_key *key) {
    return (key > keys && !compare_keys(key - 1, key)) || (key + 1 < keys + count && !compare_keys(key + 1, key));
}

void pt_keys_pair(pt_key *ours, int64_t our_count, pt_key *theirs, int64_t their_count) {
    qsort(ours, our_count, sizeof *ours, compare_keys);
    qsort(theirs, their_count, sizeof *theirs, compare_keys);
    for (pt_key *key = ours; key < ours + our_count; key++) {
        const pt_key *found = bsearch(key, theirs, their_count, sizeof *theirs, compare_keys);
        if (!found)
            key->partner = PT_KEY_ABSENT;
        else if (is_repeated(ours, our_count, key) || is_repeated(theirs, their_count, found))
            key->partner = PT_KEY_REPEATED;
        else
            key->partner = found->owner;
    }
}
