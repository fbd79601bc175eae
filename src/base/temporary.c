#include "base/temporary.h"

#include "base/array.h"
#include "base/span.h"

#include <fcntl.h>
#include <libiberty.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* What a user, a terminal, a pipe or a limit ends a program with.  */
static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                     SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2};

/* A folder comes before its files.  The list changes only while signals are blocked.  */
static ARRAY(char *) paths;
/* A forked child leaves them alone.  */
static pid_t owner;

static void remove_all(void)
{
    for (size_t i = paths.count; i-- > 0 && getpid() == owner;)
        if (unlink(paths.items[i]) != 0)
            rmdir(paths.items[i]);
}

static void end_by_signal(int number)
{
    remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

/* Gives the mask to go back to.  */
static sigset_t begin_change(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (owner)
        return before;
    owner = getpid();
    atexit(remove_all);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction old;
        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            signal(ending_signals[i], end_by_signal);
    }
    return before;
}

static void end_change(sigset_t before)
{
    sigprocmask(SIG_SETMASK, &before, NULL);
}

int temporary_file(const char *path, const char **name)
{
    char *own = concat(path, ".XXXXXX", NULL);
    sigset_t before = begin_change();
    int fd = mkostemp(own, O_CLOEXEC);
    if (fd < 0)
        free(own);
    else
        *name = *ARRAY_PUSH(paths) = own;
    end_change(before);
    return fd;
}

bool temporary_keep(const char *name, const char *path)
{
    sigset_t before = begin_change();
    bool kept = rename(name, path) == 0;
    for (size_t i = 0; kept && i < paths.count; i++) {
        if (paths.items[i] != name)
            continue;
        free(paths.items[i]);
        memmove(paths.items + i, paths.items + i + 1, (--paths.count - i) * sizeof(char *));
        break;
    }
    end_change(before);
    return kept;
}

const char *temporary_path(const char *start, const char *leaf)
{
    char *parent = lrealpath(choose_tmpdir()), *path = NULL;
    char *folder = reconcat(parent, parent, "/", start, "-XXXXXX", NULL);
    sigset_t before = begin_change();
    if (mkdtemp(folder)) {
        *ARRAY_PUSH(paths) = folder;
        *ARRAY_PUSH(paths) = path = concat(folder, "/", leaf, NULL);
    } else {
        free(folder);
    }
    end_change(before);
    return path;
}
