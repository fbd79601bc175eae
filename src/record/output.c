#include "record/output.h"

#include "base/diag.h"

#include <errno.h>
#include <libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Gives 0 or an errno value.  */
static int try_beside(const char *path)
{
    char *target = lrealpath(path), *name = concat(target, ".XXXXXX", NULL);
    int fd = mkstemp(name), error = fd < 0 ? errno : 0;
    if (fd >= 0) {
        unlink(name);
        close(fd);
    }
    free(name);
    free(target);
    return error;
}

bool output_check(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int error = 0;
    if (exists && S_ISDIR(status.st_mode))
        error = EISDIR;
    else if (exists && access(path, W_OK) != 0)
        error = errno;
    else if (!exists || S_ISREG(status.st_mode))
        error = try_beside(path);
    return !error || diag_fail(path, 0, "cannot write the recording: %s", strerror(error));
}

/* By a link where the file system has them, so that PATH never lacks a recording.  */
static void keep_earlier(const char *path)
{
    char *old = concat(path, ".old", NULL);
    unlink(old);
    if (link(path, old) != 0 && rename(path, old) != 0)
        diag_note_at(old, 0, "cannot keep the earlier recording: %s", strerror(errno));
    free(old);
}

void output_close(struct writer *out)
{
    /* A quiet end would pass for the program's success.  */
    out->must_arrive = true;
    writer_flush(out);
    if (out->target && access(out->target, F_OK) == 0)
        keep_earlier(out->target);
    writer_close(out);
}
