// How many queries share a log of notes: see overlap.comp. It divides every size of work group.
#define GP_BVH_PARTY 32u
