#include "sources/installed.h"

#include <dirent.h>

/* Gives whether there is such a thing.  FOLDERS may be NULL.  */
static bool add_folder(struct intern *folders, struct span prefix, const char *rest)
{
    char *path = format_text("%.*s/%s", SPAN_ARG(prefix), rest);
    char *real = prefix.len ? realpath(path, NULL) : NULL;
    bool exists = real != NULL;
    if (exists && folders)
        intern_add(folders, 0, span_of(real));
    free(real);
    free(path);
    return exists;
}

struct span environment_value(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value ? span_of(value) : NO_TEXT;
}

void find_library_folders(struct intern *folders, const struct standard_library *library)
{
    add_folder(folders, environment_value(library->variable), "");
    for (struct span path = environment_value("PATH"); path.len;) {
        struct span bin = span_take_field(&path, ':');
        for (size_t i = 0; i < COUNT_OF(library->folders) && library->folders[i]; i++)
            add_folder(folders, bin, library->folders[i]);
    }
}

static void add_roots(struct installed *installed)
{
    add_folder(&installed->folders, SPAN("_opam"), "lib");
    add_folder(&installed->folders, environment_value("OPAM_SWITCH_PREFIX"), "lib");
    for (struct span path = environment_value("PATH"); path.len;) {
        struct span bin = span_take_field(&path, ':');
        if (add_folder(NULL, bin, "../.opam-switch"))
            add_folder(&installed->folders, bin, "../lib");
    }
    /* Other languages' libraries are compiled from where they are installed.  */
    EACH_LANGUAGE (language)
        if (language->library.built_in)
            find_library_folders(&installed->folders, &language->library);
    installed->has_roots = true;
}

void installed_add_switch(struct installed *installed, struct span directory)
{
    const char *end = span_search(directory, "/.opam-switch/");
    if (end)
        add_folder(&installed->folders, span_between(directory.ptr, end), "lib");
}

bool is_packaged_source(struct span name)
{
    EACH_LANGUAGE (language)
        if (language->library.built_in && span_ends(name, language->source_suffix))
            return true;
    return false;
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
        if (is_packaged_source(name) || span_ends(name, ".a")) {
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
