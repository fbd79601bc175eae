#include "copy/named_copy.h"

#include "base/diag.h"
#include "base/gzip.h"
#include "base/writer.h"
#include "copy/plan.h"
#include "elf/symbols.h"
#include "languages/language.h"
#include "languages/mlton/labels.h"

#include <errno.h>
#include <sys/stat.h>

static bool describe_code(struct copy_plan *plan, struct copy_file *file,
                          const struct copy_request *request)
{
    struct binary *binary = request->binary;
    struct map_entry gate;
    /* MLton's C back end has no such symbol, and keeps its stack in another way.  */
    bool has_labels = binary->machine == EM_X86_64 && map_find(plan->map, SPAN(MLTON_GATE), &gate);
    /* The symbols were not read if the program carries its map.  */
    if (has_labels && !binary->symbols.count && copy_file_find(file, ".symtab") &&
        !binary_read_symbols(binary))
        return false;
    if (has_labels)
        plan_read_mlton(plan, binary);
    if (!retire_old_units(plan, file))
        return false;
    plan_make_tree(plan);
    write_debug_info(plan, file);
    if (has_labels)
        write_mlton_frames(plan, binary, file);
    return true;
}

/* The copy's own symbols could not give the map again.  To compress it would take longer than all
   the rest, so the one that the program carries stays as it is.  */
static void embed_map(struct copy_file *file, const struct copy_request *request)
{
    if (!request->has_new_map && copy_file_find(file, EMBEDDED_MAP_SECTION))
        return;
    struct copy_section *section = copy_file_section(file, EMBEDDED_MAP_SECTION);
    section->kept = NO_TEXT;
    gzip_wrap(buf_span(&request->map->text), &section->added);
}

static bool give_names(struct copy_file *file, const struct copy_request *request)
{
    struct copy_plan plan;
    plan_begin(&plan, request->map);
    bool named = plan.copy.symbols.count
                     ? describe_code(&plan, file, request)
                     : diag_fail(file->path, 0, "no code from " ML_COMPILERS " to give names to");
    if (named) {
        replace_symbols(&plan, file);
        embed_map(file, request);
    }
    plan_free(&plan);
    return named;
}

/* The copy may be run by those who may run the original.  */
static bool open_output(struct writer *out, const char *path, const struct copy_file *file)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return diag_fail(path, 0, "a named copy must be a regular file");
    if (!writer_open(out, path))
        return false;
    if (!out->target)
        return diag_fail(path, 0, "a named copy must be a regular file");
    mode_t mask = umask(0);
    umask(mask);
    return (stat(file->path, &status) == 0 &&
            fchmod(out->fd, (status.st_mode | S_IWUSR) & ACCESSPERMS & ~mask) == 0) ||
           diag_fail(path, 0, "%s", strerror(errno));
}

bool named_copy_write(const struct copy_request *request, const char *path)
{
    /* After a failure it stays open, so that the old file is kept.  */
    static struct writer out;
    struct copy_file file;
    bool done = copy_file_open(&file, request->binary->path) && open_output(&out, path, &file);
    if (done && copy_file_find(&file, ORIGINAL_SYMBOLS_SECTION)) {
        struct span bytes;
        bytes.ptr = elf_rawfile(file.original, &bytes.len);
        writer_pass(&out, bytes);
    } else if (done) {
        done = give_names(&file, request) && copy_file_write(&file, out.fd, path);
    }
    if (done)
        writer_close(&out);
    copy_file_close(&file);
    return done;
}
