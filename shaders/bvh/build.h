// What a BVH's build shares between C and GLSL.

// A work group merges a tile of clusters down to this many. The tree depends on both numbers, so
// they are the same on every GPU.
#define GP_BVH_TILE 256u
#define GP_BVH_KEPT 32u

// How many classes of waste there are: see waste.glsl.
#define GP_BVH_CLASSES 2048u

// The most cuts that keep a BVH within 128 bytes a triangle.
#define GP_BVH_MOST_CUTS(triangles) ((triangles) / 8u * 7u)
