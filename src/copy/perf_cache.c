/* perf's cache holds a hard link to the program, so only perf itself is let to change it: it
   removes its entry, and links or copies the new file.  */
#include "base/child.h"
#include "base/diag.h"
#include "base/temporary.h"
#include "copy/named_copy.h"

#include <errno.h>
#include <libiberty.h>

/* Add what "perf buildid-cache OPTION" prints to *OUTPUT, which may be NULL.  */
static bool run_perf(const char *option, struct buf *output)
{
    struct child perf;
    int error = child_start(&perf, (const char *[]){"perf", "buildid-cache", option, NULL}, -1,
                            CHILD_STORES);
    struct buf said = {0};
    bool done = !error && child_finish(&perf, output, &said);
    if (!done)
        diag_note("cannot run 'perf buildid-cache': %.*s",
                  SPAN_ARG(error      ? span_of(strerror(error))
                           : said.len ? span_without_newline(buf_span(&said))
                                      : SPAN("it failed")));
    buf_free(&said);
    return done;
}

/* perf's status does not tell.  */
static bool is_cached(const struct binary *binary, const char *copy)
{
    struct buf list = {0};
    bool listed = run_perf("--list", &list), found = false;
    for (struct span rest = buf_span(&list); rest.len && !found;) {
        struct span line = span_without_newline(span_take_line(&rest));
        found = span_take_word(&line).len && span_is(span_trim(line), copy);
    }
    buf_free(&list);
    return listed && (found || diag_fail(binary->path, 0, "perf did not take the named copy"));
}

static void say_how_to_undo(const char *program)
{
    char *path = lrealpath(program);
    struct buf quoted = {0};
    for (const char *at = path; *at; at++)
        buf_add(&quoted, *at == '\'' ? SPAN("'\\''") : (struct span){at, 1});
    diag_note(
        "perf now shows source names for this build; to undo that: perf buildid-cache -u '%s'",
        buf_string(&quoted));
    buf_free(&quoted);
    free(path);
}

bool named_copy_cache(const struct copy_request *request)
{
    const struct binary *binary = request->binary;
    if (!binary->build_id.len)
        return diag_fail(binary->path, 0,
                         "no build id, by which perf would find the copy; link it with "
                         "-Wl,--build-id, or record a copy from --named-copy");
    /* perf takes a comma for the end of a path, so the program's own name will not do.  */
    const char *copy = temporary_path("mlmap", "named-copy");
    if (!copy)
        return diag_fail(choose_tmpdir(), 0, "%s", strerror(errno));

    char *update = concat("--update=", copy, NULL);
    bool done =
        named_copy_write(request, copy) && run_perf(update, NULL) && is_cached(binary, copy);
    if (done)
        say_how_to_undo(binary->path);
    free(update);
    return done;
}
