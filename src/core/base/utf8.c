/* Text that came from a user's file: keeping it valid, and ordering it. */
#include "core/base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

bool pt_utf8_repair(char *text) {
    while (*text && !(*text & 0x80)) text++;
    iconv_t decoder = *text ? iconv_open("UTF-8", "UTF-8") : (iconv_t)-1;
    if (decoder == (iconv_t)-1) return false;
    bool replaced = false;
    char copy[256];
    for (size_t left = strlen(text); left > 0;)
        if (iconv(decoder, &text, &left, &(char *){copy}, &(size_t){sizeof copy}) == (size_t)-1 && errno != E2BIG)
            *text = '?', replaced = true;
    iconv_close(decoder);
    return replaced;
}

pt_escaped pt_escape(const char *text) {
    pt_escaped escaped;
    char *to = escaped.text, *const end = to + sizeof escaped.text - sizeof "\\u0000";
    for (const unsigned char *c = (const unsigned char *)text; *c && to < end; c++) {
        const bool c1_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0; /* U+0080 to U+009F */
        if (*c == '\n' || *c == '\t')
            to = stpcpy(to, *c == '\n' ? "\\n" : "\\t");
        else if (c1_control || *c < ' ' || *c == 0x7f)
            to += sprintf(to, "\\u%04x", c1_control ? *++c : *c);
        else
            *to++ = (char)*c;
    }
    *to = '\0';
    pt_utf8_repair(escaped.text);
    return escaped;
}

int pt_utf8_compare(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }
