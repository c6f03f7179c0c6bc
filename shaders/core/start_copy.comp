// Tags a sparse copy, if the real counts make it worth filling. A copy with no tag counts as lost.

@out out_tag
@param uint tag
@param uint latch         // gets the number of items to copy
@param float items_a_read // the most for which the copy pays
@param count items, reads

void main() {
    bool pays = float(items()) <= float(reads()) * items_a_read;
    out_tag(0u) = pays ? tag : 0u;
    gp_control[latch] = pays ? items() : 0u;
}
