#include "sources/installed.h"

#include "languages/language.h"

#include <dirent.h>

/* For the caller to free.  NULL if there is no such thing.  */
static char *resolve(struct span prefix, const char *rest)
{
    struct buf path = {0};
    buf_printf(&path, "%.*s/%s", SPAN_ARG(prefix), rest);
    char *real = prefix.len ? realpath(buf_string(&path), NULL) : NULL;
    buf_free(&path);
    return real;
}

static void add_root(struct installed *installed, struct span prefix, const char *rest)
{
    char *root = resolve(prefix, rest);
    if (root)
        intern_add(&installed->folders, 0, span_of(root));
    free(root);
}

static struct span environment(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value ? span_of(value) : NO_TEXT;
}

static void add_roots(struct installed *installed)
{
    add_root(installed, SPAN("_opam"), "lib");
    add_root(installed, environment("OPAM_SWITCH_PREFIX"), "lib");
    EACH_LANGUAGE (language) {
        const struct standard_library *library = &language->library;
        /* MLton's libraries are compiled from where they are installed.  */
        if (!library->built_in)
            continue;
        add_root(installed, environment(library->variable), "");
        for (struct span path = environment("PATH"); path.len;) {
            struct span bin = span_take_field(&path, ':');
            char *opam = resolve(bin, "../.opam-switch");
            if (opam)
                add_root(installed, bin, "../lib");
            free(opam);
            for (size_t i = 0; i < COUNT_OF(library->folders) && library->folders[i]; i++)
                add_root(installed, bin, library->folders[i]);
        }
    }
    installed->has_roots = true;
}

void installed_add_switch(struct installed *installed, struct span directory)
{
    const char *end = span_search(directory, "/.opam-switch/");
    if (end)
        add_root(installed, span_between(directory.ptr, end), "lib");
}

static void add_file(struct installed *installed, struct span name, uint32_t folder)
{
    uint32_t nth = 0;
    while (intern_add(&installed->files, nth, name) < installed->folder_of_file.count)
        nth++;
    *ARRAY_PUSH(installed->folder_of_file) = folder;
}

/* Its folders join the queue.  Links to folders do not, so the queue ends.  */
static void list_folder(struct installed *installed, uint32_t id)
{
    struct span folder = intern_text(&installed->folders, id);
    struct buf path = {0};
    buf_add(&path, folder);
    DIR *stream = opendir(buf_string(&path));
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        struct span name = span_of(entry->d_name);
        if (span_ends(name, ".ml") || span_ends(name, ".a")) {
            add_file(installed, name, id);
        } else if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                   !span_starts(name, ".")) {
            path.len = folder.len;
            buf_printf(&path, "/%s", entry->d_name);
            intern_add(&installed->folders, 0, buf_span(&path));
        }
    }
    if (stream)
        closedir(stream);
    buf_free(&path);
}

struct span installed_folder_with(struct installed *installed, struct span name, uint32_t nth)
{
    if (!installed->has_roots)
        add_roots(installed);
    while (installed->listed < intern_count(&installed->folders))
        list_folder(installed, installed->listed++);
    uint32_t file = intern_find(&installed->files, nth, name);
    return file == NO_ID ? NO_TEXT
                         : intern_text(&installed->folders, installed->folder_of_file.items[file]);
}

void installed_free(struct installed *installed)
{
    intern_free(&installed->folders);
    intern_free(&installed->files);
    ARRAY_FREE(installed->folder_of_file);
}
