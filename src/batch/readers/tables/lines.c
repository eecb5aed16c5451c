/* The lines of a text file, gzipped or not. */
#include "batch/readers/tables/lines.h"

#include "batch/console/console.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { READ_BYTES = 64 << 10, LONG_READ_BYTES = 16 << 20, LONGEST_LINE_BYTES = 16 << 20 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

pt_status pt_lines_open(pt_lines *lines, const char *path, bool quotes, pt_error *err) {
    *lines = (pt_lines){.longest = LONGEST_LINE_BYTES,
                        .advice = "check that the file has the format that its name says",
                        .path = path,
                        .quotes = quotes,
                        .next = {.number = 1},
                        .stream = gzopen(path, "rbe")};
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

/* Reads into the buffer at `place`, and returns how much there was. */
static int read_block(pt_lines *lines, size_t place, int wanted, pt_error *err) {
    const int got = gzread(lines->stream, lines->buffer + place, wanted);
    int failure;
    gzerror(lines->stream, &failure);
    if (failure == Z_ERRNO)
        pt_error_set(err, PT_EIO, "%s: cannot read it: %s", lines->path, strerror(errno));
    else if (got < 0 || failure != Z_OK)
        pt_error_set(err, PT_EDATA, "%s: its gzip data are truncated or damaged; copy it again", lines->path);
    else if (lines->watcher.hear)
        lines->watcher.hear(lines->watcher.self, got, err);
    else if ((lines->bytes_read += got) > LONG_READ_BYTES && pt_console.stop_requested)
        pt_error_set(err, PT_STOPPED, "stopped while reading %s; run the job again to resume it", lines->path);
    return got;
}

/* gzseek() would unpack all that it passes in one call, which cannot be stopped. */
static pt_status unpack_up_to(pt_lines *lines, int64_t offset, pt_error *err) {
    if (gztell(lines->stream) > offset) gzrewind(lines->stream);
    for (int got = 1; got > 0 && !err->status && gztell(lines->stream) < offset;)
        got = read_block(lines, 0, (int)pt_min(READ_BYTES, offset - gztell(lines->stream)), err);
    return err->status;
}

pt_status pt_lines_seek(pt_lines *lines, pt_position position, pt_error *err) {
    if (lines->gzipped && unpack_up_to(lines, position.offset, err)) return err->status;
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
    if (kept >= lines->longest)
        return pt_fail(err, PT_EDATA, "%s: line %lld is longer than %zu MiB%s; %s", lines->path,
                       (long long)lines->next.number, lines->longest / PT_MIB,
                       lines->quotes && memchr(lines->buffer + lines->start, '"', kept) ? ", or leaves a quote open"
                                                                                        : "",
                       lines->advice);
    memmove(lines->buffer, lines->buffer + lines->start, kept);
    if (pt_grow(&lines->buffer, &lines->capacity, 2 * kept + 2, 1, err)) return err->status;
    const int wanted = (int)(pt_min((int64_t)lines->capacity - 1, (int64_t)lines->longest) - kept);
    const int got = read_block(lines, kept, wanted, err);
    if (err->status) return err->status;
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

void pt_lines_put_back(pt_lines *lines, const pt_line *line) {
    char *end = line->text + line->length;
    const ptrdiff_t end_bytes = lines->buffer + lines->start - end;
    if (end_bytes > 0) *end = end_bytes == 2 ? '\r' : '\n';
    lines->start -= lines->next.offset - line->position.offset;
    lines->next = line->position;
}
