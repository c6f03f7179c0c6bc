/* assimp rounds to floats as it parses. It also silently skips each OBJ line that is indented and
 * each vertex that is not written as it expects, which shifts all later indices. So the vertices
 * are read here first, and written again. */
#include "check.h"
#include "import.h"
#include "origin.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_VERTEX_LINE = 128
};

typedef struct vertex {
    double position[3];
    double colour[3];
    bool has_colour;
} vertex;

static bool is_vertex(span keyword) {
    return span_is(keyword, "v") || span_is(keyword, "vertex");
}

/* Reads a position, which may be followed by a weight, or by a colour with or without alpha. */
static vertex read_vertex(const char *path, cursor *input, span words) {
    double numbers[6] = {0};
    size_t count = 0;
    for (span word; (word = next_word(&words)).size > 0 && word.at[0] != '#';) {
        double value = 0;
        if (span_is(word, "\\") && cursor_next_line(input, &words)) {
            continue;
        }
        if (!span_number(word, &value)) {
            demo_fail("cannot read %s: line %lu has \"%.*s\" where a number belongs: %s", path,
                      input->line, SPAN_SHOWN(word), span_number_advice(word));
        }
        if (count < 6) {
            numbers[count] = value;
        }
        count++;
    }
    if (count < 3 || count == 5 || count > 7) {
        demo_fail("cannot read %s: the vertex on line %lu has %zu numbers, and needs x, y and z, "
                  "with or without r, g and b",
                  path, input->line, count);
    }
    if (count < 6) {
        return (vertex){.position = {numbers[0], numbers[1], numbers[2]}};
    }
    return (vertex){
        {numbers[0], numbers[1], numbers[2]}, {numbers[3], numbers[4], numbers[5]}, true};
}

typedef struct survey {
    uint32_t count;
    demo_origin origin;
    double colour_range; /* 0 if no vertex has a colour */
} survey;

static survey survey_vertices(const char *path, span text) {
    size_t count = 0;
    cursor input = cursor_start(text);
    for (span line; cursor_next_line(&input, &line);) {
        count += is_vertex(next_word(&line));
    }
    if (count > UINT32_MAX) {
        demo_fail("%s has too many vertices", path);
    }
    point_file file = {.positions = demo_array(count, sizeof *file.positions)};
    double range = 0;
    input = cursor_start(text);
    for (span line; cursor_next_line(&input, &line);) {
        if (is_vertex(next_word(&line))) {
            const vertex v = read_vertex(path, &input, line);
            memcpy(file.positions[file.count++], v.position, sizeof v.position);
            for (int i = 0; i < 3 && v.has_colour; i++) {
                range = fmax(range, point_file_colour_range(v.colour[i]));
            }
        }
    }
    const survey s = {file.count, demo_find_origin(&file, 0), range};
    point_file_free(&file);
    return s;
}

static size_t write_vertex(char *out, span keyword, vertex v, const survey *s) {
    const double *origin = s->origin.at;
    int size =
        snprintf(out, MAX_VERTEX_LINE, "%s %.9g %.9g %.9g", keyword.size == 1 ? "v" : "vertex",
                 v.position[0] - origin[0], v.position[1] - origin[1], v.position[2] - origin[2]);
    for (int i = 0; i < 3 && s->colour_range > 0; i++) {
        size += snprintf(out + size, (size_t)(MAX_VERTEX_LINE - size), " %.6g",
                         v.has_colour ? v.colour[i] / s->colour_range : 1);
    }
    return (size_t)size;
}

/* Copies a non-vertex line from its keyword on. Only faces lose comments: a name may hold a #. */
static size_t write_line(char *out, span keyword, span rest) {
    const char *comment = span_is(keyword, "f") ? memchr(rest.at, '#', rest.size) : NULL;
    const size_t size = (size_t)((comment ? comment : rest.at + rest.size) - keyword.at);
    memcpy(out, keyword.at, size);
    const size_t keywords_size =
        span_is(keyword, "facet") ? size : keyword.size; /* "normal" follows */
    for (size_t i = 0; i < keywords_size; i++) {
        out[i] = (char)tolower((unsigned char)out[i]);
    }
    return size;
}

demo_tidy_text demo_tidy(const char *path, span text) {
    const survey s = survey_vertices(path, text);
    demo_tidy_text tidy = {.bytes =
                               demo_array(text.size + 1 + (size_t)s.count * MAX_VERTEX_LINE, 1)};
    memcpy(tidy.origin, s.origin.at, sizeof tidy.origin);
    cursor input = cursor_start(text);
    for (span line; cursor_next_line(&input, &line);) {
        const span keyword = next_word(&line);
        if (is_vertex(keyword)) {
            tidy.size +=
                write_vertex(tidy.bytes + tidy.size, keyword, read_vertex(path, &input, line), &s);
        } else if (keyword.at[0] != '#') { /* a comment could end in a backslash */
            if (span_has(keyword, '\xA0')) {
                demo_fail(
                    "cannot read %s: line %lu has a no-break space; replace each with a plain one",
                    path, input.line);
            }
            tidy.size += write_line(tidy.bytes + tidy.size, keyword, line);
        }
        tidy.bytes[tidy.size++] = '\n';
    }
    return tidy;
}
