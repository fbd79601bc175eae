/* perf's cache holds a hard link to the program, so only perf itself is let to change it: it
   removes its entry, and links or copies the new file.  */
#include "base/diag.h"
#include "base/limits.h"
#include "base/reader.h"
#include "base/temporary.h"
#include "copy/named_copy.h"

#include <errno.h>
#include <libiberty.h>
#include <unistd.h>

/* Add what "perf buildid-cache OPTION" prints to *OUTPUT.  */
static bool run_perf(const char *option, struct buf *output)
{
    const char *arguments[] = {"perf", "buildid-cache", option, NULL};
    struct pex_obj *perf = pex_init(PEX_USE_PIPES, "perf", NULL);
    int error = 0, status = 0;
    const char *fault =
        pex_run(perf, PEX_SEARCH, "perf", (char *const *)arguments, NULL, NULL, &error);
    FILE *printed = fault ? NULL : pex_read_output(perf, 0);
    if (printed && !(error = read_whole(fileno(printed), LIMIT_MAP, output)))
        pex_get_status(perf, 1, &status);
    pex_free(perf);
    if (fault || error || status)
        diag_note("cannot run 'perf buildid-cache': %s", error ? strerror(error) : "it failed");
    return !fault && !error && !status;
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

    setenv("DEBUGINFOD_URLS", "", 1);
    char *update = concat("--update=", copy, NULL);
    struct buf printed = {0};
    bool done =
        named_copy_write(request, copy) && run_perf(update, &printed) && is_cached(binary, copy);
    if (done)
        say_how_to_undo(binary->path);
    buf_free(&printed);
    free(update);
    return done;
}
