#include "model.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct trial {
    struct trial *next;
    array subject;
    uint64_t call;
    judge *decide;
    const void *evidence;
} trial;

typedef struct loan {
    struct loan *next;
    void *memory;
} loan;

/* ---- Host memory ---- */

void *checked(void *memory) {
    if (!memory) {
        (void)fprintf(stderr, "out of host memory: lower --max-items\n");
        exit(EXIT_FAILURE);
    }
    return memory;
}

void free_later(sequence *s, void *memory) {
    loan *added = checked(malloc(sizeof *added));
    *added = (loan){s->model->loans, memory};
    s->model->loans = added;
}

void *borrow(sequence *s, size_t count, size_t size) {
    void *memory = checked(calloc(count + 1, size));
    free_later(s, memory);
    return memory;
}

uint32_t *borrow_words(sequence *s, size_t count) {
    return borrow(s, count, sizeof(uint32_t));
}

static void free_loans(model *m) {
    while (m->loans) {
        loan *first = m->loans;
        m->loans = first->next;
        free(first->memory);
        free(first);
    }
}

/* ---- Buffers ---- */

void model_create(sequence *s) {
    s->model = checked(calloc(1, sizeof *s->model));
}

void model_destroy(sequence *s) {
    model *m = s->model;
    for (uint32_t i = m->buffer_count; i-- > 0;) {
        gpuprim_buffer_destroy(s->gp, m->buffers[i]->name);
        model_remove(s, m->buffers[i]);
    }
    free_loans(m);
    free(m);
}

buffer *model_add(sequence *s, uint32_t size) {
    model *m = s->model;
    if (m->buffer_count == MAX_BUFFERS) {
        abort();
    }
    buffer *b = checked(malloc(sizeof *b));
    *b = (buffer){.number = ++m->buffers_ever,
                  .size = size,
                  .words = checked(calloc(size, sizeof *b->words)),
                  .marks = checked(calloc(size, sizeof *b->marks))};
    m->buffers[m->buffer_count++] = b;
    return b;
}

void model_remove(sequence *s, buffer *b) {
    model *m = s->model;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < m->result_count; i++) {
        if (m->results[i].array.home != b) {
            m->results[kept++] = m->results[i];
        }
    }
    m->result_count = kept;
    for (uint32_t i = 0; i < m->buffer_count; i++) {
        if (m->buffers[i] == b) {
            m->buffers[i] = m->buffers[--m->buffer_count];
        }
    }
    free(b->words);
    free(b->marks);
    free(b);
}

/* ---- Arrays ---- */

array whole(buffer *b) {
    return (array){b, .stride = 1, .width = 1, .items = b->size, .field = "data"};
}

gpuprim_view view_of(array a) {
    if (!a.home) {
        return (gpuprim_view){0};
    }
    return (gpuprim_view){a.home->name, (size_t)4 * a.first,
                          a.stride == a.width ? 0 : (size_t)4 * a.stride};
}

array span_of(array a) {
    a.items = a.items > 0 ? (a.items - 1) * a.stride + a.width : 0;
    a.stride = a.width = 1;
    return a;
}

#define FOR_EACH_WORD(at, a, count)                                                                \
    for (size_t item = 0; item < (count); item++)                                                  \
        for (size_t at = (a).first + item * (a).stride, end = at + (a).width; at < end; at++)

bool has_mark(array a, unsigned marks) {
    FOR_EACH_WORD(at, a, a.items) {
        if (a.home->marks[at] & marks) {
            return true;
        }
    }
    return false;
}

static void change_marks(array a, uint32_t count, unsigned set, unsigned cleared) {
    FOR_EACH_WORD(at, a, count) {
        a.home->marks[at] = (uint8_t)((a.home->marks[at] | set) & ~cleared);
    }
}

void claim(sequence *s, array a) {
    if (s->model->claim_count == MAX_CLAIMS) {
        abort();
    }
    s->model->claims[s->model->claim_count++] = a;
    change_marks(a, a.items, CLAIMED, 0);
}

void release_claims(sequence *s) {
    while (s->model->claim_count > 0) {
        const array a = s->model->claims[--s->model->claim_count];
        change_marks(a, a.items, 0, CLAIMED);
    }
}

void read_items(array a, uint32_t count, uint32_t *out_words) {
    FOR_EACH_WORD(at, a, count) {
        *out_words++ = a.home->words[at];
    }
}

void write_items(array a, uint32_t count, const uint32_t *words) {
    FOR_EACH_WORD(at, a, count) {
        a.home->words[at] = *words++;
    }
}

uint32_t *load(sequence *s, array a, uint32_t count) {
    if (!a.home) {
        return NULL;
    }
    uint32_t *words = borrow_words(s, (size_t)count * a.width);
    read_items(a, count, words);
    return words;
}

/* ---- Predictions ---- */

void remember(sequence *s, array a, uint32_t written) {
    model *m = s->model;
    if (m->result_count == MAX_RESULTS) {
        memmove(m->results, m->results + 1, --m->result_count * sizeof *m->results);
    }
    m->results[m->result_count++] = (result){a, written, s->calls};
}

void store(sequence *s, array a, uint32_t count, const uint32_t *words) {
    if (a.home) {
        write_items(a, count, words);
        change_marks(a, count, UNCHECKED, 0);
        remember(s, a, count);
    }
}

void store_word(sequence *s, array a, uint32_t word) {
    store(s, a, 1, &word);
}

void leave_open(sequence *s, array a, uint32_t count) {
    if (a.home) {
        change_marks(a, count, UNCHECKED | OPEN, 0);
        remember(s, a, count);
    }
}

void judge_later(sequence *s, array subject, judge *decide, const void *evidence, size_t size) {
    trial **last = &s->model->trials;
    while (*last) {
        last = &(*last)->next;
    }
    trial *added = borrow(s, 1, sizeof *added);
    *added = (trial){NULL, subject, s->calls, decide, memcpy(borrow(s, 1, size), evidence, size)};
    *last = added;
}

/* ---- Checks ---- */

/* The latest result that has the word among its items, or null. */
static const result *owner_of(const model *m, const buffer *b, uint32_t at) {
    for (uint32_t i = m->result_count; i-- > 0;) {
        const array a = m->results[i].array;
        if (a.home == b && at >= a.first && (at - a.first) / a.stride < a.items &&
            (at - a.first) % a.stride < a.width) {
            return &m->results[i];
        }
    }
    return NULL;
}

static void compare(sequence *s, const buffer *b, const uint32_t *actual) {
    uint32_t count = 0;
    uint32_t first = 0;
    for (uint32_t at = 0; at < b->size; at++) {
        if (actual[at] != b->words[at] && !(b->marks[at] & OPEN) && count++ == 0) {
            first = at;
        }
    }
    if (count == 0) {
        return;
    }
    char place[128] = "a gap or a guard";
    const result *owner = owner_of(s->model, b, first);
    if (owner) {
        (void)snprintf(place, sizeof place, "item %u of %s, of which call %" PRIu64 " wrote %u",
                       (first - owner->array.first) / owner->array.stride, owner->array.field,
                       owner->call, owner->written);
    }
    wrong(s, "b%u+%zu is 0x%08X, not 0x%08X: %s; words that differ: %u", b->number,
          (size_t)4 * first, actual[first], b->words[first], place, count);
}

static void check_buffer(sequence *s, buffer *b) {
    const size_t size = b->size * sizeof *b->words;
    uint32_t *actual = checked(malloc(size));
    const gpuprim_download_desc desc = {.buffer = b->name, .size = size, .out_data = actual};
    require(s, gpuprim_buffer_download(s->gp, &desc));
    if (memcmp(actual, b->words, size) != 0) {
        compare(s, b, actual);
    }
    free(b->words);
    b->words = actual;
    memset(b->marks, 0, b->size);
}

static void hold_trial(sequence *s, const trial *t) {
    const uint32_t item = t->decide(s, t->evidence);
    if (item != GPUPRIM_NONE) {
        const array a = t->subject;
        const uint32_t at = least(a.first + item * a.stride, a.home->size - 1);
        wrong(s, "b%u+%zu is 0x%08X: item %u of %s of call %" PRIu64 " is part of no right answer",
              a.home->number, (size_t)4 * at, a.home->words[at], item, a.field, t->call);
    }
}

void model_check(sequence *s) {
    model *m = s->model;
    /* Newest first, since the first read has the least time to hide a missing barrier. */
    for (uint32_t i = m->buffer_count; i-- > 0;) {
        check_buffer(s, m->buffers[i]);
    }
    for (; m->trials; m->trials = m->trials->next) {
        hold_trial(s, m->trials);
    }
    free_loans(m);
}
