/* Writing through a symbolic link. */
#include "batch/store/links.h"

#include "core/base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *pt_follow_links(const char *path, pt_error *err) {
    enum { MOST_LINKS = 40 };
    char *followed = pt_format(err, "%s", path);
    for (int links = 0; followed && links < MOST_LINKS; links++) {
        char target[PATH_MAX];
        const ssize_t length = readlink(followed, target, sizeof target);
        if (length <= 0) return followed;
        const int folder_length = *target == '/' ? 0 : (int)(basename(followed) - followed);
        char *next = pt_format(err, "%.*s%.*s", folder_length, followed, (int)length, target);
        free(followed);
        followed = next;
    }
    free(followed);
    pt_error_set(err, PT_ECREATE, "%s: its symbolic links go round in a circle; write to another file", path);
    return NULL;
}
