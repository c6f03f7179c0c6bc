// Reduces segments that are long on average, in one dispatch. A work group totals one *piece*. A segment's
// first piece, its *head*, reaches to the first multiple of PIECE that is at least PIECE items on, so most
// segments need no other. The rest of a longer one is cut at each multiple of PIECE, and the last of its
// groups to finish joins their totals, in an order that depends on the offsets alone.
//
// There is a group for each boundary, which checks and takes the segment that starts there. Then comes one
// for each multiple of PIECE, which searches for its segment, and often finds that it has nothing to do.
#include "array/results.glsl"
#include "array/segments/find_boundary.glsl"
#include "lib/group/scan.glsl"
#include "lib/device/last_group.glsl"

@in quads values
@in offsets
@inout received partials // for each multiple of PIECE: the head that ends there, and the piece that starts
@option PIECE
@param count segment_count, item_count
@param zeroed finished // for each multiple of PIECE, a counter for the segment whose head ends there

const uint BATCH = 4u; // quads whose reads are in flight together

uint segment;
uvec2 ends;     // its offsets
uvec2 cuts;     // in units of PIECE: where its head ends, and where its last piece does
uvec2 own;      // this group's items
uint own_place; // in `partials`

// Returns false if the segment does not exist, or if its offsets are bad.
bool take_segment(uint s) {
    uint last = segment_count();
    segment = s;
    ends = uvec2(offsets(min(s, last)), offsets(min(s + 1u, last)));
    cuts = uvec2(gp_ceil_div(ends.x, uint(PIECE)) + 1u, gp_ceil_div(ends.y, uint(PIECE)));
    bool good = ends.x <= ends.y && ends.y <= item_count();
    if (!good && GP_THREAD == 0u) {
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
    return good && s < last;
}

// Returns false if this group has no piece.
bool find_piece() {
    bool is_head = gp_group() <= segment_count_max;
    uint cut = gp_group() - segment_count_max;
    if (!take_segment(is_head ? gp_group() : max(find_boundary(cut * uint(PIECE) + 1u, 0u), 1u) - 1u)) {
        return false;
    }
    uint end_cut = is_head ? cuts.x : cut + 1u;
    own = uvec2(is_head ? ends.x : cut * uint(PIECE), end_cut < cuts.y ? end_cut * uint(PIECE) : ends.y);
    own_place = is_head ? 2u * cuts.x : 2u * cut + 1u;
    return is_head || (cuts.x <= cut && cut < cuts.y);
}

// The items outside whole quads, at most three at each end, go to the first invocations.
gp_value total_own_items() {
    uint first_quad = gp_ceil_div(own.x, 4u);
    uint end_quad = max(own.y / 4u, first_quad);
    uint loose = own.x + GP_THREAD;
    loose += loose < 4u * first_quad ? 0u : 4u * (end_quad - first_quad);
    uint loose_bits = loose < own.y ? values(loose) : 0u;
    gp_value sum = GP_IDENTITY;
    for (uint start = first_quad + GP_THREAD; start < end_quad; start += BATCH * THREADS) {
        uvec4 batch[BATCH];
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            batch[k] = values_quad(min(start + k * THREADS, end_quad - 1u));
        }
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            uint quad = start + k * THREADS;
            gp_value more = op_join(sum, op_fold(op_items(batch[k], 4u * quad, 0u)));
            sum = quad < end_quad ? more : sum;
        }
    }
    return gp_group_reduce(loose < own.y ? op_join(sum, op_item(loose_bits, loose, 0u)) : sum);
}

// Piece 0 is the head. Reads past the end are masked, so that a batch of them is in flight at once.
gp_value total_pieces(uint count) {
    gp_value sum = GP_IDENTITY;
    for (uint start = GP_THREAD; start < count; start += BATCH * THREADS) {
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            uint piece = start + k * THREADS;
            uint place = 2u * cuts.x + max(2u * (piece < count ? piece : start), 1u) - 1u;
            gp_value partial;
            GP_EACH_WORD(w) {
                gp_word(partial, w) = gp_receive(partials_word(place, w));
            }
            sum = piece < count ? op_join(sum, partial) : sum;
        }
    }
    return gp_group_reduce(sum);
}

void main() {
    if (!find_piece()) {
        return;
    }
    gp_value sum = total_own_items();
    if (cuts.x < cuts.y) {
        uint pieces = cuts.y - cuts.x + 1u;
        if (GP_THREAD == 0u) {
            GP_EACH_WORD(w) {
                gp_send(partials_word(own_place, w), gp_word(sum, w));
            }
        }
        if (!gp_finishes_last_of(pieces, finished + cuts.x)) {
            return;
        }
        sum = total_pieces(pieces);
    }
    if (GP_THREAD == 0u) {
        write_result(segment, 0u, sum);
    }
}
