// A stable merge sort of one key for each invocation. An invocation keeps its own key and follows only that
// key's place, so the values move once, at the end, and a word for each invocation is memory enough.

shared uint gp_sorted[THREADS];

// The key's place after its sorted run of `size` keys is merged with the other run of their pair.
uint gp_merged_place(uint key, uint place, uint size) {
    bool is_later = (place & size) != 0u;
    uint other = (place ^ size) & ~(size - 1u);
    uint end = min(other + size, THREADS);
    // Count the other run's keys that come first. Equal ones do if theirs is the earlier run.
    uint ahead = 0u;
    for (uint step = size; step > 0u; step >>= 1u) {
        uint last = other + ahead + step - 1u;
        uint found = gp_sorted[min(last, THREADS - 1u)];
        ahead += last < end && (found < key || (is_later && found == key)) ? step : 0u;
    }
    return (place & ~size) + ahead;
}

// Gives the word that another invocation sent to this one's place.
uint gp_send_to(uint place, uint word) {
    gp_sorted[place] = word;
    GP_BARRIER();
    word = gp_sorted[GP_THREAD];
    GP_BARRIER();
    return word;
}

void gp_sort(inout uint key, inout uint value) {
    uint place = GP_THREAD;
    for (uint size = 1u; size < THREADS; size *= 2u) {
        gp_sorted[place] = key;
        GP_BARRIER();
        place = gp_merged_place(key, place, size);
        GP_BARRIER();
    }
    key = gp_send_to(place, key);
    value = gp_send_to(place, value);
}
