#include "builds/mapper.h"

#include "base/diag.h"
#include "base/install.h"
#include "elf/build.h"
#include "languages/language.h"

#include <stdio.h>

bool mapper_start(struct child *mlmap, const char *program, bool only_ml)
{
    char *path = installed_program("mlmap");
    const char *always[] = {path, "--", program, NULL};
    const char *if_ml[] = {path, "--if-ml", "--", program, NULL};
    int error = child_start(mlmap, only_ml ? if_ml : always, -1, CHILD_STORES);
    if (error)
        diag_note_at(path, 0, "cannot run it to read %s: %s", program, strerror(error));
    free(path);
    note_debug_files(program);
    EACH_LANGUAGE (language)
        if (language->note_dump)
            language->note_dump(program);
    return !error;
}

struct map *mapper_finish(struct child *mlmap, const char *program)
{
    struct buf text = {0}, said = {0};
    bool made = child_finish(mlmap, &text, &said) && text.len;
    for (struct span rest = buf_span(&said); rest.len;) {
        struct span line = span_take_line(&rest);
        if (span_starts(line, "mlmap: "))
            fwrite(line.ptr, 1, line.len, stderr);
        else
            diag_note_at(program, 0, "mlmap failed on it: %.*s",
                         SPAN_ARG(span_without_newline(line)));
    }
    buf_free(&said);
    if (made)
        return map_parse(program, text);
    buf_free(&text);
    return NULL;
}
