/* Builds and refits of the BVHs. */
#include "bvhs.h"
#include "dropping.h"
#include "operations.h"

#include <stdlib.h>

enum {
    MOST_ITEMS = 20000,   /* the model tests them all for each query */
    MOST_WALLS = 1 << 16, /* likewise, of all instances together */
    LONGEST_LIST = 5
};

static const char *const names[] = {"first mesh", "second mesh", "instances", "boxes"};

typedef struct bvhs {
    modelled_bvh of_role[BVH_ROLES];
    const modelled_bvh *list[LONGEST_LIST]; /* of meshes, for the instances */
    uint32_t length;
} bvhs;

/* ---- Lifetime ---- */

static void forget_contents(sequence *s, bvh_contents c) {
    free_later(s, c.walls);
    free_later(s, c.boxes);
    free_later(s, c.segments.offsets);
}

static void destroy(sequence *s, modelled_bvh *b) {
    gpuprim_bvh_destroy(s->gp, b->handle);
    forget_contents(s, b->contents);
    *b = (modelled_bvh){0};
}

void bvhs_create(sequence *s) {
    s->bvhs = checked(calloc(1, sizeof *s->bvhs));
}

void bvhs_destroy(sequence *s) {
    for (bvh_role role = FIRST_MESH; role < BVH_ROLES; role++) {
        destroy(s, &s->bvhs->of_role[role]);
    }
    free(s->bvhs);
}

static modelled_bvh *created_bvh(sequence *s, bvh_role role) {
    modelled_bvh *b = &s->bvhs->of_role[role];
    if (!b->handle) {
        b->role = role;
        called(s, gpuprim_bvh_create(s->gp, &(gpuprim_bvh_desc){names[role]}, &b->handle),
               "gpuprim_bvh_create %s", names[role]);
    }
    return b;
}

void run_bvh_destroy(sequence *s) {
    const bvh_role role = (bvh_role)below(s, BVH_ROLES);
    destroy(s, created_bvh(s, role));
    called(s, GPUPRIM_OK, "gpuprim_bvh_destroy %s", names[role]);
}

/* ---- Builds and refits ---- */

static modelled_bvh *built_bvh(sequence *s, bvh_role role);

static uint32_t most_items_of(const sequence *s, bvh_role role) {
    const uint32_t most = least(s->options.max_items / 4, MOST_ITEMS);
    const uint32_t largest_mesh = greatest(s->bvhs->of_role[FIRST_MESH].contents.wall_count,
                                           s->bvhs->of_role[SECOND_MESH].contents.wall_count);
    return role == INSTANCES ? least(most, MOST_WALLS / (largest_mesh + 1)) : most;
}

/* Most of the list stays as it was, so that the library keeps copies of its meshes. */
static void change_list(sequence *s) {
    bvhs *all = s->bvhs;
    const modelled_bvh *first = built_bvh(s, FIRST_MESH), *second = built_bvh(s, SECOND_MESH);
    const uint32_t kept = all->length;
    all->length = kept == 0 || one_in(s, 4) ? 1 + below(s, LONGEST_LIST) : kept;
    for (uint32_t i = 0; i < all->length; i++) {
        if (i >= kept || one_in(s, 6)) {
            all->list[i] = one_in(s, 5) ? NULL : one_in(s, 2) ? first : second;
        }
        note(s, "meshes[%u]=%s", i, all->list[i] ? names[all->list[i]->role] : "null");
    }
}

/* Returns whether the call was made, and not only prepared. */
static bool run_draft(sequence *s, const draft *d, bool dropped) {
    if (dropped) {
        note(s, "dropped");
        s->call_faults = 0;
    }
    drop_dispatches(dropped);
    const bool made = RUN(s, gpuprim_bvh_build, &d->desc);
    drop_dispatches(false);
    return made;
}

/* A build that is only prepared, or that the GPU drops or refuses, must leave the old contents,
 * even if it takes more room. */
static void build(sequence *s, modelled_bvh *b, bool refit) {
    if (b->role == INSTANCES) {
        change_list(s);
    }
    note(s, "%s", names[b->role]);
    refit &= b->max <= most_items_of(s, b->role); /* meshes may have grown */
    const uint32_t max = refit ? b->max : some_size(s, most_items_of(s, b->role));
    const draft d = make_draft(s, b, refit, max, s->bvhs->list, s->bvhs->length);
    const bool dropped = one_in(s, 8), made = run_draft(s, &d, dropped);
    const bool replaced = made && !dropped && !d.refused;
    forget_contents(s, replaced ? b->contents : d.contents);
    b->contents = replaced ? d.contents : b->contents;
    if (!refit) {
        b->only_prepared = !made;
    }
    if (!refit && made) {
        b->built = true;
        b->outdated = !replaced;
        b->max = max;
        b->meshes = d.desc.segments.offsets.buffer ? d.desc.segments.count.max : 1;
    }
    release_claims(s);
    forget_notes(s);
    /* What this refit gives depends on where the two builds lie. The next build must make it good.
     */
    if (refit && replaced && b->outdated) {
        called(s, gpuprim_faults_clear(s->gp), "gpuprim_faults_clear");
        s->faults = 0;
        do {
            build(s, b, false);
        } while (b->outdated);
    }
}

/* In prepare mode, a BVH has the sizes of its last prepared build. A call that suits the last real
 * build may not suit those sizes, so it must not be prepared. */
static modelled_bvh *built_bvh(sequence *s, bvh_role role) {
    modelled_bvh *b = created_bvh(s, role);
    while (!b->built) {
        build(s, b, false);
    }
    s->must_not_prepare |= b->only_prepared;
    return b;
}

const modelled_bvh *bvh_to_query(sequence *s, bvh_role role) {
    const modelled_bvh *b = built_bvh(s, role);
    note(s, "%s", names[role]);
    return b;
}

void run_bvh_build(sequence *s) {
    build(s, created_bvh(s, (bvh_role)below(s, BVH_ROLES)), false);
}

void run_bvh_refit(sequence *s) {
    build(s, built_bvh(s, (bvh_role)below(s, BVH_ROLES)), true);
}
