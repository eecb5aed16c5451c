/* Words that are probably one, spelt in two ways. */
#include "batch/readers/spellings.h"

#include "batch/readers/tables/cells.h"
#include "core/base/memory.h"
#include "core/base/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

typedef struct {
    char *folded; /* first, for pt_utf8_compare() */
    const char *text;
} spelling;

static char *fold(const char *text, pt_error *err) {
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    if (!folded) return pt_format(err, "%s", text);
    const char *trimmed = pt_cell_trim(folded, folded + strlen(folded));
    return memmove(folded, trimmed, strlen(trimmed) + 1);
}

bool pt_find_two_spellings(const char *const *texts, int64_t count, const char *found[2], pt_error *err) {
    spelling *all = pt_alloc(count, sizeof *all, err);
    if (!all) return false;
    for (int64_t i = 0; i < count; i++) all[i] = (spelling){fold(texts[i], err), texts[i]};
    if (!err->status) qsort(all, count, sizeof *all, pt_utf8_compare);
    bool any = false;
    for (int64_t i = 1; i < count && !any && !err->status; i++) {
        found[0] = all[i - 1].text;
        found[1] = all[i].text;
        any = !strcmp(all[i - 1].folded, all[i].folded) && strcmp(found[0], found[1]) != 0;
    }
    for (int64_t i = 0; i < count; i++) free(all[i].folded);
    free(all);
    return any;
}
