// Which tile a work group takes, where tiles wait for lower ones. Numbering them as the groups start
// means that every lower tile is under way. Where groups are known to start in order, TICKETS is 0.

#if TICKETS
shared uint gp_ticket;
#endif

// `counter` is a word from gp_zeroed. The whole group must call it together, once.
uint gp_claim_tile(uint counter) {
#if TICKETS
    if (GP_THREAD == 0u) {
        gp_ticket = atomicAdd(gp_zeroed(counter), 1u);
    }
    GP_BARRIER();
    return gp_ticket;
#else
    return gp_group();
#endif
}
