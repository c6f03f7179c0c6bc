// Opens each module, in a shader whose version is the host's choice.
#ifdef GL_ES

// GLSL ES 3.10 has `precise` and fma only in an extension. An #extension line must come before any code,
// so only a shader's first module has it.
#if __VERSION__ < 320 && !defined(GPUPRIM_HAS_MODULE)
#ifdef GL_EXT_gpu_shader5
#extension GL_EXT_gpu_shader5 : require
#else
#extension GL_OES_gpu_shader5 : require
#endif
#endif

// Fragment shaders default to 16 bits.
precision highp int;
precision highp float;
#endif

#define GPUPRIM_HAS_MODULE
