/* The lines of a text file, gzipped or not. */
#include "items/tables/lines.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { READ_BYTES = 64 << 10, MAX_LINE_BYTES = 1 << 30 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

pt_status pt_lines_open(pt_lines *lines, const char *path, bool quotes, pt_error *err) {
    *lines = (pt_lines){.path = path, .quotes = quotes, .next = {.number = 1}, .stream = gzopen(path, "rbe")};
    if (!lines->stream) return pt_fail(err, PT_ENOINPUT, "%s: cannot open it: %s", path, strerror(errno));
    lines->gzipped = !gzdirect(lines->stream);
    if (pt_grow(&lines->buffer, &lines->capacity, READ_BYTES, 1, err)) return err->status;
    lines->buffer[0] = 0;
    return PT_OK;
}

void pt_lines_close(pt_lines *lines) {
    if (lines->stream) gzclose(lines->stream);
    free(lines->buffer);
    *lines = (pt_lines){0};
}

pt_status pt_lines_seek(pt_lines *lines, pt_position position, pt_error *err) {
    if (gzseek(lines->stream, position.offset, SEEK_SET) < 0)
        return pt_fail(err, PT_EIO, "%s: cannot go to line %lld", lines->path, (long long)position.number);
    lines->next = position;
    lines->start = lines->end = 0;
    lines->buffer[0] = 0;
    lines->ended = false;
    return PT_OK;
}

/* Keeps the unfinished line and at least doubles it, so that searching it again from its start stays linear. */
static pt_status read_more(pt_lines *lines, pt_error *err) {
    const size_t kept = lines->end - lines->start;
    if (kept >= MAX_LINE_BYTES / 2)
        return pt_fail(err, PT_EDATA, "%s: line %lld is longer than %d MiB; give one item a line, or an array",
                       lines->path, (long long)lines->next.number, MAX_LINE_BYTES >> 21);
    memmove(lines->buffer, lines->buffer + lines->start, kept);
    if (pt_grow(&lines->buffer, &lines->capacity, 2 * kept + 2, 1, err)) return err->status;
    const int wanted = (int)(lines->capacity - kept - 1), got = gzread(lines->stream, lines->buffer + kept, wanted);
    int failure;
    gzerror(lines->stream, &failure);
    if (failure == Z_ERRNO) return pt_fail(err, PT_EIO, "%s: cannot read it: %s", lines->path, strerror(errno));
    if (got < 0 || failure != Z_OK)
        return pt_fail(err, PT_EDATA, "%s: its gzip data are truncated or damaged; copy it again", lines->path);
    lines->start = 0;
    lines->end = kept + got;
    lines->buffer[lines->end] = 0;
    lines->ended = got < wanted;
    return PT_OK;
}

typedef struct {
    char *at;       /* a line end or a zero byte */
    int64_t hidden; /* line ends between quotes */
    bool quoted;    /* still */
} line_end;

/* A quote straight after a letter or a digit, as in 5", opens nothing. */
static line_end find_end(char *start, bool quotes) {
    line_end end = {.at = start};
    for (;; end.at++) {
        end.at += strcspn(end.at, quotes ? "\r\n\"" : "\r\n");
        if (*end.at == '"')
            end.quoted = !end.quoted && (end.at == start || !isalnum((unsigned char)end.at[-1]));
        else if (*end.at && end.quoted)
            end.hidden += *end.at == '\n';
        else
            return end;
    }
}

static void take_line(pt_lines *lines, line_end end, pt_line *line) {
    char *start = lines->buffer + lines->start;
    const size_t bytes = end.at - start + (*end.at != 0) + (*end.at == '\r' && end.at[1] == '\n');
    if (!strncmp(start, byte_order_mark, strlen(byte_order_mark))) start += strlen(byte_order_mark);
    *line = (pt_line){.text = start, .length = end.at - start, .position = lines->next};
    *end.at = 0;
    lines->start += bytes;
    lines->next.offset += (int64_t)bytes;
    lines->next.number += 1 + end.hidden;
}

bool pt_lines_next(pt_lines *lines, pt_line *line, pt_error *err) {
    while (!lines->ended || lines->start < lines->end) {
        const line_end end = find_end(lines->buffer + lines->start, lines->quotes);
        const char *limit = lines->buffer + lines->end;
        if (!*end.at && end.at < limit) {
            pt_error_set(err, PT_EDATA,
                         "%s: line %lld has a zero byte, so this is not UTF-8 text; save it as that, or "
                         "as .npy or HDF5",
                         lines->path, (long long)lines->next.number);
            return false;
        }
        if (!lines->ended && end.at + 1 >= limit) { /* after a CR, an LF may follow */
            if (read_more(lines, err)) return false;
        } else if (end.quoted) {
            pt_error_set(err, PT_EDATA, "%s: line %lld opens a quote that is never closed; close or remove it",
                         lines->path, (long long)lines->next.number);
            return false;
        } else {
            take_line(lines, end, line);
            return true;
        }
    }
    return false;
}
