// Must match `sample` in voxels.c.
struct Sample {
    float position[3];
    float posed[3];
    float colour[3];
};

#define VEC3(array) vec3(array[0], array[1], array[2])
