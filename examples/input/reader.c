/* Error handling, growing arrays, and reading the text or binary rows of PLY and PCD. */
#include "reader.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void reader_fail(reader *r, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(r->file->message, sizeof r->file->message, format, arguments);
    va_end(arguments);
    longjmp(r->on_failure, 1);
}

/* Arrays grow with what the file holds, never with what its header promises. */
void *reader_grow(reader *r, void *array, size_t *room, size_t index, size_t item_size) {
    if (index >= UINT32_MAX) {
        reader_fail(r, "it has more points or corners than 32 bits can count");
    }
    if (index < *room) {
        return array;
    }
    *room = index + index / 2 + 64;
    void *grown = *room <= SIZE_MAX / item_size ? realloc(array, *room * item_size) : NULL;
    if (!grown) {
        reader_fail(r, "there is not enough memory for it");
    }
    return grown;
}

double reader_number(reader *r, unsigned long line, span word) {
    double value = 0;
    if (!span_number(word, &value)) {
        reader_fail(r, "line %lu has \"%.*s\" where a number belongs: %s", line, SPAN_SHOWN(word),
                    span_number_advice(word));
    }
    return value;
}

static bool is_count(double value) {
    return value >= 0 && value <= UINT32_MAX && value == floor(value);
}

uint32_t reader_count(reader *r, unsigned long line, span word) {
    double value = 0;
    if (!span_number(word, &value) || !is_count(value)) {
        reader_fail(r, "line %lu has \"%.*s\" where a count of up to 32 bits belongs", line,
                    SPAN_SHOWN(word));
    }
    return (uint32_t)value;
}

static double decode(const char *bytes, number_type type, bool is_big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < type.size; i++) {
        bits = bits << 8 | (uint8_t)bytes[is_big_endian ? i : type.size - 1 - i];
    }
    if (type.kind == 'f' && type.size == sizeof(float)) {
        float value = 0;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    if (type.kind == 'f') {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    const uint64_t sign = type.kind == 'i' ? UINT64_C(1) << (8 * type.size - 1) : 0;
    return (bits & sign) ? -(double)((~bits & (sign - 1)) + 1) : (double)bits;
}

typedef struct place {
    const table *table;
    uint32_t row;
    span line; /* the unread part of the row, in a text file */
} place;

static _Noreturn void fail_at_end(reader *r, const place *p) {
    reader_fail(r, "it ends after %u of its %u %.*s rows", p->row, p->table->rows,
                SPAN_SHOWN(p->table->name));
}

static double next_number(reader *r, place *p, number_type type) {
    if (r->is_text) {
        const span word = next_word(&p->line);
        if (word.size == 0 && r->input.rest.size == 0) {
            fail_at_end(r, p);
        }
        if (word.size == 0) {
            reader_fail(r, "line %lu has fewer numbers than the header says", r->input.line);
        }
        return reader_number(r, r->input.line, word);
    }
    const span rest = r->input.rest;
    if (rest.size < type.size) {
        fail_at_end(r, p);
    }
    r->input.rest = span_from(rest, type.size);
    return decode(rest.at, type, r->is_big_endian);
}

void reader_row(reader *r, const table *t, uint32_t index, double out_row[MAX_COLUMNS]) {
    place p = {.table = t, .row = index};
    if (r->is_text && !cursor_next_line(&r->input, &p.line)) {
        fail_at_end(r, &p);
    }
    r->list_size = 0;
    for (size_t i = 0; i < t->column_count; i++) {
        const column *c = &t->columns[i];
        const double length = c->length_type.kind ? next_number(r, &p, c->length_type) : c->length;
        if (!is_count(length)) {
            reader_fail(r, "%.*s row %u has a list of %g numbers", SPAN_SHOWN(t->name), index + 1,
                        length);
        }
        out_row[i] = NAN;
        for (uint32_t k = 0; k < (uint32_t)length; k++) {
            const double value = next_number(r, &p, c->type);
            out_row[i] = k == 0 ? value : out_row[i];
            if (c->is_kept) {
                r->list = reader_grow(r, r->list, &r->list_room, r->list_size, sizeof *r->list);
                r->list[r->list_size++] = value;
            }
        }
    }
    if (r->is_text && next_word(&p.line).size > 0) {
        reader_fail(r,
                    "line %lu has more numbers than the header says: declare each there, and put "
                    "no blank inside a number",
                    r->input.line);
    }
}
