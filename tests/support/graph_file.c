/* Reads a graph in the PACE 2016 format from an .xz file. */
#include "allocate.h"
#include "graphs.h"
#include "whole_file.h"

#include <lzma.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *cause_of(lzma_ret status) {
    switch (status) {
    case LZMA_STREAM_END:
        return NULL;
    case LZMA_FORMAT_ERROR:
        return "it is not an .xz file";
    case LZMA_BUF_ERROR:
        return "it is cut short";
    case LZMA_MEM_ERROR:
        return "there is not enough memory for it";
    default:
        return "it is corrupt";
    }
}

/* The caller frees the bytes, after an error too. */
static whole_file unpack(const whole_file *packed) {
    whole_file text = {0};
    lzma_stream stream = {.next_in = (const uint8_t *)packed->bytes, .avail_in = packed->size};
    lzma_ret status = lzma_stream_decoder(&stream, UINT64_MAX, LZMA_CONCATENATED);
    while (status == LZMA_OK) {
        const size_t room = text.size + BUFSIZ;
        char *grown = realloc(text.bytes, text.size + room + 1);
        if (!grown) {
            status = LZMA_MEM_ERROR;
            break;
        }
        text.bytes = grown;
        stream.next_out = (uint8_t *)text.bytes + text.size;
        stream.avail_out = room;
        status = lzma_code(&stream, LZMA_FINISH);
        text.size = (size_t)stream.total_out;
        text.bytes[text.size] = '\0';
    }
    lzma_end(&stream);
    text.error = cause_of(status);
    return text;
}

/* Like strtok_r. It passes over comments, which start with `c`. */
static const char *next_line(char *text, char **rest) {
    const char *line = strtok_r(text, "\n", rest);
    while (line && line[0] == 'c') {
        line = strtok_r(NULL, "\n", rest);
    }
    return line;
}

/* `p tw VERTICES EDGES` comes first, then a line for each edge. Vertices count from 1. */
static const char *parse(whole_file *text, graph *out) {
    char *rest = NULL;
    const char *line = next_line(text->bytes, &rest);
    uint32_t vertex_count = 0;
    uint32_t edge_count = 0;
    if (!line || sscanf(line, "p tw %u %u", &vertex_count, &edge_count) != 2) {
        return "it does not start with \"p tw VERTICES EDGES\"";
    }
    const char *const miscounted = "it has another number of edges than its first line says";
    if (edge_count > text->size) {
        return miscounted;
    }
    graph_edge *edges = allocate(edge_count, sizeof *edges);
    const char *error = NULL;
    for (uint32_t i = 0; i < edge_count && !error; i++) {
        uint32_t from = 0;
        uint32_t to = 0;
        line = next_line(NULL, &rest);
        if (!line) {
            error = miscounted;
        } else if (sscanf(line, "%u %u", &from, &to) != 2 || from - 1 >= vertex_count ||
                   to - 1 >= vertex_count) {
            error = "an edge does not join two of its vertices";
        }
        edges[i] = (graph_edge){from - 1, to - 1};
    }
    if (!error && next_line(NULL, &rest)) {
        error = miscounted;
    }
    if (!error) {
        *out = graph_from_edges(vertex_count, edges, edge_count, true);
    }
    free(edges);
    return error;
}

const char *graph_read(const char *path, graph *out) {
    *out = (graph){0};
    const whole_file packed = whole_file_read(path);
    if (packed.error) {
        return packed.error;
    }
    whole_file text = unpack(&packed);
    const char *error = text.error ? text.error : parse(&text, out);
    free(text.bytes);
    free(packed.bytes);
    return error;
}
