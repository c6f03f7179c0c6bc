#include "pose.h"

#include "strict.h"

#include <glad/gl.h>

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define STRICT(type, name) ((type)strict_get_proc_address(name))

static pose current;

static const GLubyte *GLAD_API_PTR posed_string(GLenum name) {
    const char *text = name == GL_VERSION                         ? current.version
                       : name == GL_RENDERER && current.renderer  ? current.renderer
                       : name == GL_RENDERER || name == GL_VENDOR ? current.vendor
                                                                  : NULL;
    return text ? (const GLubyte *)text : glGetString(name);
}

static const GLubyte *GLAD_API_PTR posed_extension(GLenum name, GLuint index) {
    const GLuint gains = COUNT_OF(current.gains);
    const char *text =
        index < gains ? current.gains[index] : (const char *)glGetStringi(name, index - gains);
    bool shown = text && !(current.lacks && strstr(text, current.lacks));
    return (const GLubyte *)(shown ? text : "GL_EXT_nothing");
}

static const int32_t *posed_value(GLenum name) {
    for (size_t i = 0; i < COUNT_OF(current.integers); i++) {
        if (current.integers[i].name == name) {
            return &current.integers[i].value;
        }
    }
    return NULL;
}

static void GLAD_API_PTR posed_integer(GLenum name, GLint *value) {
    if (posed_value(name)) {
        *value = *posed_value(name);
    } else if (name == GL_SUBGROUP_SUPPORTED_STAGES_KHR ||
               name == GL_SUBGROUP_SUPPORTED_FEATURES_KHR) {
        *value = 0xFF;
    } else {
        glGetIntegerv(name, value);
        *value += name == GL_NUM_EXTENSIONS ? (GLint)COUNT_OF(current.gains) : 0;
    }
}

static void GLAD_API_PTR posed_indexed_integer(GLenum name, GLuint index, GLint *value) {
    glGetIntegeri_v(name, index, value);
    *value = posed_value(name) ? *posed_value(name) : *value;
}

/* Fakes the subgroup probe's answer, which is the first buffer that a new context maps. */
static void *GLAD_API_PTR posed_map(GLenum target, GLintptr offset, GLsizeiptr size,
                                    GLbitfield access) {
    static uint32_t answer;
    void *data = STRICT(PFNGLMAPBUFFERRANGEPROC, "glMapBufferRange")(target, offset, size, access);
    answer = current.lanes;
    current.lanes = 0;
    return answer != 0 ? &answer : data;
}

static void GLAD_API_PTR save_and_compile_another(GLuint shader) {
    strict_check_group(shader);
    strict_save_source(shader);
    const char *empty[] = {host_gl_version_line(),
                           "layout(local_size_x = 1) in;\nvoid main() {}\n"};
    glShaderSource(shader, 2, empty, NULL);
    glCompileShader(shader);
}

static void GLAD_API_PTR skip_uniform(GLint location, GLsizei count, const GLuint *values) {
    (void)location, (void)count, (void)values;
}

static gpuprim_proc posed_table(const char *name) {
    const struct {
        const char *name;
        gpuprim_proc proc;
        bool applies;
    } hooks[] = {{"glGetString", (gpuprim_proc)posed_string, true},
                 {"glGetStringi", (gpuprim_proc)posed_extension, true},
                 {"glGetIntegerv", (gpuprim_proc)posed_integer, true},
                 {"glGetIntegeri_v", (gpuprim_proc)posed_indexed_integer, true},
                 {"glMapBufferRange", (gpuprim_proc)posed_map, true},
                 {"glCompileShader", (gpuprim_proc)save_and_compile_another, current.compiles_none},
                 {"glUniform4uiv", (gpuprim_proc)skip_uniform, current.compiles_none}};
    for (size_t i = 0; i < COUNT_OF(hooks); i++) {
        if (hooks[i].applies && strcmp(name, hooks[i].name) == 0) {
            return hooks[i].proc;
        }
    }
    return strict_get_proc_address(name);
}

pose pose_of_card(const char *vendor) {
    return (pose){vendor, .gains = {"GL_KHR_shader_subgroup"},
                  .integers = {{GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, 49152}}, .lanes = 32,
                  .compiles_none = true};
}

gpuprim_context_desc pose_begin(const test_env *env, pose p) {
    current = p;
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = posed_table;
    return desc;
}

gpuprim_context *pose_as(test_env *env, pose p) {
    const gpuprim_context_desc desc = pose_begin(env, p);
    gpuprim_context *gp = test_context(env, &desc);
    current.lanes = 0; /* in case no probe consumed the fake answer */
    return gp;
}
