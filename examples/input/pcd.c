/* PCD, of the Point Cloud Library: each line of the header gives one property of every field. */
#include "reader.h"

#include <lzf.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LZF_RATIO = 88 /* three bytes stand for at most 264 */
};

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

/* Reads the header, and returns the word after DATA, which names the encoding. */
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

static uint64_t column_size(const column *c) {
    return (uint64_t)c->type.size * c->length;
}

/* A compressed file has two sizes, and then LZF data that holds one whole field after another. This
 * unpacks the data into rows, as in a binary file, and points the input at them. */
static void unpack(reader *r, table *t) {
    const column word = {.type = {'u', sizeof(uint32_t)}, .length = 1};
    double sizes[MAX_COLUMNS];
    reader_row(r, &(table){{"size", 4}, 1, {word, word}, .column_count = 2}, 0, sizes);
    const uint32_t packed_size = (uint32_t)sizes[0];
    const uint32_t size = (uint32_t)sizes[1];
    if (packed_size > r->input.rest.size) {
        reader_fail(r, "it ends after %zu of its %u compressed bytes", r->input.rest.size,
                    packed_size);
    }
    uint64_t row_size = 0;
    for (column *c = t->columns; c < t->columns + t->column_count; c++) {
        c->length = span_is(c->name, "_") ? 0 : c->length; /* padding is not stored */
        row_size += column_size(c);
    }
    if (row_size > UINT32_MAX || row_size * t->rows != size) {
        reader_fail(r, "its %u bytes of data are not the %u points that its header describes", size,
                    t->rows);
    }
    if (size == 0) {
        r->input.rest.size = 0;
        return;
    }
    if (packed_size <= (size - 1) / MAX_LZF_RATIO) {
        reader_fail(r, "its compressed data is damaged");
    }
    r->unpacked = calloc(2, size);
    if (!r->unpacked) {
        reader_fail(r, "there is not enough memory for it");
    }
    char *from = r->unpacked + size;
    if (lzf_decompress(r->input.rest.at, packed_size, from, size) != size) {
        reader_fail(r, "its compressed data is damaged");
    }
    for (size_t i = 0, offset = 0; i < t->column_count; i++) {
        const size_t field_size = (size_t)column_size(&t->columns[i]);
        for (size_t row = 0; row < t->rows; row++, from += field_size) {
            memcpy(r->unpacked + row * row_size + offset, from, field_size);
        }
        offset += field_size;
    }
    r->input.rest = (span){r->unpacked, size};
}

void read_pcd(reader *r) {
    table t = {.name = {"point", 5}};
    const span format = read_header(r, &t);
    r->is_text = span_is(format, "ascii");
    const bool is_compressed = span_is(format, "binary_compressed");
    if (!r->is_text && !is_compressed && !span_is(format, "binary")) {
        reader_fail(r, "its data is \"%.*s\", not ascii, binary or binary_compressed",
                    SPAN_SHOWN(format));
    }
    for (size_t i = 0; i < t.column_count; i++) {
        if (!is_usable(&t.columns[i])) {
            reader_fail(r, "its field \"%.*s\" has a size, type or count that PCD does not have",
                        SPAN_SHOWN(t.columns[i].name));
        }
    }
    if (is_compressed) {
        unpack(r, &t);
    }
    reader_add_points(r, &t);
    /* Binary rows may be followed by padding, so extra data after them is not an error. */
    if ((r->is_text || t.rows == 0) && cursor_next_line(&r->input, &(span){0})) {
        reader_fail(r, "it has more than the %u rows that POINTS in its header counts", t.rows);
    }
}
