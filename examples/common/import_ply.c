/* assimp 5.2 never returns from a PLY header that is cut short, invents the rows that a body lacks,
 * and takes blank lines for rows. Later versions misread some valid files too. So a PLY file is
 * checked to hold what its header promises, and copied in a form that assimp gets right. */
#include "check.h"
#include "import.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ELEMENTS = 16,
    MAX_PROPERTIES = 256,
    MAX_WORD = 64
};

typedef struct element {
    char name[MAX_WORD];
    bool wanted; /* in the copy */
    unsigned long long rows;
    int property_count;
    struct {
        int length_size; /* 0 unless it is a list */
        int size;
    } properties[MAX_PROPERTIES];
} element;

typedef struct ply {
    const char *path;
    FILE *file, *copy;
    char *line;
    size_t line_size;
    unsigned long line_number;
    bool has_format, is_text, is_big_endian;
    element elements[MAX_ELEMENTS];
    int element_count;
} ply;

static _Noreturn void fail_at_line(const ply *p, const char *why) {
    demo_fail("cannot read %s: line %lu %s", p->path, p->line_number, why);
}

/* Skips blank lines, and cuts off the ending. */
static bool next_line(ply *p) {
    while (getline(&p->line, &p->line_size, p->file) > 0) {
        p->line_number++;
        if (p->line[strspn(p->line, " \t\r\n")] != '\0') {
            const size_t length = strcspn(p->line, "\r\n");
            if (p->line[length + strspn(p->line + length, "\r\n")] != '\0') {
                fail_at_line(p, "ends in a carriage return alone");
            }
            p->line[length] = '\0';
            return true;
        }
    }
    return false;
}

static void copy_line(const ply *p, const element *e) {
    if (e->wanted) {
        (void)fprintf(p->copy, "%s\n", p->line);
    }
}

static int size_of_type(const ply *p, const char *type) {
    static const struct {
        const char *name;
        int size;
    } types[] = {{"char", 1},  {"int8", 1},  {"short", 2},   {"int16", 2},  {"int", 4},
                 {"int32", 4}, {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strcmp(type + (type[0] == 'u'), types[i].name) == 0) {
            return types[i].size;
        }
    }
    fail_at_line(p, "names a type that PLY does not have");
}

/* assimp does not skip the rows of an element that it does not know, and misreads what follows. */
static bool is_wanted(const char *name) {
    return strcmp(name, "vertex") == 0 || strcmp(name, "face") == 0 ||
           strcmp(name, "tristrips") == 0 || strcmp(name, "material") == 0;
}

static void add_element(ply *p, const char *name, const char *rows) {
    char *end = NULL;
    const unsigned long long count = strtoull(rows, &end, 10);
    if (p->element_count == MAX_ELEMENTS || !isdigit((unsigned char)rows[0]) || *end != '\0') {
        fail_at_line(p, "is not a usable element");
    }
    element *e = &p->elements[p->element_count++];
    e->rows = count;
    (void)snprintf(e->name, sizeof e->name, "%s", name);
    e->wanted = is_wanted(name);
    copy_line(p, e);
}

static void add_property(ply *p, char words[4][MAX_WORD]) {
    if (p->element_count == 0 ||
        p->elements[p->element_count - 1].property_count == MAX_PROPERTIES) {
        fail_at_line(p, "is not a usable property");
    }
    element *e = &p->elements[p->element_count - 1];
    const bool is_list = strcmp(words[1], "list") == 0;
    e->properties[e->property_count].length_size = is_list ? size_of_type(p, words[2]) : 0;
    e->properties[e->property_count++].size = size_of_type(p, words[is_list ? 3 : 1]);
    copy_line(p, e);
}

/* assimp drops a binary body's first byte if that is a line feed, so the copy's body starts with a
 * spare row: an edge, which assimp reads and ignores. */
static void set_format(ply *p, char words[4][MAX_WORD]) {
    p->is_text = strcmp(words[1], "ascii") == 0;
    p->is_big_endian = strcmp(words[1], "binary_big_endian") == 0;
    p->has_format =
        strcmp(words[0], "format") == 0 &&
        (p->is_text || p->is_big_endian || strcmp(words[1], "binary_little_endian") == 0);
    if (!p->has_format) {
        fail_at_line(p, "is not one of PLY's three formats");
    }
    (void)fprintf(p->copy, "ply\nformat %s 1.0\nelement edge 1\nproperty uchar spare\n", words[1]);
}

static void read_header(ply *p) {
    while (next_line(p)) {
        char words[4][MAX_WORD] = {""};
        (void)sscanf(p->line, "%63s %63s %63s %63s", words[0], words[1], words[2], words[3]);
        if (strcmp(words[0], "end_header") == 0 && p->has_format) {
            (void)fprintf(p->copy, "end_header\n%s", p->is_text ? "0\n" : "0"); /* the spare row */
            return;
        }
        if (strcmp(words[0], "comment") == 0 || strcmp(words[0], "obj_info") == 0) {
            continue;
        }
        if (!p->has_format) {
            set_format(p, words);
        } else if (strcmp(words[0], "element") == 0) {
            add_element(p, words[1], words[2]);
        } else if (strcmp(words[0], "property") == 0) {
            add_property(p, words);
        } else {
            fail_at_line(p, "does not belong in a PLY header");
        }
    }
    demo_fail("cannot read %s: it ends in the middle of its header", p->path);
}

/* assimp takes a decimal comma for a point, so this does too. */
static double next_number(const ply *p, char **cursor) {
    char *end = NULL;
    const double value = strtod(*cursor, &end);
    if (end == *cursor) {
        fail_at_line(p, "has fewer numbers than the header says");
    }
    *cursor = end + strcspn(end, " \t");
    return value;
}

static bool copy_text_row(ply *p, const element *e) {
    if (!next_line(p)) {
        return false;
    }
    copy_line(p, e);
    char *cursor = p->line;
    for (int i = 0; i < e->property_count; i++) {
        const double length = next_number(p, &cursor);
        for (uint64_t k = 0; e->properties[i].length_size && (double)k < length; k++) {
            next_number(p, &cursor);
        }
    }
    return true;
}

static int copy_byte(const ply *p, const element *e) {
    const int byte = getc_unlocked(p->file);
    return e->wanted ? putc_unlocked(byte, p->copy) : byte;
}

static bool copy_binary_row(const ply *p, const element *e) {
    for (int i = 0; i < e->property_count; i++) {
        const int length_size = e->properties[i].length_size;
        uint64_t length = length_size == 0;
        for (int k = 0; k < length_size; k++) {
            const uint64_t byte = (uint8_t)copy_byte(p, e);
            length |= byte << 8 * (p->is_big_endian ? length_size - 1 - k : k);
        }
        for (uint64_t k = length * (uint64_t)e->properties[i].size;
             k > 0 && !feof_unlocked(p->file); k--) {
            copy_byte(p, e);
        }
    }
    return !feof(p->file);
}

void demo_copy_ply(const char *path, FILE *file, FILE *copy) {
    ply *p = demo_array(1, sizeof *p);
    p->path = path;
    p->file = file;
    p->copy = copy;
    next_line(p); /* "ply" */
    read_header(p);
    for (const element *e = p->elements; e < p->elements + p->element_count; e++) {
        for (unsigned long long row = 0; row < e->rows && e->property_count > 0; row++) {
            if (!(p->is_text ? copy_text_row(p, e) : copy_binary_row(p, e))) {
                demo_fail("cannot read %s: it ends after %llu of its %llu %s rows", path, row,
                          e->rows, e->name);
            }
        }
    }
    free(p->line);
    free(p);
}
