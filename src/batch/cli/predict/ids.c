/* The ids of the items that `predict` reads, one after another. */
#include "batch/cli/predict/ids.h"

#include "batch/readers/tables/list.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct pt_id_reader {
    pt_cursor cursor;
    int64_t row; /* the last one read, in the cursor's table */
} id_reader;

static bool has_ids(const pt_stack *stack) {
    PT_EACH_TABLE (table, stack, 1) {
        if (table->id_column == PT_NO_COLUMN) return false;
    }
    return true;
}

pt_status pt_ids_open(pt_ids *ids, const pt_new_items *items, pt_error *err) {
    *ids = (pt_ids){.readers = pt_alloc(items->tables->channel_count, sizeof(id_reader), err)};
    for (size_t c = 0; ids->readers && c < items->tables->channel_count; c++)
        if (has_ids(pt_new_stack(items, c)))
            ids->readers[ids->count++] = (id_reader){.cursor.table = pt_new_stack(items, c)->tables, .row = -1};
    return err->status;
}

void pt_ids_close(pt_ids *ids) {
    for (size_t i = 0; i < ids->count; i++) pt_cursor_close(&ids->readers[i].cursor);
    free(ids->readers);
}

static char *read_next(id_reader *reader, pt_error *err) {
    const pt_table *table = reader->cursor.table;
    if (++reader->row == table->survey.rows) {
        pt_cursor_close(&reader->cursor);
        *reader = (id_reader){.cursor.table = ++table};
    }
    return table->ops->cell(&reader->cursor, reader->row, table->id_column, err);
}

pt_status pt_ids_write_next(pt_ids *ids, pt_csv_writer *csv, pt_error *err) {
    char *id = ids->count ? read_next(ids->readers, err) : NULL;
    for (id_reader *reader = ids->readers + 1; id && reader < ids->readers + ids->count && !err->status; reader++) {
        char *other = read_next(reader, err);
        if (other && strcmp(other, id) != 0)
            pt_error_set(err, PT_EDATA,
                         "%s has the id \"%.80s\", but in %s it has \"%.80s\"; put the rows in the same order",
                         pt_cursor_place(&reader->cursor, reader->row, PT_NO_COLUMN).text, other,
                         ids->readers->cursor.table->name, id);
        free(other);
    }
    if (id && pt_id_is_number(id))
        pt_csv_print(csv, "%s", id);
    else if (id)
        pt_csv_text(csv, id);
    free(id);
    return err->status;
}
