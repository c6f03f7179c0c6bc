/* The reader of point files: every way to write three known points, files that it must refuse, and
 * random damage to all of them. */
#include "harness.h"
#include "point_file.h"

#include <lzf.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const double positions[3][3] = {{1.5, -2, 3}, {4, 5.25, 6}, {7, 8, -9}};
static const uint8_t colours[3][4] = {{255, 0, 51, 255}, {0, 102, 204, 255}, {153, 255, 0, 255}};

typedef struct sample {
    const char *name, *text;
    bool has_colours;
} sample;

#define PLY "ply\nformat ascii 1.0\n"
#define XYZ "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define RGB(type, r, g, b)                                                                         \
    "property " type " " r "\nproperty " type " " g "\nproperty " type " " b "\n"
#define FACE "element face 1\nproperty list uchar int vertex_indices\n"
#define MINUS "\xE2\x88\x92"
#define END "end_header\n"
#define PCD "# .PCD v0.7\nVERSION .7\n"

/* The three points, each with more columns. */
#define ROWS_WITH(a, b, c) "1.5 -2 3" a "\n4 5.25 6" b "\n7 8 -9" c "\n"
#define ROWS ROWS_WITH("", "", "")
#define BYTES ROWS_WITH(" 255 0 51", " 0 102 204", " 153 255 0")
#define SHARES ROWS_WITH(" 1 0 0.2", " 0 0.4 0.8", " 0.6 1.01 0")
#define SHORTS ROWS_WITH(" 65535 0 13107", " 0 26214 52428", " 39321 65535 0")
#define INTENSITY_BYTES ROWS_WITH(" 9 255 0 51", " 80 0 102 204", " 7 153 255 0")

static const sample readable[] = {
    {"a.ply", PLY XYZ END ROWS, false},
    {"a.ply", PLY "Created by Blender3D 247\n" XYZ END ROWS, false},
    {"no_extension", PLY XYZ END ROWS, false},
    {"a.ply",
     "\xEF\xBB\xBF\nply \r\ncomment end_header\rformat ascii 1.0\r\nobj_info a\n\n" XYZ
     "end_header \r\n\n 1,5\t-2  3 \r\n\n+4 525e-2 6.\r7 8 -9",
     false},
    {"a.PLY",
     "PLY\nFORMAT ASCII 1.0\nELEMENT Vertex 3\nPROPERTY FLOAT Z\nproperty list uchar int n\n"
     "property Double X\nproperty float Y\nEND_HEADER\n3 0 1.5 -2\n6 2 1 1 4 5.25\n-9 1 1 7 8\n",
     false},
    {"a.ply",
     PLY "element none 2\nelement camera 1\nproperty float x\n" FACE XYZ "element edge 0\n" END
         "5\n3 0 1 2\n" ROWS,
     false},
    {"a.ply", PLY XYZ RGB("uchar", "red", "green", "blue") END BYTES, true},
    {"a.ply", PLY XYZ RGB("int", "R", "G", "B") END BYTES, true},
    {"a.ply", PLY XYZ RGB("ushort", "Red", "Green", "Blue") END BYTES, true},
    {"a.ply", PLY XYZ RGB("ushort", "red", "green", "blue") END SHORTS, true},
    {"a.ply", PLY XYZ RGB("float", "red", "green", "blue") END BYTES, true},
    {"a.ply", PLY XYZ RGB("double", "diffuse_red", "diffuse_green", "diffuse_blue") END SHARES,
     true},
    {"a.ply",
     PLY XYZ RGB("char", "blue", "red", "green")
         END ROWS_WITH(" 51 -1 0", " -52 0 102", " 0 -103 -1"),
     true},
    {"a.ply",
     PLY XYZ RGB("float", "f_dc_0", "f_dc_1", "f_dc_2")
         END ROWS_WITH(" 20 -1.772 -1.063", " -3 -0.354 1.063", " 0.354 1.772 -1.772"),
     true},
    {"a.pcd", PCD "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 3\nPOINTS 3\nDATA ascii\n" ROWS,
     false},
    {"a.pcd",
     PCD "FIELDS x y z h rgba\nSIZE 8 8 8 1 4\nTYPE F F F I U\nCOUNT 1 1 1 2 1\nPOINTS 3\n"
         "DATA ascii\n" ROWS_WITH(" 1 2 4294901811", " 1 2 26316", " 1 2 10092288"),
     true},
    {"a.pcd",
     PCD "FIELDS x y z rgb\nPOINTS 3\nDATA ascii\n" ROWS_WITH(" 2.34181229e-38", " 3.68766e-41",
                                                              " 1.41423077e-38"),
     true},
    {"a.xyz", ROWS, false},
    {"a.XYZ", "\xEF\xBB\xBF  1.5\t\t-2 3 \r\n\r\n# a note\r4  5.25\t6 # too\n7 8 -9\x1A", false},
    {"a.txt", "Plywood sheet number 5\nx y z in metres\n\n" ROWS, false},
    {"a.csv", "Site 7,,\n1.5, -2, 3,\n,,,\n4, 5.25, 6,\n7, 8, -9,\n", false},
    {"a.csv", "sep=;\nX (m);Y (m);Z [m]\n1,5;-2;3\n4;5,25;6\n7;8;-9\n", false},
    {"a.csv", "\"x\",\"y\",\"z\"\nm,m,m\n\"1,5\",-2,3\n4,\"5,25\",6\n7,8,-9\n", false},
    {"a.csv", ",note,Z,Y,X\n0,\"a, b\",3,-2,1.5\n1,,6,5.25,4\n2,c d,-9,8,7\n", false},
    {"a.tsv",
     "Point name\tEasting\tNorthing\tElevation\nA 1\t1,5\t-2\t3\n\t4\t5,25\t6\nC\t7\t8\t-9", false},
    {"a.txt", "# y x z\n-2,1.5,3\n5.25,4,6\n8,7,-9\n", false},
    {"a.txt", "# Columns: x y z r g b\n" BYTES, true},
    {"a.txt", "# x y z, and then the colour\n# x y z\n" BYTES, true},
    {"a.txt", "2024-01-05 12:30\n" ROWS, false},
    {"a.tsv", "1,5\t-2\t3\told oak\n4\t5,25\t6\tpost\n7\t\t8\t-9\ta b c\n", false},
    {"a.csv", "id,x,y,z\n#N/A,1.5,-2,3\n104,4,5.25,6\n#9,9,9,9\n107,7,8,-9\n", false},
    {"a.asc", "//X Y Z R G B\n3\n" BYTES, true},
    {"a.xyz", BYTES, true},
    {"a.xyz", SHORTS, true},
    {"a.xyzrgb", SHARES, true},
    {"a.xyz", ROWS_WITH(" 0.5", " 7", " 1"), false},
    {"a.xyz", ROWS_WITH(" 0 0 1", " 0.6 0.8 0", " 1 0 0"), false},
    {"a.xyz", ROWS_WITH(" 0 0 1 255 0 51", " 0 1 0 0 102 204", " 1 0 0 153 255 0"), true},
    {"a.xyz", ROWS_WITH(" 255 0 51 0 0 1", " 0 102 204 0 1 0", " 153 255 0 1 0 0"), true},
    {"a.xyz", ROWS_WITH(" 255 0 51 255", " 0 102 204 255", " 153 255 0 255"), true},
    {"a.xyz", ROWS_WITH(" -9 255 0 51", " 80 0 102 204", " 7 153 255 0"), true},
    {"a.pts", "3\n" INTENSITY_BYTES, true},
    {"a.pts", "1\n1.5 -2 3\n2\n4 5.25 6\n7 8 -9\n", false},
};

static const struct {
    const char *name, *text, *cause;
} refused[] = {
    {"a.ply", "\xEF\xBB\xBF \n", "it is empty"},
    {"a.ply", "Dear reader,", "does not start with the header of a .ply file"},
    {"a.ply", "ply\nformat text 1.0\n", "line 2 is not one of PLY's three formats"},
    {"a.ply", PLY XYZ, "middle of its header"},
    {"a.ply", PLY "property float x\n" END, "line 3 does not belong"},
    {"a.ply", PLY XYZ "property half w\n" END, "line 7 names the type \"half\""},
    {"a.ply", PLY "element vertex -1\n" END, "line 3 has \"-1\" where a count"},
    {"a.ply", PLY "element vertex 9000000000\n" END, "where a count of up to 32 bits"},
    {"a.ply", PLY "element a 4000000000\n" XYZ END ROWS, "4000000000 a rows that have no prop"},
    {"a.ply",
     PLY "element vertex 4000000000\nproperty int x\nproperty int y\n" END "1 2\n3 4\n5 6\n",
     "ends after 3 of its 4000000000 vertex rows"},
    {"a.ply", PLY FACE END "3 0 1 2\n", "no vertex element"},
    {"a.ply", PLY XYZ XYZ END ROWS ROWS, "two vertex elements"},
    {"a.ply", PLY "element vertex 1\nproperty uint packed_position\n" END "7\n", "compressed"},
    {"a.ply", PLY XYZ END "1 2 3\n4 5\n7 8 9\n", "line 9 has fewer numbers"},
    {"a.ply", PLY XYZ END "1 2 3\n4 5", "ends after 1 of its 3 vertex rows"},
    {"a.ply", PLY XYZ END "1 2 3m\n", "line 8 has \"3m\" where a number belongs"},
    {"a.ply", PLY XYZ FACE END ROWS "3 0 1 3\n", "names vertex 3, and there are 3"},
    {"a.ply", PLY XYZ FACE END ROWS "3 0 1 -1\n", "names vertex -1"},
    {"a.ply", PLY XYZ FACE END ROWS "-3 0 1 2\n", "face row 1 has a list of -3"},
    {"a.ply",
     "ply\r\nformat binary_big_endian 1.0\r\nelement vertex 2\r\nproperty char x\r\n"
     "property char y\r\nend_header\r\na\r\ncd",
     "saved as text"},
    {"a.ply", PLY XYZ END ROWS "1 1 1\n", "goes on after the rows that its header counts"},
    {"a.ply", PLY XYZ END "1 234.5 2 3\n4 5 6\n7 8 9\n", "line 8 has more numbers"},
    {"a.pcd", PCD "FIELDS x y z\nPOINTS 3\nDATA zipped\n", "\"zipped\", not ascii"},
    {"a.pcd", PCD "FIELDS x y z\nSIZE 4 4\nDATA ascii\n", "line 4 has \"\" where a count"},
    {"a.pcd", PCD "FIELDS x y z\nSIZE 4 4 3\nDATA ascii\n", "field \"z\" has a size"},
    {"a.pcd", PCD "FIELDS x y z\nPOINTS 4\nDATA ascii\n" ROWS, "ends after 3 of its 4 point rows"},
    {"a.pcd", PCD "FIELDS x y z\nPOINTS 2\nDATA ascii\n" ROWS, "more than the 2 rows"},
    {"a.xyz", ROWS "1 2", "line 4 has 2 columns, and the first row has 3"},
    {"a.xyz", "1 2\n" ROWS, "line 1 has 2 columns"},
    {"a.xyz", "1 ? 3\n" ROWS, "line 1 has \"?\" where a number belongs"},
    {"a.xyz",
     "\xFF\xFE"
     "1",
     "UTF-16"},
    {"a.csv", "x,y,z\n1,5,2,5,3,5\n", "line 2 has 6 columns, and the header has 3"},
    {"a.csv", "x,y,z\n?,2,3\n4,5,6\n", "line 2 has \"?\""},
    {"a.csv", "1.5;2;3\n1,234;5;6\n", "line 2 has \"1,234\" after numbers with '.'"},
    {"a.csv", "1.200,5;1.300,5;3\n4;5;6\n", "line 1 has \"1.200,5\""},
    {"a.csv", "t,a,b,c\n5,1,2,3\n", "line 1 names 4 columns, but not x, y and z"},
    {"a.csv", "lat,lon,alt\n48.1,11.5,520\n", "line 1 names 3 columns, but not x, y and z"},
    {"a.txt", "# id x y z\n0.5 1 2 3 4\n", "line 1 must name each column"},
    {"a.txt", "# Columns: y x z\n0.5 1 2 3\n", "line 1 must name each column"},
    {"a.xyz", INTENSITY_BYTES, "could start in column 4 or 5"},
    {"a.csv", "0,1,2\n1.5,-2,3\n", "may number the columns"},

    /* Columns that label the rows. */
    {"a.csv", "1,5,5,5\n2,6,6,6\n3,7,7,7\n", "may label the rows"},
    {"a.csv", "101,1250.125,-20.5,3.75,TREE\n104,1251.5,21.25,4.125,TREE\n", "may label the rows"},
    {"a.csv", ",0,1,2\n0,1250.125,-20.5,3.75\n1,1251.5,21.25,4.125\n", "may label the rows"},
    {"a.txt", "9.0e+00 1.5 2 3\n7.0e+00 4 5 6\n", "may label the rows"},

    /* Malformed first rows, which must not be skipped as titles. */
    {"a.csv", "x,y,z\n" MINUS "1.5," MINUS "2.5," MINUS "1.5\n1.5,2.5,3.5\n",
     "line 2 has \"" MINUS "1.5\" where a number belongs: its minus is a typographic one"},
    {"a.csv", "x,y,z\n" MINUS "1.5," MINUS "2.5," MINUS "1.5\n", "typographic"},
    {"a.csv", "x,y,z\nm,m,m\n(1.5),(2.5),3\n1.5,2.5,3.5\n", "line 3 has \"(1.5)\""},
    {"a.csv", "name,x,y,z\nA,ca. 1,ca. 2,ca. 3\nB,1,2,3\n", "line 2 has \"ca. 1\""},
    {"a.xyz", MINUS "1 " MINUS "2 " MINUS "3\n" ROWS, "typographic"},

    /* Digits in groups. */
    {"a.tsv", "1 234,5\t2 345,25\t10,5\n1 534,5\t2 145,25\t310,5\n",
     "\"1 234,5\" where a number belongs: its digits are in groups"},
    {"a.tsv", "10,5\t2 345,25\t10,5\n1,5\t2\t3\n", "its digits are in groups"},
    {"a.csv",
     "x;y;z\n1"
     "\xC2\xA0"
     "234,5;2;3\n",
     "its digits are in groups"},
    {"a.csv",
     "x;y;z\n1"
     "\xE2\x80\xAF"
     "234;2;3\n",
     "its digits are in groups"},
    {"a.csv", "1'234.5;2;3\n", "its digits are in groups"},
    {"a.csv", "x,y,z\n\"1,234,567\",2,3\n", "its digits are in groups"},
    {"a.xyz", "9.5 2 345.25 10.5\n8.5 2 145.25 310.5\n", "may also group digits"},
    {"a.csv", "9.5,2,345.25,10.5\n8.5,2.5,1,310.5\n", "may also group digits"},
    {"a.csv", "x,y,z\n\"1,200\",\"3,400\",700\n", "whether ',' marks decimals or groups"},
    {"a.csv", "x;y;z\n1.200;3.400;5.600\n", "whether '.' marks decimals or groups"},
    {"a.tsv", "1.200\t3.400\t700\n", "whether '.' marks decimals or groups"},

    {"a.pts", "4\n" ROWS, "ends after 3 of its 4 rows"},
    {"a.pts", "2\n" ROWS, "line 4 is past the 2 rows"},
    {"a.laz", "LASF", "LAS or LAZ"},
};

/* Parses a copy of exactly this size, so that a sanitizer sees any read past it. */
static point_file_status parse(const char *name, const void *bytes, size_t size, point_file *out) {
    void *copy = malloc(size ? size : 1);
    assert_non_null(copy);
    memcpy(copy, bytes, size);
    const point_file_status status = point_file_parse(name, copy, size, out);
    free(copy);
    return status;
}

static point_file read_text(const char *name, const char *text) {
    point_file file;
    if (parse(name, text, strlen(text), &file) != POINT_FILE_READ) {
        fail_msg("%s:\n%s", file.message, text);
    }
    return file;
}

static bool has_the_points(const point_file *file, bool has_colours) {
    bool same = file->count == 3 && (file->colours != NULL) == has_colours;
    for (size_t i = 0; same && i < 9; i++) {
        same = file->positions[i / 3][i % 3] == positions[i / 3][i % 3];
    }
    return same && (!file->colours || memcmp(file->colours, colours, sizeof colours) == 0);
}

static void reads_each_form(void **state) {
    (void)state;
    for (const sample *s = readable; s < readable + COUNT_OF(readable); s++) {
        point_file file = read_text(s->name, s->text);
        if (!has_the_points(&file, s->has_colours) || file.message[0] != '\0') {
            fail_msg("misread, with the message \"%s\":\n%s", file.message, s->text);
        }
        point_file_free(&file);
    }
}

static void names_the_cause(void **state) {
    (void)state;
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        point_file file;
        if (parse(refused[i].name, refused[i].text, strlen(refused[i].text), &file) !=
                POINT_FILE_BROKEN ||
            !strstr(file.message, refused[i].cause)) {
            print_error("\"%s\" should have \"%s\"\n", file.message, refused[i].cause);
            wrong++;
        }
        point_file_free(&file);
    }
    assert_int_equal(wrong, 0);
}

static void leaves_meshes_alone(void **state) {
    (void)state;
    const char obj[] = "v 1 2 3\nf 1 1 1\n";
    const char off[] = "OFF\n3 0 0\n" ROWS;
    point_file file;
    assert_int_equal(parse("a.obj", obj, strlen(obj), &file), POINT_FILE_FOREIGN);
    assert_int_equal(parse("a.txt", obj, strlen(obj), &file), POINT_FILE_FOREIGN);
    assert_int_equal(parse("a.off", off, strlen(off), &file), POINT_FILE_FOREIGN);
}

static void takes_missing_numbers_for_nan(void **state) {
    (void)state;
    point_file file = read_text("a.csv", "x,y,z\n,2,3\n1,nan,3\n1,2,-1.#IND00\n");
    assert_int_equal(file.count, 3);
    for (size_t i = 0; i < 9; i++) {
        assert_int_equal(isnan(file.positions[i / 3][i % 3]) != 0, i / 3 == i % 3);
    }
    point_file_free(&file);
}

static void reads_three_decimals(void **state) {
    (void)state;
    const char *const texts[] = {"1.250 3.400 5.600\n", "1.250,3.400,700\n", "1,250;0,400;5,600\n",
                                 "1,250;3400,500;5,600\n", "1.250;3.4;5.600\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        point_file file = read_text("a.txt", texts[i]);
        assert_true(file.count == 1 && file.positions[0][0] == 1.25);
        point_file_free(&file);
    }
}

static void reads_faces_and_strips(void **state) {
    (void)state;
    point_file file = read_text(
        "a.ply", PLY
        "element face 2\nproperty list uchar float texcoord\n"
        "property list uchar uint vertex_index\n"
        "element tristrips 1\nproperty list int int vertex_indices\n"
        "element material 1\n" RGB(
            "uchar", "diffuse_red", "diffuse_green",
            "diffuse_blue") "element vertex 4\nproperty int x\nproperty int y\n" RGB("float", "nx",
                                                                                     "ny", "nz") END
        "2 0.5 0.5 4 3 2 1 0\n0 2 0 1\n8 0 1 2 3 -1 3 1 0\n255 0 51\n"
        "0 0 0 0 1\n1 0 0 0 1\n0 1 0 0 1\n1 1 0 1 0\n");
    const uint32_t corners[] = {3, 2, 1, 0, 0, 1, 2, 2, 1, 3, 3, 1, 0};
    const uint32_t ends[] = {4, 7, 10, 13};
    assert_int_equal(file.face_count, COUNT_OF(ends));
    assert_memory_equal(file.face_ends, ends, sizeof ends);
    assert_memory_equal(file.corners, corners, sizeof corners);
    assert_memory_equal(file.face_colour, ((float[]){1, 0, 0.2f}), sizeof file.face_colour);
    assert_memory_equal(file.positions[3], ((double[]){1, 1, 0}), sizeof *file.positions);
    assert_memory_equal(file.normals[3], ((float[]){0, 1, 0}), sizeof *file.normals);
    point_file_free(&file);
}

/* ---- Binary files ---- */

typedef struct bytes {
    char at[2048];
    size_t size;
} bytes;

static void put(bytes *b, double value, char kind, size_t size, bool is_big_endian) {
    uint64_t bits = (uint64_t)(int64_t)value;
    if (kind == 'f' && size == sizeof(float)) {
        uint32_t word = 0;
        memcpy(&word, &(float){(float)value}, sizeof word);
        bits = word;
    } else if (kind == 'f') {
        memcpy(&bits, &value, sizeof bits);
    }
    for (size_t i = 0; i < size; i++) {
        b->at[b->size++] = (char)(bits >> 8 * (is_big_endian ? size - 1 - i : i));
    }
}

static const struct {
    const char *name;
    char kind;
    size_t size;
    double extreme;
} types[] = {
    {"char", 'i', 1, -128},        {"int8", 'i', 1, -1},           {"uchar", 'u', 1, 255},
    {"uint8", 'u', 1, 128},        {"short", 'i', 2, -32768},      {"int16", 'i', 2, -2},
    {"ushort", 'u', 2, 65535},     {"uint16", 'u', 2, 32768},      {"int", 'i', 4, -0x1p31},
    {"int32", 'i', 4, -3},         {"uint", 'u', 4, 0x1p32 - 1},   {"uint32", 'u', 4, 0x1p31},
    {"int64", 'i', 8, -0x1p40},    {"uint64", 'u', 8, 0x1p62},     {"float", 'f', 4, -0.375},
    {"float32", 'f', 4, 0x1p-140}, {"double", 'f', 8, 5049158.31}, {"float64", 'f', 8, -0.1}};

/* A face of 10 corners, so that the body starts with a line feed; then two points. */
static bytes binary_ply(size_t type, bool is_big_endian) {
    const char *name = types[type].name;
    bytes b;
    b.size = (size_t)snprintf(b.at, sizeof b.at,
                              "ply\nformat binary_%s_endian 1.0\nelement face 1\n"
                              "property list %s %s vertex_indices\nelement vertex 2\n"
                              "property %s x\nproperty %s y\nproperty %s z\n" END,
                              is_big_endian ? "big" : "little", name, name, name, name, name);
    const double values[] = {10, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 2, 3, types[type].extreme, 5, 6};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        put(&b, values[i], types[type].kind, types[type].size, is_big_endian);
    }
    return b;
}

/* With its alpha, the last colour is a signalling NaN. */
static bytes binary_pcd(void) {
    bytes b = {PCD "FIELDS x _ y z rgb\nSIZE 4 1 8 2 4\nTYPE F U F I F\nCOUNT 1 3 1 1 1\n"
                   "POINTS 3\nDATA binary\n",
               0};
    b.size = strlen(b.at);
    for (size_t i = 0; i < 3; i++) {
        put(&b, positions[i][0], 'f', 4, false);
        put(&b, 0, 'u', 3, false);
        put(&b, positions[i][1], 'f', 8, false);
        put(&b, positions[i][2], 'i', 2, false);
        for (size_t channel = 0; channel < 4; channel++) {
            put(&b, colours[i][channel < 3 ? 2 - channel : 3], 'u', 1, false);
        }
    }
    return b;
}

/* The same fields, each for all points before the next. PCL stores no padding here. */
static bytes compressed_pcd(void) {
    const bytes rows = binary_pcd();
    const size_t row_size = 21;
    const size_t fields[][2] = {{0, 4}, {7, 8}, {15, 2}, {17, 4}}; /* offset and size */
    const char *body = rows.at + rows.size - 3 * row_size;
    bytes plain = {0};
    for (size_t i = 0; i < 3 * COUNT_OF(fields); i++) {
        memcpy(plain.at + plain.size, body + i % 3 * row_size + fields[i / 3][0], fields[i / 3][1]);
        plain.size += fields[i / 3][1];
    }
    bytes b = rows;
    b.size = (size_t)(body - rows.at) - 1;
    b.size += (size_t)snprintf(b.at + b.size, sizeof b.at - b.size, "_compressed\n");
    const unsigned packed_size =
        lzf_compress(plain.at, (unsigned)plain.size, b.at + b.size + 8, 200);
    assert_in_range(packed_size, 1, plain.size - 1);
    put(&b, packed_size, 'u', 4, false);
    put(&b, (double)plain.size, 'u', 4, false);
    b.size += packed_size;
    return b;
}

static void assert_refused_if_cut(const char *name, const bytes *b) {
    for (size_t size = 0; size < b->size; size++) {
        point_file file;
        assert_int_equal(parse(name, b->at, size, &file), POINT_FILE_BROKEN);
    }
}

static void reads_each_binary_type(void **state) {
    (void)state;
    point_file file;
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        const bytes b = binary_ply(i / 2, i % 2);
        assert_int_equal(parse("a.ply", b.at, b.size, &file), POINT_FILE_READ);
        const double expected[] = {1, 2, 3, types[i / 2].extreme, 5, 6};
        assert_int_equal(file.count, 2);
        assert_memory_equal(file.positions, expected, sizeof expected);
        assert_int_equal(file.face_ends[0], 10);
        assert_int_equal(file.corners[9], 1);
        point_file_free(&file);
        assert_refused_if_cut("a.ply", &b);
    }
    const bytes b = binary_pcd();
    assert_int_equal(parse("a.pcd", b.at, b.size, &file), POINT_FILE_READ);
    assert_true(has_the_points(&file, true));
    point_file_free(&file);
    assert_refused_if_cut("a.pcd", &b);
}

static void reads_compressed_pcd(void **state) {
    (void)state;
    bytes b = compressed_pcd();
    point_file file;
    assert_int_equal(parse("a.pcd", b.at, b.size, &file), POINT_FILE_READ);
    assert_true(has_the_points(&file, true));
    point_file_free(&file);
    assert_refused_if_cut("a.pcd", &b);

    strstr(b.at, "POINTS 3")[7] = '2';
    assert_int_equal(parse("a.pcd", b.at, b.size, &file), POINT_FILE_BROKEN);
    assert_non_null(strstr(file.message, "54 bytes of data are not the 2 points"));

    b = compressed_pcd();
    strstr(b.at, "_compressed\n")[12 + 8] = '\x40'; /* a reference to before the start */
    assert_int_equal(parse("a.pcd", b.at, b.size, &file), POINT_FILE_BROKEN);
    assert_non_null(strstr(file.message, "damaged"));
}

/* ---- Random damage ---- */

/* Replaces a few bytes with nothing, a random byte, a telling word, or another part of the file. */
static void damage(bytes *b, rng *random) {
    static const char *const words[] = {"\n", "\r", " ",   ",",     ";",     "\"",         "#",
                                        "-",  "0",  "nan", "1e999", "list ", "4294967295", END};
    const bytes before = *b;
    const size_t at = rng_below(random, (uint32_t)b->size + 1);
    const size_t end = at + rng_below(random, (uint32_t)(b->size - at < 8 ? b->size - at : 8) + 1);
    const char byte = (char)rng_u32(random);
    const char *piece = &byte;
    size_t size = rng_below(random, 2);
    if (rng_below(random, 3) == 0) {
        piece = words[rng_below(random, COUNT_OF(words))];
        size = strlen(piece);
    } else if (rng_below(random, 3) == 0) {
        const uint32_t from = rng_below(random, (uint32_t)b->size + 1);
        piece = before.at + from;
        size = rng_below(random, (uint32_t)b->size - from + 1);
    }
    if (b->size + size <= sizeof b->at) {
        memcpy(b->at + at, piece, size);
        memcpy(b->at + at + size, before.at + end, before.size - end);
        b->size += size - (end - at);
    }
}

static void check_promises(const point_file *file, point_file_status status, size_t size) {
    assert_null(strpbrk(file->message, "\r\n"));
    assert_true(status != POINT_FILE_BROKEN || file->message[0] != '\0');
    assert_true(status == POINT_FILE_READ || (!file->positions && !file->corners));
    assert_true(file->count <= size);
    for (uint32_t i = 0; file->colours && i < file->count; i++) {
        assert_int_equal(file->colours[i][3], 255);
    }
    for (uint32_t i = 0, first = 0; i < file->face_count; first = file->face_ends[i++]) {
        assert_true(file->face_ends[i] >= first + 3);
        for (uint32_t corner = first; corner < file->face_ends[i]; corner++) {
            assert_true(file->corners && file->corners[corner] < file->count);
        }
    }
}

static uint32_t setting(const char *variable) {
    const char *text = getenv(variable);
    return text ? (uint32_t)strtoul(text, NULL, 10) : 1;
}

static void survives_random_damage(void **state) {
    (void)state;
    rng random = {.state = setting("GPUPRIM_TEST_SEED")};
    const uint32_t rounds = 30000 * setting("GPUPRIM_TEST_EFFORT");
    uint32_t read = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        const sample *s = &readable[rng_below(&random, COUNT_OF(readable))];
        bytes b = round % 8    ? binary_ply(rng_below(&random, COUNT_OF(types)), round % 16 == 1)
                  : round % 16 ? binary_pcd()
                               : compressed_pcd();
        if (round % 8 > 2) {
            b.size = strlen(s->text);
            memcpy(b.at, s->text, b.size);
        }
        for (uint32_t i = 1 + rng_below(&random, 3); i > 0; i--) {
            damage(&b, &random);
        }
        point_file file;
        const point_file_status status = parse(s->name, b.at, b.size, &file);
        check_promises(&file, status, b.size);
        read += status == POINT_FILE_READ;
        point_file_free(&file);
    }
    /* Some damaged files must still be read, and most refused, or the damage tests little. */
    assert_in_range(read, rounds / 20, rounds / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_form),        cmocka_unit_test(names_the_cause),
        cmocka_unit_test(leaves_meshes_alone),    cmocka_unit_test(takes_missing_numbers_for_nan),
        cmocka_unit_test(reads_faces_and_strips), cmocka_unit_test(reads_each_binary_type),
        cmocka_unit_test(reads_three_decimals),   cmocka_unit_test(reads_compressed_pcd),
        cmocka_unit_test(survives_random_damage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
