// Only depth is written.

void main() {
#ifdef ROUND
    if (length(gl_PointCoord - 0.5) > 0.5) {
        discard;
    }
#endif
}
