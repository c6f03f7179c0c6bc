// For C and GLSL: how many values a gp_prefix of long_scan.glsl has under GP_SCAN_IN_TURN.
#define GP_PARTS_IN_TURN 4u
