#include "names/mapper.h"

#include "base/diag.h"
#include "base/install.h"
#include "base/limits.h"
#include "base/reader.h"

#include <errno.h>
#include <libiberty.h>
#include <stdlib.h>
#include <sys/wait.h>

/* Gives mlmap's exit status, or -1 after reporting why there is none.  */
static int run_mlmap(char **arguments, const char *program, const char *errors, struct buf *out)
{
    char *path = arguments[0] = installed_program("mlmap");
    struct pex_obj *process = pex_init(PEX_USE_PIPES, diag_program(), NULL);
    int error = 0, status = -1;
    FILE *output = NULL;
    if (!pex_run(process, 0, path, arguments, NULL, errors, &error))
        output = pex_read_output(process, 1);

    if (!output)
        diag_note_at(path, 0, "cannot run it to read %s: %s", program, strerror(error));
    else if ((error = read_whole(fileno(output), LIMIT_MAP, out)))
        diag_note_at(program, 0, "%s",
                     error == EFBIG ? "its map is larger than the map limit" : strerror(error));
    else if (pex_get_status(process, 1, &status) && WIFSIGNALED(status))
        diag_note_at(program, 0, "mlmap failed on it: %s", strsignal(WTERMSIG(status)));
    pex_free(process);
    free(path);
    return status != -1 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool mapper_make_map(const char *program, struct buf *text)
{
    char *arguments[] = {NULL, "--", (char *)program, NULL};
    return run_mlmap(arguments, program, NULL, text) == 0;
}

bool mapper_build_id(const char *program, struct buf *id)
{
    char *arguments[] = {NULL, "--build-id", "--", (char *)program, NULL};
    bool known = run_mlmap(arguments, program, "/dev/null", id) == 0;
    id->len = span_without_newline(buf_span(id)).len;
    return known;
}
