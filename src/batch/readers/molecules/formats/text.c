/* Cutting a text trajectory into frames, and reading the columns and words of its lines. */
#include "batch/readers/molecules/formats/text.h"

#include "batch/readers/molecules/formats/units.h"
#include "batch/readers/tables/number.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { NUMBER_BYTES = 64 };

void pt_text_frame_clear(pt_text_frame *frame) {
    *frame = (pt_text_frame){.text = frame->text,
                             .capacity = frame->capacity,
                             .time_ps = NAN,
                             .listed = frame->listed,
                             .listed_capacity = frame->listed_capacity,
                             .graph = {.bonds = frame->graph.bonds, .bond_capacity = frame->graph.bond_capacity},
                             .told = frame->told,
                             .heading = frame->heading};
}

void pt_text_frame_free(pt_text_frame *frame) {
    free(frame->text);
    free(frame->listed);
    pt_topology_free(&frame->graph);
}

pt_status pt_text_frame_add(pt_text_frame *frame, const char *line, size_t length, pt_error *err) {
    if (pt_grow(&frame->text, &frame->capacity, frame->bytes + length + 2, 1, err)) return PT_ENOMEM;
    memcpy(frame->text + frame->bytes, line, length);
    frame->bytes += length;
    frame->text[frame->bytes++] = '\n';
    frame->text[frame->bytes] = '\0';
    return PT_OK;
}

pt_status pt_text_frame_add_word(pt_text_frame *frame, pt_span word, pt_error *err) {
    if (pt_text_frame_add(frame, word.text, word.length, err)) return PT_ENOMEM;
    frame->text[frame->bytes - 1] = ' ';
    return PT_OK;
}

void pt_text_frame_hash_names(pt_text_frame *frame, pt_span names) {
    frame->names = XXH3_64bits_withSeed(names.text, names.length, frame->names);
}

static pt_status scan_frames(pt_lines *lines, const pt_molecular_format *format, pt_text_frame *frame,
                             pt_contents *contents, pt_error *err) {
    for (pt_atom_ids first_ids = {0};;) {
        const int64_t offset = lines->next.offset;
        if (format->next_frame(lines, frame, err)) return err->status;
        contents->cut = frame->cut || (frame->open_ended && frame->atoms < contents->atoms);
        if (contents->cut || frame->atoms == 0) return PT_OK;
        if (contents->frames == 0) first_ids = frame->ids;
        if (contents->frames == 0 && frame->doubt)
            snprintf(contents->doubt, sizeof contents->doubt, "%s", frame->doubt);
        const pt_frame_place place = {.offset = offset, .time_ps = frame->time_ps, .names = frame->names};
        if (pt_atom_ids_check(first_ids, frame->ids, lines->path, contents->frames, err) ||
            pt_contents_add(contents, lines->path, frame->atoms, place, err))
            return err->status;
        if (frame->keeps_ids && frame->ids.in_any_order != first_ids.in_any_order)
            return pt_fail(
                err, PT_EDATA,
                "%s: by their ids, frame %lld holds other atoms than frame 0; save a group that stays the same",
                lines->path, (long long)contents->frames - 1);
    }
}

pt_status pt_text_scan(const char *path, const pt_molecular_format *format, pt_contents *contents, pt_error *err) {
    pt_lines lines;
    pt_text_frame frame = {.told = contents->told};
    if (!pt_lines_open(&lines, path, false, err)) scan_frames(&lines, format, &frame, contents, err);
    pt_lines_close(&lines);
    pt_text_frame_free(&frame);
    return err->status;
}

pt_status pt_text_frame_read(pt_lines *lines, const pt_molecular_format *format, int64_t offset, pt_text_frame *frame,
                             pt_error *err) {
    /* A seek to text that has been read ahead would unpack a gzipped file again from its start. */
    pt_line line;
    while (lines->gzipped && lines->next.offset < offset && pt_lines_next(lines, &line, err)) continue;
    if (!err->status && lines->next.offset != offset) pt_lines_seek(lines, (pt_position){.offset = offset}, err);
    return err->status ? err->status : format->next_frame(lines, frame, err);
}

pt_status pt_text_read_topology(const pt_molecular_format *format, pt_topology *topology, pt_error *err) {
    pt_lines lines;
    pt_text_frame frame = {0};
    if (!pt_lines_open(&lines, topology->path, false, err) && !format->next_frame(&lines, &frame, err)) {
        if (frame.cut)
            pt_error_set(err, PT_EDATA, "%s: the file is cut short inside its first frame; copy or write it again",
                         topology->path);
        else if (frame.atoms > 0)
            format->label(topology, &frame, &lines, err);
    }
    pt_lines_close(&lines);
    pt_text_frame_free(&frame);
    return err->status;
}

bool pt_line_is_unfinished(const pt_lines *lines, const pt_line *line) {
    return lines->next.offset == line->position.offset + (int64_t)line->length;
}

double pt_title_time_ps(const char *title) {
    for (const char *at = title; (at = strstr(at, "t=")); at += 2) {
        double time;
        const char *end =
            at == title || at[-1] == ' ' ? pt_number_parse(at + 2 + strspn(at + 2, " "), '.', &time) : NULL;
        if (!end) continue;
        end += strspn(end, " ");
        char unit[16];
        PT_LABEL_SET(unit, end, strcspn(end, " ,;)"));
        if (!strcmp(unit, "K")) continue; /* a temperature */
        return isnan(pt_time_unit_ps(unit)) ? time : time * pt_time_unit_ps(unit);
    }
    return NAN;
}

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

pt_span pt_span_of(const pt_line *line) {
    return pt_span_columns((pt_span){line->text, line->length}, 0, line->length);
}

pt_span pt_span_line(const char *text) { return (pt_span){text, strcspn(text, "\n")}; }

pt_span pt_span_columns(pt_span line, size_t column, size_t width) {
    column = pt_min(column, line.length);
    pt_span span = {line.text + column, pt_min(width, line.length - column)};
    while (span.length > 0 && is_blank(*span.text)) span.text++, span.length--;
    while (span.length > 0 && is_blank(span.text[span.length - 1])) span.length--;
    return span;
}

pt_span pt_span_word(pt_span *rest) {
    while (rest->length > 0 && is_blank(*rest->text)) rest->text++, rest->length--;
    pt_span word = {rest->text, 0};
    while (rest->length > 0 && !is_blank(*rest->text)) rest->text++, rest->length--, word.length++;
    return word;
}

bool pt_span_integer(pt_span span, int64_t *value) {
    char text[NUMBER_BYTES], *end;
    PT_LABEL_FROM(text, span);
    *value = strtoll(text, &end, 10);
    const bool overflowed = *value == INT64_MIN || *value == INT64_MAX;
    return end > text && !*end && span.length < sizeof text && !overflowed;
}

bool pt_span_real(pt_span span, double *value) {
    char text[NUMBER_BYTES];
    PT_LABEL_FROM(text, span);
    return pt_number_is(text, '.', value) && span.length < sizeof text && isfinite(*value);
}
