/* Keeps the calls of a batch as text, and prints them when a result is wrong. */
#include "model.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BATCHES_PRINTED = 3,
    FINDINGS_PRINTED = 24 /* per batch, since one error can spoil many later results */
};

typedef struct text {
    char *letters;
    size_t length;
} text;

typedef struct journal {
    text notes;
    text calls;
    text findings;
    uint32_t finding_count;
    uint32_t wrong_batches;
    bool prepared; /* whether this call was prepared first; `info` is from just after that */
    gpuprim_info info;
} journal;

static void append_list(text *t, const char *format, va_list arguments) {
    char line[1024];
    (void)vsnprintf(line, sizeof line, format, arguments);
    const size_t length = strlen(line);
    t->letters = checked(realloc(t->letters, t->length + length + 1));
    memcpy(t->letters + t->length, line, length + 1);
    t->length += length;
}

PRINTF_LIKE(2, 3) static void append(text *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_list(t, format, arguments);
    va_end(arguments);
}

static const char *letters_of(const text *t) {
    return t->length > 0 ? t->letters : "";
}

void journal_create(sequence *s) {
    s->journal = checked(calloc(1, sizeof *s->journal));
}

void journal_destroy(sequence *s) {
    free(s->journal->notes.letters);
    free(s->journal->calls.letters);
    free(s->journal->findings.letters);
    free(s->journal);
}

void note(sequence *s, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(&s->journal->notes, " ");
    append_list(&s->journal->notes, format, arguments);
    va_end(arguments);
}

void forget_notes(sequence *s) {
    s->journal->notes.length = 0;
    s->call_faults = 0;
}

void wrong(sequence *s, const char *format, ...) {
    journal *j = s->journal;
    s->wrong++;
    if (j->finding_count++ < FINDINGS_PRINTED) {
        va_list arguments;
        va_start(arguments, format);
        append(&j->findings, "wrong: ");
        append_list(&j->findings, format, arguments);
        append(&j->findings, "\n");
        va_end(arguments);
    }
}

static void print_replay(const options *o, uint64_t calls) {
    printf("replay: %s --seed %" PRIu32 " --path %s --max-items %" PRIu32 " --calls %" PRIu64,
           o->program, o->seed, o->path, o->max_items, calls);
    if (o->variants != 0) {
        printf(" --variants %" PRIu32, o->variants);
    }
    if (o->skipped) {
        printf(" --skip %s", o->skipped);
    }
    printf("%s\n", o->plant ? " --plant" : "");
}

void journal_close_batch(sequence *s) {
    journal *j = s->journal;
    if (j->finding_count > 0) {
        if (j->wrong_batches++ < BATCHES_PRINTED) {
            printf("\nThe batch, with views as bBUFFER+OFFSET/STRIDE[ITEMS] in bytes:\n%s",
                   letters_of(&j->calls));
        }
        printf("%s", letters_of(&j->findings));
        print_replay(&s->options, s->calls);
        (void)fflush(stdout);
    }
    j->calls.length = j->findings.length = 0;
    j->finding_count = 0;
}

void print_result(const sequence *s) {
    printf("%" PRIu64 " calls, %" PRIu64 " wrong\n", s->calls, s->wrong);
}

/* The model cannot follow a call that failed. */
void require(sequence *s, gpuprim_status status) {
    if (status != GPUPRIM_OK) {
        wrong(s, "%s: %s", gpuprim_status_text(status), gpuprim_error_message(s->gp));
        journal_close_batch(s);
        print_result(s);
        exit(EXIT_FAILURE);
    }
}

void called(sequence *s, gpuprim_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(&s->journal->calls, "%7" PRIu64 " ", ++s->calls);
    append_list(&s->journal->calls, format, arguments);
    append(&s->journal->calls, "\n");
    va_end(arguments);
    require(s, status);
}

bool start_preparing(sequence *s) {
    const bool preparing = one_in(s, 8) && !s->must_not_prepare;
    if (preparing) {
        require(s, s->calls % 2 ? gpuprim_set_background_prepare_mode(s->gp, true)
                                : gpuprim_set_prepare_mode(s->gp, true));
    }
    return preparing;
}

bool stop_preparing(sequence *s, const char *function, gpuprim_status status) {
    journal *j = s->journal;
    called(s, status, "in prepare mode, %s%s", function, letters_of(&j->notes));
    require(s, gpuprim_set_prepare_mode(s->gp, false));
    j->prepared = one_in(s, 2);
    for (uint32_t kernels_left = j->prepared; kernels_left > 0;) {
        require(s, gpuprim_prepare_poll(s->gp, &kernels_left));
    }
    require(s, gpuprim_get_info(s->gp, &j->info));
    return j->prepared;
}

bool ran(sequence *s, const char *function, gpuprim_status status) {
    journal *j = s->journal;
    called(s, status, "%s%s", function, letters_of(&j->notes));
    s->faults |= s->call_faults;
    forget_notes(s);
    if (j->prepared) {
        gpuprim_info now;
        require(s, gpuprim_get_info(s->gp, &now));
        if (now.program_count != j->info.program_count || now.scratch_size > j->info.scratch_size) {
            wrong(s, "call %" PRIu64 " was prepared, yet it compiled or took scratch", s->calls);
        }
    }
    j->prepared = false;
    return true;
}
