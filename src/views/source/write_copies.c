/* Annotated copies of the sources, line for line.  */
#include "base/diag.h"
#include "views/source/wording.h"
#include "views/source/writers.h"

#include <errno.h>
#include <libiberty.h>

/* A source's path is real, so it has no ".." that could lead out of the folder.  */
static char *copy_path(const char *folder, const struct source_file *file)
{
    return concat(folder, file->source.path[0] == '/' ? "" : "/", file->source.path, NULL);
}

static bool is_gutter_byte(int c)
{
    return is_digit(c) || is_one_of(c, " .%bf[]");
}

static bool is_earlier_copy(const char *path)
{
    struct source_text copy;
    inputs_pause(true);
    int error = source_text_read(&copy, path);
    inputs_pause(false);
    if (error)
        return false;
    bool has_gutter = copy.line_count > 0;
    for (struct span rest = buf_span(&copy.bytes); rest.len && has_gutter;) {
        struct span line = span_take_line(&rest);
        has_gutter = span_take_while(&line, is_gutter_byte).len > 2 * PERCENT_WIDTH &&
                     span_starts(line, "| ");
    }
    source_text_free(&copy);
    return has_gutter;
}

static bool is_free(const char *path)
{
    if (inputs_include(file_id_of_path(path)) ||
        (lstat(path, &(struct stat){0}) == 0 && !is_earlier_copy(path)))
        return diag_fail(path, 0,
                         "not an annotated copy, so it will not be overwritten; give --tree a "
                         "folder of its own");
    return true;
}

/* The folder itself is the user's choice, but a link in it could lead anywhere.  */
static bool stays_inside(const char *folder, const char *path)
{
    char *part = xstrdup(path), *slash;
    struct stat status;
    bool is_link;
    while (!(is_link = lstat(part, &status) == 0 && S_ISLNK(status.st_mode)) &&
           (slash = strrchr(part + strlen(folder) + 1, '/')))
        *slash = '\0';
    if (is_link)
        diag_note_at(part, 0, "a link, which may lead out of %s; give --tree a folder of its own",
                     folder);
    free(part);
    return !is_link;
}

/* Those whose names stop at or before END.  */
static bool make_folders_above(char *path, size_t end)
{
    for (char *slash = strchr(path + 1, '/'); slash && slash <= path + end;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return diag_fail(path, 0, "%s", strerror(errno));
        *slash = '/';
    }
    return true;
}

static void add_line(struct buf *out, const struct figures *figures, const struct listed_line *line)
{
    const struct mark *mark = line->mark;
    size_t start = out->len;
    add_gutter(out, figures, mark ? mark->self : NULL);
    buf_printf(out, " %c ", mark_letter(mark));

    double total = 0;
    bool has_total = false;
    for (const struct listed_function *each = mark ? mark->functions : NULL; each;
         each = each->next_at_mark) {
        total += each->row->sums[SELF]->percent;
        has_total |= each->has_self;
    }
    if (has_total)
        buf_printf(out, "[%6.2f%%] ", total);
    else
        buf_fill(out, ' ', PERCENT_WIDTH + strlen("[] "));
    while ((out->len - start + strlen("| ")) % TAB_STOP)
        buf_add_char(out, ' ');
    buf_add_string(out, "| ");
    buf_add(out, line->text);
}

static bool write_copy(const struct figures *figures, const struct source_file *file,
                       const char *path)
{
    struct writer out;
    if (!writer_open(&out, path))
        return false;
    struct listing listing = listing_of(figures, file, &(struct source_view){.whole_files = true});
    ARRAY_EACH (passage, listing.passages) {
        for (struct listed_line line; passage_take_line(passage, &line); writer_drain(&out))
            add_line(&out.buf, figures, &line);
    }
    ARRAY_FREE(listing.passages);
    writer_close(&out);
    return true;
}

bool write_copies(const struct annotation *annotation, const char *folder)
{
    bool done = true;
    ARRAY_EACH (file, annotation->files) {
        char *path = copy_path(folder, *file);
        done = done && is_free(path) && stays_inside(folder, path);
        free(path);
    }
    ARRAY_EACH (file, annotation->files) {
        char *path = copy_path(folder, *file);
        /* Again, since "new/.." leads somewhere only once "new" has been made.  */
        done = done && (!(*file)->source.line_count ||
                        (make_folders_above(path, strlen(folder)) && is_free(path) &&
                         stays_inside(folder, path) && make_folders_above(path, strlen(path)) &&
                         write_copy(annotation->figures, *file, path)));
        free(path);
    }
    return done;
}
