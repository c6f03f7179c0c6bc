/* An SDL2 window with epoxy, in a compatibility context. */
#include <epoxy/gl.h>

#include <SDL.h>

#include "own_buffers.h"

/* SDL2 returns a data pointer. */
static gpuprim_proc get_proc_address(const char *name) {
    return (gpuprim_proc)SDL_GL_GetProcAddress(name);
}

int main(void) {
    SDL_Window *window = NULL;
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        window = SDL_CreateWindow("host", 0, 0, 64, 64, SDL_WINDOW_OPENGL);
    }
    if (!window || !SDL_GL_CreateContext(window)) {
        SDL_Log("%s", SDL_GetError());
        return 1;
    }
    bool ok = workload_run(get_proc_address, &own_buffers, 1);
    SDL_Quit();
    return ok ? 0 : 1;
}
