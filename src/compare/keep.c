#include "compare/keep.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/reader.h"
#include "compare/pool.h"
#include "pprof/pprof.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static char *kept_path(const char *folder, size_t number)
{
    return format_text("%s/%zu.pprof", folder, number);
}

static bool holds_runs(const char *path)
{
    struct buf bytes = {0};
    struct opened_profile opened = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    inputs_pause(true);
    bool is_ours = fd >= 0 && read_whole(fd, LIMIT_PPROF, &bytes) == 0 &&
                   pprof_recognise(buf_span(&bytes)) &&
                   opened_profile_read(&opened, buf_span(&bytes), path) && opened.profile.run.count;
    inputs_pause(false);
    if (fd >= 0)
        close(fd);
    opened_profile_close(&opened);
    buf_free(&bytes);
    return is_ours;
}

static bool may_replace(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 || (S_ISREG(status.st_mode) && holds_runs(path)) ||
           diag_fail(path, 0, "not written by mlcompare, so it stays; give -o another folder");
}

bool keep_check(const char *folder, size_t count)
{
    char *inside = format_text("%s/.", folder);
    bool is_fine = ((mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST) &&
                    access(inside, W_OK | X_OK) == 0) ||
                   diag_fail(folder, 0, "cannot keep the runs there: %s", strerror(errno));
    free(inside);
    for (size_t number = 1; number <= count && is_fine; number++) {
        char *path = kept_path(folder, number);
        is_fine = may_replace(path);
        free(path);
    }
    return is_fine;
}

bool write_whole_file(const char *path, struct span bytes)
{
    struct writer out;
    if (!writer_open(&out, path))
        return false;
    writer_pass(&out, bytes);
    writer_close(&out);
    return true;
}

bool keep_file(const char *folder, size_t number, struct span bytes)
{
    char *path = kept_path(folder, number);
    bool done = may_replace(path) && write_whole_file(path, bytes);
    free(path);
    return done;
}
