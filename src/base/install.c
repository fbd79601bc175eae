#include "base/install.h"

#include <libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The running program's folder, with a final slash.  */
static char *own_folder(void)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return xstrdup(BINDIR "/");
    strrchr(self, '/')[1] = '\0';
    return self;
}

char *installed_program(const char *name)
{
    char *folder = own_folder();
    char *path = concat(folder, name, NULL);
    free(folder);
    return path;
}

char *installed_map(const char *name)
{
    /* The build tree, then a prefix that may have been moved.  */
    static const char *const places[] = {"maps/", "../share/mlfilt/maps/"};
    char *folder = own_folder();
    char *path = NULL;
    for (size_t i = 0; i < sizeof places / sizeof *places && !path; i++) {
        path = concat(folder, places[i], name, NULL);
        if (access(path, F_OK) != 0) {
            free(path);
            path = NULL;
        }
    }
    free(folder);
    return path ? path : concat(MAPDIR "/", name, NULL);
}
