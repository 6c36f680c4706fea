/* Stands for a preloaded library whose wrappers must not run in the driver's supervisor. */
#include <errno.h>

__attribute__((visibility("default"))) int posix_spawn(void), posix_spawnp(void);

int posix_spawn(void)
{
    return EPERM;
}

int posix_spawnp(void)
{
    return EPERM;
}
