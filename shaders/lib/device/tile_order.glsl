// Assigns tiles to work groups, for kernels in which a tile waits for lower ones. Groups draw tickets as
// they start, so every lower tile is already under way. The portable path never waits, and needs none.
// gp_claim_tile takes a word from gp_zeroed. The whole group must call it together, once.

#if GP_TUNED && !GP_QUIRK_starts_groups_in_order
shared uint gp_ticket;

uint gp_claim_tile(uint counter) {
    if (GP_THREAD == 0u) {
        gp_ticket = atomicAdd(gp_zeroed(counter), 1u);
    }
    GP_BARRIER();
    return gp_ticket;
}
#else
#define gp_claim_tile(counter) gp_group()
#endif
