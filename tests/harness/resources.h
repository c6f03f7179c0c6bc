/* What the runner needs from resources.c. */
#ifndef GPUPRIM_TESTS_RESOURCES_H
#define GPUPRIM_TESTS_RESOURCES_H

/* Describes the first guard byte that has changed in any view; null if none has. */
const char *resources_find_damage(void);

void resources_free(void);

#endif
