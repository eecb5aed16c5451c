/* Text that came from a user's file: keeping it valid, and ordering it. */
#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

bool pt_utf8_mend(char *text) {
    while (*text && !(*text & 0x80)) text++;
    iconv_t decoder = *text ? iconv_open("UTF-8", "UTF-8") : (iconv_t)-1;
    if (decoder == (iconv_t)-1) return false;
    bool mended = false;
    char copy[256];
    for (size_t left = strlen(text); left > 0;)
        if (iconv(decoder, &text, &left, &(char *){copy}, &(size_t){sizeof copy}) == (size_t)-1 && errno != E2BIG)
            *text = '?', mended = true;
    iconv_close(decoder);
    return mended;
}

int pt_utf8_compare(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }
