/* What the comment line of an XYZ frame declares. It is free text too, so whatever is no declaration is passed over. */
#include "batch/readers/molecules/formats/xyz_comment.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/units.h"
#include "core/base/sizes.h"

#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 1 << 16 };

static const char blanks[] = " \t", list_marks[] = " \t,[]";

static const char *const column_names[PT_XYZ_COLUMNS] = {[PT_XYZ_POSITION] =
                                                             "pos position positions coord coords coordinates xyz",
                                                         [PT_XYZ_SPECIES] = "species element symbol symbols",
                                                         [PT_XYZ_NUMBER] = "Z numbers",
                                                         [PT_XYZ_MASS] = "mass masses",
                                                         [PT_XYZ_ID] = "id"};

static bool is_one_of(pt_span span, const char *words) {
    char word[16];
    PT_LABEL_FROM(word, span);
    return pt_is_one_of(word, words);
}

/* Takes the next item off the front of a list. It is empty if there is none. */
static pt_span next_item(pt_span *list, const char *separators) {
    while (list->length > 0 && strchr(separators, *list->text)) list->text++, list->length--;
    pt_span item = {list->text, 0};
    while (list->length > 0 && !strchr(separators, *list->text)) list->text++, list->length--, item.length++;
    return item;
}

/* Steps over a key or a value: a word, or text in quotes, braces or brackets, which it returns without them. */
static pt_span next_token(const char **at) {
    const char *start = *at + strspn(*at, blanks), *end;
    if (*start && strchr("\"'{[", *start)) {
        const char *closer = *start == '{' ? "}" : *start == '"' ? "\"" : *start == '\'' ? "'" : "]";
        end = strstr(start + 1, start[0] == '[' && start[1] == '[' ? "]]" : closer);
        *at = end ? end + 1 : start + strlen(start);
        if (end) return (pt_span){start + 1, end - start - 1};
    } else {
        *at = start + strcspn(start, " \t=");
    }
    return (pt_span){start, *at - start};
}

/* Each property is NAME:TYPE:COLUMNS, as in "species:S:1:pos:R:3". */
static const char *parse_properties(pt_span list, pt_xyz_layout *layout) {
    layout->declares_columns = true;
    for (int id = 0; id < PT_XYZ_COLUMNS; id++) layout->columns[id] = -1;
    int64_t column = 0, width;
    for (pt_span name; (name = next_item(&list, ":")).length > 0; column += width) {
        const pt_span type = next_item(&list, ":");
        if (!pt_span_integer(next_item(&list, ":"), &width) || width < 1 || width > MOST_COLUMNS - column) break;
        for (int id = 0; id < PT_XYZ_COLUMNS; id++)
            if (layout->columns[id] < 0 && width == (id == PT_XYZ_POSITION ? 3 : 1) &&
                is_one_of(name, column_names[id]))
                layout->columns[id] = (int)column;
        if (column == 0 && is_one_of(type, "S")) layout->columns[PT_XYZ_SPECIES] = 0; /* whatever it is called */
    }
    if (layout->columns[PT_XYZ_POSITION] >= 0) return NULL;
    return "has Properties without positions; declare the columns as in Properties=species:S:1:pos:R:3";
}

/* Anything but nine numbers, such as "lattice=fcc" or "Lattice=4.05", is a remark. */
static void parse_lattice(pt_span list, pt_xyz_layout *layout) {
    layout->has_lattice = true;
    for (int i = 0; i < 9; i++) {
        layout->lattice[i] = next_item(&list, list_marks);
        layout->has_lattice &= pt_span_real(layout->lattice[i], &(double){0});
    }
}

static double unit_of(pt_span name) {
    char unit[32];
    PT_LABEL_FROM(unit, name);
    return pt_length_unit_angstrom(unit);
}

static const char *parse_pair(pt_span key, pt_span value, pt_xyz_layout *layout) {
    if (is_one_of(key, "Properties") && memchr(value.text, ':', value.length)) return parse_properties(value, layout);
    if (is_one_of(key, "Lattice")) parse_lattice(value, layout);
    /* The key may as well be about energies. */
    if (is_one_of(key, "unit units length_unit") && !isnan(unit_of(value))) layout->unit_angstrom = unit_of(value);
    if (is_one_of(key, "pbc"))
        for (int i = 0; i < 3; i++) layout->open[i] = is_one_of(next_item(&value, list_marks), "F False 0");
    return NULL;
}

/* i-PI writes a word such as "positions{atomic_unit}". */
static const char *parse_word(pt_span word, pt_xyz_layout *layout) {
    if (!is_one_of(next_item(&word, "{"), "positions x_centroid") || word.length == 0) return NULL;
    layout->unit_angstrom = unit_of(next_item(&word, "{}"));
    return isnan(layout->unit_angstrom) ? "gives the positions an unknown unit; save them in angstrom" : NULL;
}

const char *pt_xyz_parse_comment(const char *comment, pt_xyz_layout *layout) {
    *layout = (pt_xyz_layout){.columns = {1, 0, -1, -1, -1}, .unit_angstrom = 1};
    const char *fault = NULL;
    for (const char *at = comment; *at && !fault;) {
        const pt_span key = next_token(&at);
        at += strspn(at, blanks);
        if (*at == '=') {
            at++;
            fault = parse_pair(key, next_token(&at), layout);
        } else {
            fault = parse_word(key, layout);
        }
    }
    return fault;
}
