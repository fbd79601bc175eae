#include "languages/bounded.h"

#include "base/limits.h"
#include "base/reader.h"

#include <demangle.h>
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each back reference at most doubles a D name.  */
enum { HARMLESS_REFERENCES = 8 };

static const struct itimerval period = {.it_interval.tv_usec = LIMIT_DEMANGLING_MS * 1000L,
                                        .it_value.tv_usec = LIMIT_DEMANGLING_MS * 1000L};

/* libiberty has no way to be stopped but a jump.  Its demanglers with callbacks allow one, since
   they keep their state on the stack.  */
static sigjmp_buf stop;
enum { IDLE, BUSY, BUSY_AT_LAST_TICK };
static volatile sig_atomic_t state;

/* The timer runs on, so that a symbol costs no system call.  */
static void tick(int signal_number)
{
    (void)signal_number;
    if (state == BUSY_AT_LAST_TICK)
        siglongjmp(stop, NATIVE_TOO_SLOW);
    if (state == BUSY)
        state = BUSY_AT_LAST_TICK;
}

static void start_timer(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    sigaction(SIGVTALRM,
              &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART | SA_NODEFER}, NULL);
    setitimer(ITIMER_VIRTUAL, &period, NULL);
}

/* Reserved beforehand, so that no jump leaves malloc.  */
struct room {
    char *ptr;
    size_t used;
};

static void add_piece(const char *text, size_t length, void *context)
{
    struct room *room = context;
    if (room->used + length > LIMIT_NAME)
        siglongjmp(stop, NATIVE_TOO_LONG);
    /* An empty Rust identifier comes as a null pointer.  */
    if (length)
        memcpy(room->ptr + room->used, text, length);
    room->used += length;
}

static bool demangle_in_style(const char *symbol, int flags, struct room *room)
{
    /* Older Rust symbols are also valid C++ ones, so Rust goes first.  */
    if ((flags & (DMGL_AUTO | DMGL_RUST)) && rust_demangle_callback(symbol, flags, add_piece, room))
        return true;
    room->used = 0;
    if (flags & (DMGL_AUTO | DMGL_GNU_V3))
        return cplus_demangle_v3_callback(symbol, flags, add_piece, room);
    return (flags & DMGL_JAVA) && java_demangle_v3_callback(symbol, add_piece, room);
}

static enum native_result demangle_by_callback(const char *symbol, int flags, struct buf *out)
{
    struct room room = {buf_reserve(out, LIMIT_NAME), 0};
    start_timer();
    switch (sigsetjmp(stop, 0)) {
    case 0:
        state = BUSY;
        break;
    case NATIVE_TOO_LONG:
        state = IDLE;
        return NATIVE_TOO_LONG;
    default:
        state = IDLE;
        return NATIVE_TOO_SLOW;
    }
    bool named = demangle_in_style(symbol, flags, &room);
    state = IDLE;
    out->len += room.used;
    return named ? NATIVE_NAMED : NATIVE_UNKNOWN;
}

static enum native_result demangle_on_heap(const char *symbol, int flags, struct buf *out)
{
    char *name = cplus_demangle(symbol, flags);
    if (!name)
        return NATIVE_UNKNOWN;
    size_t length = strlen(name);
    buf_add_bytes(out, name, length > LIMIT_NAME ? 0 : length);
    free(name);
    return length > LIMIT_NAME ? NATIVE_TOO_LONG : NATIVE_NAMED;
}

/* D's demangler allocates as it goes, so only a process can be stopped safely.  */
static enum native_result demangle_in_child(const char *symbol, int flags, struct buf *out)
{
    int ends[2];
    if (pipe(ends) != 0)
        return NATIVE_UNKNOWN;
    struct buf name = {0};
    pid_t child = fork();
    if (child == 0) {
        signal(SIGVTALRM, SIG_DFL);
        setitimer(ITIMER_VIRTUAL, &period, NULL);
        close(STDERR_FILENO);
        enum native_result result = demangle_on_heap(symbol, flags, &name);
        bool sent = write(ends[1], buf_span(&name).ptr, name.len) == (ssize_t)name.len;
        _exit(sent ? (int)result : NATIVE_UNKNOWN);
    }
    close(ends[1]);
    int error = read_whole(ends[0], LIMIT_NAME, &name), status = 0;
    close(ends[0]);
    buf_add(out, buf_span(&name));
    buf_free(&name);
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || error)
        return NATIVE_UNKNOWN;
    return WIFEXITED(status) ? (enum native_result)WEXITSTATUS(status) : NATIVE_TOO_SLOW;
}

enum native_result demangle_bounded(const char *symbol, int flags, struct buf *out)
{
    if (!(flags & (DMGL_DLANG | DMGL_GNAT)))
        return demangle_by_callback(symbol, flags, out);
    size_t references = 0;
    for (const char *at = symbol; (flags & DMGL_DLANG) && *at; at++)
        references += *at == 'Q';
    return (references > HARMLESS_REFERENCES ? demangle_in_child : demangle_on_heap)(symbol, flags,
                                                                                     out);
}
