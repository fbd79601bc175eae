/* For LD_PRELOAD.  Something goes wrong at one step in the writing of files.

   MISHAP_FOLDER   only the files under this folder count
   MISHAP_PROGRAM  only this program is concerned
   MISHAP_STEP     the step, from 1
   MISHAP_SIGNAL   sent to the process group, as by a terminal; with 0 the disk fills up

   Each step is told on standard error.  */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool is_watched(int fd)
{
    const char *folder = getenv("MISHAP_FOLDER");
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && strncmp(path, folder, strlen(folder)) == 0;
}

/* Whether the call is to fail.  */
static bool step(const char *call)
{
    static int count;
    if (strcmp(program_invocation_short_name, getenv("MISHAP_PROGRAM")) != 0)
        return false;
    fprintf(stderr, "step %s\n", call);
    int chosen = atoi(getenv("MISHAP_STEP")), number = atoi(getenv("MISHAP_SIGNAL"));
    if (++count == chosen && number)
        kill(0, number);
    if (count < chosen || number)
        return false;
    errno = ENOSPC;
    return true;
}

int mkostemp(char *name, int flags)
{
    int fd = REAL(mkostemp)(name, flags);
    if (fd < 0 || !is_watched(fd) || !step("create"))
        return fd;
    unlink(name);
    close(fd);
    errno = ENOSPC;
    return -1;
}

/* Half is written before the step.  */
ssize_t write(int fd, const void *bytes, size_t count)
{
    size_t half = count / 2;
    if (!is_watched(fd) || !half)
        return REAL(write)(fd, bytes, count);
    if (REAL(write)(fd, bytes, half) < 0 || step("write") ||
        REAL(write)(fd, (const char *)bytes + half, count - half) < 0)
        return -1;
    return (ssize_t)count;
}

/* libelf writes many pieces, and the first stands for all.  */
ssize_t pwrite(int fd, const void *bytes, size_t count, off_t offset)
{
    static bool has_begun, fails;
    if (is_watched(fd) && !has_begun) {
        has_begun = true;
        fails = step("pwrite");
    }
    if (!fails)
        return REAL(pwrite)(fd, bytes, count, offset);
    errno = ENOSPC;
    return -1;
}

int rename(const char *from, const char *to)
{
    return step("rename") ? -1 : REAL(rename)(from, to);
}
