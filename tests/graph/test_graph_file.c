/* The reader of the road networks' files: a good file, and the cause given for each bad one. */
#include "folder.h"
#include "graphs.h"

#include <lzma.h>

static const char path_of_three[] = "c a comment\np tw 3 2\n1 2\nc another\n2 3\n";

typedef struct packed {
    uint8_t bytes[1024];
    size_t size;
} packed;

static packed pack(const char *text) {
    packed p = {0};
    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, (const uint8_t *)text,
                                             strlen(text), p.bytes, &p.size, sizeof p.bytes),
                     LZMA_OK);
    return p;
}

static const char *write_packed(packed p) {
    return write_bytes("graph.gr.xz", p.bytes, p.size);
}

static void assert_refused(const char *path, const char *cause) {
    graph g;
    const char *error = graph_read(path, &g);
    if (!error || !strstr(error, cause)) {
        fail_msg("expected \"%s\", got \"%s\"", cause, error ? error : "a graph");
    }
    assert_null(g.offsets);
}

static void reads_each_edge_both_ways(void **state) {
    (void)state;
    graph g;
    assert_null(graph_read(write_packed(pack(path_of_three)), &g));
    assert_int_equal(g.vertex_count, 3);
    assert_memory_equal(g.offsets, ((uint32_t[]){0, 1, 3, 4}), 4 * sizeof(uint32_t));
    assert_memory_equal(g.edges, ((uint32_t[]){1, 0, 2, 1}), 4 * sizeof(uint32_t));
    graph_free(&g);
}

static void refuses_a_file_that_is_cut_anywhere(void **state) {
    (void)state;
    for (packed p = pack(path_of_three); p.size-- > 0;) {
        assert_refused(write_packed(p), "cut short");
    }
}

static void refuses_damage_to_any_byte(void **state) {
    (void)state;
    const size_t magic_size = 6;
    const packed good = pack(path_of_three);
    for (size_t i = 0; i < good.size; i++) {
        packed bad = good;
        bad.bytes[i] ^= 1;
        assert_refused(write_packed(bad), i < magic_size ? "not an .xz file" : "corrupt");
    }
}

static void names_other_causes(void **state) {
    (void)state;
    assert_refused("absent.gr.xz", "No such file");
    assert_refused(write_text("plain.gr", path_of_three), "not an .xz file");
    const char *const cases[][2] = {{"", "does not start with"},
                                    {"1 2\n", "does not start with"},
                                    {"p tw 3 2\n1 2\n", "number of edges"},
                                    {"p tw 3 1\n1 2\n2 3\n", "number of edges"},
                                    {"p tw 3 4000000000\n1 2\n", "number of edges"},
                                    {"p tw 3 1\n0 1\n", "does not join"},
                                    {"p tw 3 1\n1 4\n", "does not join"},
                                    {"p tw 3 1\n1 x\n", "does not join"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(write_packed(pack(cases[i][0])), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_edge_both_ways),
        cmocka_unit_test(refuses_a_file_that_is_cut_anywhere),
        cmocka_unit_test(refuses_damage_to_any_byte),
        cmocka_unit_test(names_other_causes),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
