/* PCD, of the Point Cloud Library: each line of the header gives one property of every field. */
#include "reader.h"

#include <ctype.h>

static void set_property(reader *r, column *c, span keyword, span word) {
    if (span_is(keyword, "size")) {
        const uint32_t size = reader_count(r, r->input.line, word);
        c->type.size = size <= sizeof(double) ? (uint8_t)size : 0;
    } else if (span_is(keyword, "type")) {
        c->type.kind = word.size == 1 ? (char)tolower((unsigned char)word.at[0]) : '\0';
    } else if (span_is(keyword, "count")) {
        c->length = reader_count(r, r->input.line, word);
    }
}

static bool is_usable(const column *c) {
    const uint8_t size = c->type.size;
    const bool is_whole = c->type.kind == 'i' || c->type.kind == 'u';
    return c->length > 0 && (size == 4 || size == 8 ? is_whole || c->type.kind == 'f'
                                                    : is_whole && (size == 1 || size == 2));
}

/* Gives the word after DATA. */
static span read_header(reader *r, table *t) {
    for (span words; cursor_next_line(&r->input, &words);) {
        const span keyword = next_word(&words);
        if (span_is(keyword, "data")) {
            return next_word(&words);
        }
        if (span_is(keyword, "fields")) {
            span names[MAX_COLUMNS];
            t->column_count = split_fields(words, ' ', names, MAX_COLUMNS);
            for (size_t i = 0; i < t->column_count; i++) {
                t->columns[i] = (column){.name = names[i], .type = {'f', 4}, .length = 1};
            }
            if (t->column_count == MAX_COLUMNS) {
                reader_fail(r, "it has %d fields or more", MAX_COLUMNS);
            }
        } else if (span_is(keyword, "points")) {
            t->rows = reader_count(r, r->input.line, next_word(&words));
        } else {
            for (size_t i = 0; i < t->column_count; i++) {
                set_property(r, &t->columns[i], keyword, next_word(&words));
            }
        }
    }
    reader_fail(r, "it ends in the middle of its header");
}

void read_pcd(reader *r) {
    table t = {.name = {"point", 5}};
    const span format = read_header(r, &t);
    r->is_text = span_is(format, "ascii");
    if (!r->is_text && !span_is(format, "binary")) {
        reader_fail(r, "its data is \"%.*s\", and only ascii and binary PCD are read",
                    SPAN_SHOWN(format));
    }
    for (size_t i = 0; i < t.column_count; i++) {
        if (!is_usable(&t.columns[i])) {
            reader_fail(r, "its field \"%.*s\" has a size, type or count that PCD does not have",
                        SPAN_SHOWN(t.columns[i].name));
        }
    }
    reader_add_points(r, &t);
    /* Binary files are padded. */
    if ((r->is_text || t.rows == 0) && cursor_next_line(&r->input, &(span){0})) {
        reader_fail(r, "it has more than the %u rows that POINTS in its header counts", t.rows);
    }
}
