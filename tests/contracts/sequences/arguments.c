#include "arguments.h"
#include "operations.h"

#include <stdlib.h>

enum {
    RESULTS_TRIED = 6, /* each costs a pass over its words */
    PLACES_TRIED = 4
};

/* The properties of a view that decide which kernel variant the library compiles. */
typedef struct layout {
    bool strided;
    bool aligned; /* every item, or every four of a packed array, to 16 bytes */
    bool any_offset;
} layout;

static const layout one_word = {.any_offset = true};

/* Most fields of a palette have the same layout, so that one call can take another's output. */
static layout layout_of(const sequence *s, const char *field) {
    const uint32_t own = variant(s, field, 20);
    const uint32_t kind = own < 5 ? own : variant(s, "layout", 5);
    return (layout){.strided = kind < 2, .aligned = kind != 0 && kind != 2};
}

static bool has_layout(array a, layout l) {
    if (l.strided != (a.stride != a.width)) {
        return false;
    }
    if (l.any_offset || (l.strided && a.width == 1)) {
        return true;
    }
    return l.aligned ? a.first % 4 == 0 && (!l.strided || a.stride % 4 == 0) : a.first % 2 == 1;
}

/* The first place from `at` on that has the layout. */
static array moved_to(array a, uint32_t at, layout l) {
    for (a.first = at; !has_layout(a, l); a.first++) {
    }
    return a;
}

static bool is_free(array a, unsigned marks, bool gaps_too) {
    const array span = span_of(a);
    return span.first + span.items <= a.home->size && !has_mark(gaps_too ? span : a, marks);
}

static array interleaved_with(array a, array other) {
    a.home = other.home;
    a.first = other.first + other.width;
    a.stride = other.stride;
    return a;
}

/* Finds room for an array. If that takes a new buffer, the buffer exists only in the model so far.
 * An uploaded array needs its gaps free too, since the upload overwrites them. */
static array place(sequence *s, const char *field, uint32_t width, uint32_t items, layout l,
                   bool uploaded) {
    const model *m = s->model;
    array a = {.stride = width, .width = width, .items = items, .field = field};
    if (l.strided) {
        a.stride = l.aligned && width > 1 ? width / 4 * 4 + 4 : width + 1 + below(s, 3);
    }
    /* Overwriting a result tests the order of two writes. It leaves the first result unchecked, so
     * it is allowed only now and then. */
    const unsigned taken = CLAIMED | OPEN | (one_in(s, 8) ? 0 : UNCHECKED);
    if (!uploaded && m->claim_count > 0 && one_in(s, 2)) {
        const array other = m->claims[below(s, m->claim_count)];
        const array beside = interleaved_with(a, other);
        if (other.width + width <= other.stride && has_layout(beside, l) &&
            is_free(beside, taken, false)) {
            return beside;
        }
    }
    const uint32_t span = span_of(a).items;
    for (uint32_t i = 0; i < PLACES_TRIED && m->buffer_count > 0; i++) {
        a.home = m->buffers[below(s, m->buffer_count)];
        if (a.home->size >= span) {
            a = moved_to(a, below(s, a.home->size - span + 1), l);
            if (is_free(a, taken, uploaded)) {
                return a;
            }
        }
    }
    a = moved_to(a, one_in(s, 4) ? 0 : below(s, 160), l);
    const uint32_t guard = one_in(s, 4) ? 0 : below(s, 160);
    a.home = model_add(s, greatest(a.first + span + guard, 1));
    if (!one_in(s, 4)) {
        fill_with_junk(s, a.home);
    }
    return a;
}

static array noted(sequence *s, const char *field, array a) {
    note(s, "%s=b%u+%zu/%u[%u]", field, a.home->number, (size_t)4 * a.first, 4 * a.stride, a.items);
    a.field = field;
    return a;
}

static array room_for(sequence *s, const char *field, uint32_t width, uint32_t items, layout l) {
    const array a = place(s, field, width, items, l, false);
    if (a.home->name == 0) {
        create_buffer(s, a.home);
    }
    claim(s, a);
    return a;
}

static array uploaded(sequence *s, const char *field, uint32_t width, uint32_t items, layout l,
                      const uint32_t *words) {
    const array a = place(s, field, width, items, l, true);
    write_items(a, items, words);
    if (a.home->name == 0) {
        create_buffer(s, a.home);
    } else {
        upload_bytes(s, a.home, (size_t)4 * a.first, (size_t)4 * span_of(a).items);
    }
    claim(s, a);
    remember(s, a, items);
    return a;
}

/* A copy on the GPU keeps the chain of calls unbroken, and needs no new kernel. */
static array relayed(sequence *s, const char *field, array from) {
    const array to = room_for(s, field, from.width, from.items, layout_of(s, field));
    copy_on_gpu(s, from, to);
    return to;
}

uint32_t most_items(const sequence *s, uint32_t width) {
    return greatest(s->options.max_items / ((width + 3) / 4), 1);
}

/* ---- Inputs ---- */

static bool holds(array a, content c) {
    if (!c.accepts) {
        return true;
    }
    const size_t count = (size_t)a.items * a.width;
    uint32_t *words = checked(calloc(count + 1, sizeof *words));
    read_items(a, a.items, words);
    const bool accepted = c.accepts(words, count, c.detail);
    free(words);
    return accepted;
}

/* A recent result, or a field of one, with `fewest` items or more, cut to `most`; or absent. */
static array find_result(sequence *s, uint32_t width, uint32_t fewest, uint32_t most, content c) {
    const model *m = s->model;
    uint32_t tried = one_in(s, 3) ? RESULTS_TRIED : 0;
    for (uint32_t i = m->result_count; i-- > 0 && tried < RESULTS_TRIED;) {
        array a = m->results[i].array;
        a.items = least(one_in(s, 2) ? a.items : m->results[i].written, most);
        if (a.width < width || a.items < fewest || one_in(s, 4)) {
            continue;
        }
        a.first += below(s, a.width - width + 1);
        a.width = width;
        tried++;
        if (!has_mark(a, CLAIMED | OPEN) && holds(a, c)) {
            return a;
        }
    }
    return (array){0};
}

array input_again(sequence *s, const char *field, array a) {
    s->fed_inputs += has_mark(a, UNCHECKED);
    claim(s, a);
    return noted(s, field, has_layout(a, layout_of(s, field)) ? a : relayed(s, field, a));
}

static array made(sequence *s, const char *field, uint32_t width, uint32_t items, content c) {
    const size_t count = (size_t)items * width;
    uint32_t *words = borrow_words(s, count);
    c.make(&s->random, words, count, c.detail);
    return input_from(s, field, width, items, words);
}

array input_from(sequence *s, const char *field, uint32_t width, uint32_t items,
                 const uint32_t *words) {
    const array a = uploaded(s, field, width, items, layout_of(s, field), words);
    return noted(s, field, one_in(s, 6) ? relayed(s, field, a) : a);
}

array input_up_to(sequence *s, const char *field, uint32_t width, uint32_t most, content c) {
    const array found = find_result(s, width, 2, most, c);
    return found.home ? input_again(s, field, found) : made(s, field, width, some_size(s, most), c);
}

array input_of(sequence *s, const char *field, uint32_t width, uint32_t items, content c) {
    const array found = find_result(s, width, items, items, c);
    return found.home ? input_again(s, field, found) : made(s, field, width, items, c);
}

/* ---- Outputs ---- */

array output(sequence *s, const char *field, uint32_t width, uint32_t items) {
    return noted(s, field, room_for(s, field, width, items, layout_of(s, field)));
}

/* The bound is odd so that the answer says nothing of the field's layout. */
bool uses(const sequence *s, const char *field) {
    return variant(s, field, 1001) % 4 != 0;
}

array optional_output(sequence *s, const char *field, uint32_t width, uint32_t items) {
    return uses(s, field) ? output(s, field, width, items) : (array){0};
}

array output_word(sequence *s, const char *field) {
    return noted(s, field, room_for(s, field, 1, 1, one_word));
}

array optional_word(sequence *s, const char *field) {
    return uses(s, field) ? output_word(s, field) : (array){0};
}

array optional_out_count(sequence *s, counted count) {
    if (uses(s, "out_count") && count.word.home && one_in(s, 2)) {
        return noted(s, "out_count", count.word);
    }
    return optional_word(s, "out_count");
}

uint32_t capacity_for(sequence *s, uint32_t wanted, uint32_t most) {
    uint32_t capacity = least(wanted, most);
    if (may_provoke(s, GPUPRIM_FAULT_OUTPUT_FULL)) {
        capacity = below(s, capacity);
    } else if (one_in(s, 2)) {
        capacity = least(capacity + below(s, 100), most);
    }
    capacity = greatest(capacity, 1);
    note(s, "capacity=%u", capacity);
    return capacity;
}

/* ---- Counts ---- */

static counted on_cpu(sequence *s, const char *field, uint32_t max) {
    note(s, "%s=%u", field, max);
    return (counted){.count.max = max, .value = max};
}

static counted in_word(sequence *s, const char *field, array word, uint32_t max) {
    const uint32_t value = word.home->words[word.first];
    const size_t offset = (size_t)4 * word.first;
    note(s, "%s=b%u+%zu(%u, max %u)", field, word.home->number, offset, value, max);
    if (value > max) {
        s->call_faults |= GPUPRIM_FAULT_COUNT_CLAMPED;
    }
    return (counted){{max, word.home->name, offset}, least(value, max), word};
}

/* A word that a recent call wrote, with a value from `low` to `high`; or absent. */
static array find_word(sequence *s, uint32_t low, uint32_t high) {
    const model *m = s->model;
    for (uint32_t i = m->result_count; i-- > 0;) {
        const array a = m->results[i].array;
        if (a.items == 1 && a.width == 1 && a.stride == 1 && has_mark(a, UNCHECKED) &&
            !has_mark(a, CLAIMED | OPEN) && a.home->words[a.first] - low <= high - low) {
            s->fed_counts++;
            claim(s, a);
            return a;
        }
    }
    return (array){0};
}

static counted on_gpu(sequence *s, const char *field, uint32_t low, uint32_t high, uint32_t max) {
    array word = find_word(s, low, high);
    if (!word.home) {
        const uint32_t value = one_in(s, 4) ? low : high - below(s, high - low);
        word = uploaded(s, field, 1, 1, one_word, &value);
    }
    return in_word(s, field, word, max);
}

counted count_of(sequence *s, const char *field, uint32_t value, uint32_t max) {
    if (max == 0 || (value == max && one_in(s, 2))) {
        return on_cpu(s, field, max);
    }
    if (value == max && may_provoke(s, GPUPRIM_FAULT_COUNT_CLAMPED)) {
        return on_gpu(s, field, max + 1, UINT32_MAX, max);
    }
    return on_gpu(s, field, value, value, max);
}

counted count_up_to(sequence *s, const char *field, uint32_t max) {
    if (max == 0 || one_in(s, 2)) {
        return count_of(s, field, max, max);
    }
    return on_gpu(s, field, one_in(s, 4) ? 0 : max / 3, max, max);
}
