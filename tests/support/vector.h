/* Vectors in double precision, for the geometric references. */
#ifndef GPUPRIM_TESTS_VECTOR_H
#define GPUPRIM_TESTS_VECTOR_H

#include <math.h>

typedef struct vector {
    double x, y, z;
} vector;

static inline vector widen(const float v[3]) {
    return (vector){(double)v[0], (double)v[1], (double)v[2]};
}

static inline void narrow(vector v, float out[3]) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline vector scaled(double scale, vector v) {
    return (vector){scale * v.x, scale * v.y, scale * v.z};
}

static inline vector add_scaled(vector a, double scale, vector b) {
    return (vector){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline vector minus(vector a, vector b) {
    return add_scaled(a, -1, b);
}

static inline vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double length(vector v) {
    return sqrt(dot(v, v));
}

static inline vector unit(vector v) {
    return scaled(1 / length(v), v);
}

#endif
