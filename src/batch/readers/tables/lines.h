/* The lines of a text file, gzipped or not, ending in LF, CRLF or CR. */
#pragma once

#include "core/base/error.h"

/* Where a line starts: its offset in the unpacked text, and its number from 1. */
typedef struct {
    int64_t offset, number;
} pt_position;

typedef struct {
    char *text; /* ends with a zero byte. The caller may change it; the next line replaces it */
    size_t length;
    pt_position position;
} pt_line;

/* Hears of every block that is read, and may end the reading by failing. */
typedef struct {
    pt_status (*hear)(void *self, size_t bytes, pt_error *err);
    void *self;
} pt_watcher;

typedef struct {
    /* These three may be set once the lines are open. */
    size_t longest;     /* in bytes, 16 MiB at first; a longer line is refused */
    const char *advice; /* for such a line */
    pt_watcher watcher; /* without one, a long read ends with PT_STOPPED if a signal asks for that */

    const char *path;
    bool quotes; /* a line end between double quotes ends no line */
    bool gzipped, ended;
    struct gzFile_s *stream;
    char *buffer;
    size_t capacity, start, end, bytes_read;
    pt_position next;
} pt_lines;

/* On failure too, close the lines. */
pt_status pt_lines_open(pt_lines *lines, const char *path, bool quotes, pt_error *err);
void pt_lines_close(pt_lines *lines);

/* False at the end of the file, and on failure. */
bool pt_lines_next(pt_lines *lines, pt_line *line, pt_error *err);

/* Makes the line that was just read, unchanged, the next one again. */
void pt_lines_put_back(pt_lines *lines, const pt_line *line);

/* In a gzipped file, this unpacks all that it passes. */
pt_status pt_lines_seek(pt_lines *lines, pt_position position, pt_error *err);
