#include "sources/find_source.h"

#include "base/diag.h"
#include "base/limits.h"
#include "languages/language.h"

#include <errno.h>
#include <libiberty.h>
#include <safe-ctype.h>

/* How much a file's being there says that it is the one.  */
enum trust {
    CERTAIN,
    LIKELY,   /* but a later one is preferred if its landmarks are wrong */
    POSSIBLE, /* unless they are wrong */
    GUESS,    /* only if they are right: there is many a main.ml, and many a list.ml */
};

struct search {
    struct finder *finder;
    const struct reference *reference;
    struct source_text *found;
    bool is_settled;
    bool is_built_here; /* in the program's dune project, and so in no installed library */
    bool is_of_library; /* whether or not its source was installed with it */
    int error;
    char *unreadable, *rejected;
};

static void note_path(char **note, const char *path)
{
    if (!*note)
        *note = xstrdup(path);
}

/* For the caller to free.  */
static char *join(struct span folder, struct span name)
{
    struct buf path = {0};
    buf_add(&path, folder);
    buf_fill(&path, '/', folder.len && span_last(folder) != '/');
    buf_add(&path, name);
    buf_string(&path);
    return path.ptr;
}

static bool file_exists(struct span path)
{
    char *text = join(NO_TEXT, path);
    bool exists = stat(text, &(struct stat){0}) == 0;
    free(text);
    return exists;
}

/* Gives whether there is such a file.  */
static bool try_path(struct search *search, const char *path, enum trust trust)
{
    struct source_text source;
    int error = search->is_settled ? ENOENT : source_text_read(&source, path);
    if (error && error != ENOENT && !search->error) {
        search->error = error;
        note_path(&search->unreadable, path);
    }
    if (error)
        return false;

    enum likeness fit = trust == CERTAIN ? FITS : reference_fit(search->reference, &source);
    search->is_settled = fit == FITS || (fit == CANNOT_TELL && trust != GUESS);
    if (search->is_settled || (trust == LIKELY && !search->found->path)) {
        source_text_free(search->found);
        *search->found = source;
    } else {
        note_path(&search->rejected, source.path);
        source_text_free(&source);
    }
    return true;
}

/* Split PATH round its "_build/CONTEXT/", which *ROOT is before and *REST is after.  */
static bool split_at_build(struct span path, struct span *root, struct span *rest)
{
    for (*rest = path; rest->len;) {
        *root = span_between(path.ptr, rest->ptr);
        if (span_is(span_take_field(rest, '/'), "_build")) {
            span_take_field(rest, '/');
            return true;
        }
    }
    return false;
}

/* dune compiles read-only copies, so the original comes first.  Generated files have none.  */
static bool try_in(struct search *search, struct span folder, struct span name, enum trust trust)
{
    char *path = join(folder, name);
    struct span root, rest;
    char *original = split_at_build(span_of(path), &root, &rest) ? join(root, rest) : NULL;
    bool exists = (original && try_path(search, original, trust)) || try_path(search, path, trust);
    free(original);
    free(path);
    return exists;
}

static void try_project(struct search *search, struct span folder, struct span name,
                        enum trust trust)
{
    char *build = join(folder, SPAN("_build/default"));
    if (!try_in(search, folder, name, trust))
        try_in(search, span_of(build), name, trust);
    free(build);
}

static struct span folder_of(struct span path)
{
    const char *slash = span_find_last(path, '/');
    return slash ? span_between(path.ptr, slash) : SPAN(".");
}

/* dune puts the modules of library "base" within Base, and their code in base.a.  For the caller
   to free.  */
static char *archive_of(const struct reference *reference)
{
    struct buf name = {0};
    buf_printf(&name, "%.*s.a", SPAN_ARG(reference->outer_module));
    buf_string(&name);
    name.ptr[0] = (char)TOLOWER(name.ptr[0]);
    return name.ptr;
}

static void try_dune_context(struct search *search, struct span context, struct span name)
{
    try_in(search, context, name, LIKELY);
    char *archive = archive_of(search->reference);
    struct buf path = {0};
    buf_printf(&path, "%.*s/%.*s/%s", SPAN_ARG(context), SPAN_ARG(folder_of(name)), archive);
    search->is_built_here = stat(buf_string(&path), &(struct stat){0}) == 0;
    buf_free(&path);
    free(archive);
}

static void try_compile_directory(struct search *search, struct span name)
{
    const struct reference *reference = search->reference;
    struct span root, rest;
    if (span_starts(name, "/"))
        try_in(search, NO_TEXT, name, CERTAIN);
    else if (span_starts(reference->source.directory, "/"))
        try_in(search, reference->source.directory, name, CERTAIN);
    /* dune records "/workspace_root", but a program in _build shows where that is.  */
    if (!reference->source.is_standard_library && reference->source.program.len) {
        char *given = xstrndup(reference->source.program.ptr, reference->source.program.len);
        char *program = lrealpath(given);
        if (split_at_build(span_of(program), &root, &rest))
            try_dune_context(search, span_between(root.ptr, rest.ptr), name);
        free(program);
        free(given);
    }
}

static void try_dune_projects_above(struct search *search, struct span name, enum trust trust)
{
    char *here = lrealpath(".");
    for (struct span folder = folder_of(span_of(here)); span_starts(folder, "/");
         folder = folder_of(folder)) {
        char *marker = join(folder, SPAN("dune-project"));
        if (stat(marker, &(struct stat){0}) == 0)
            try_project(search, folder, name, trust);
        free(marker);
    }
    free(here);
}

/* The sources may have moved, so each shorter end of the name is tried in turn.  */
static void try_users_folders(struct search *search, struct span name)
{
    const struct reference *reference = search->reference;
    bool doubts = search->finder->doubts_project && file_exists(reference->source.program);
    enum trust nearby = reference->source.is_standard_library ? GUESS : LIKELY;
    for (bool whole = true; name.len; span_take_field(&name, '/'), whole = false, nearby = GUESS) {
        bool may_be_namesake = reference->source.is_standard_library && !span_find(name, '/');
        ARRAY_EACH (folder, search->finder->folders)
            try_project(search, span_of(*folder), name, may_be_namesake ? POSSIBLE : LIKELY);
        try_project(search, SPAN("."), name, doubts ? GUESS : nearby);
        if (whole && reference->source.directory.len)
            try_in(search, reference->source.directory, name, nearby);
        if (reference->source.program.len)
            try_project(search, folder_of(reference->source.program), name, nearby);
        if (whole && nearby == LIKELY)
            try_dune_projects_above(search, name, doubts ? GUESS : LIKELY);
    }
}

static void try_library(struct search *search, struct span prefix, const char *folder,
                        struct span name)
{
    char *library = join(prefix, span_of(folder));
    if (try_in(search, span_of(library), name, GUESS) && search->is_settled)
        buf_set(&search->finder->library, span_of(library));
    free(library);
}

static struct span variable(const char *name)
{
    const char *value = getenv(name);
    return span_of(value ? value : "");
}

/* A compiler in PREFIX/bin has its library in PREFIX/lib, but it may be another version.  */
static void try_installed_library(struct search *search, struct span name,
                                  const struct standard_library *library)
{
    if (search->finder->library.len)
        try_in(search, buf_span(&search->finder->library), name, POSSIBLE);
    if (library->built_in && library->variable && variable(library->variable).len)
        try_library(search, variable(library->variable), "", name);
    for (struct span path = variable("PATH"); path.len;) {
        struct span bin = span_take_field(&path, ':');
        for (size_t i = 0; i < COUNT_OF(library->folders) && library->folders[i]; i++)
            try_library(search, bin, library->folders[i], name);
    }
}

/* For the caller to free.  Files that were compiled side by side are installed so.  */
static char *neighbourhood(const struct search *search, struct span folder)
{
    const struct source *source = &search->reference->source;
    struct buf key = {0};
    buf_printf(&key, "%.*s\n%.*s\n%.*s", SPAN_ARG(source->directory),
               SPAN_ARG(folder_of(source->name)), SPAN_ARG(folder));
    buf_string(&key);
    return key.ptr;
}

static void try_package(struct search *search, struct span folder, struct span name,
                        enum trust trust)
{
    if (search->is_settled || !try_in(search, folder, name, trust) || !search->is_settled)
        return;
    search->found->is_installed = true;
    char *key = neighbourhood(search, folder);
    intern_add(&search->finder->neighbourhoods, 0, span_of(key));
    free(key);
}

/* A file of inlined code alone has no landmarks, but may be the only one of its name and lie beside
   one that has.  */
static bool is_vouched_for(struct search *search, struct span folder, struct span name)
{
    char *key = neighbourhood(search, folder);
    bool is_beside = intern_find(&search->finder->neighbourhoods, 0, span_of(key)) != NO_ID;
    free(key);
    return is_beside && !installed_folder_with(&search->finder->installed, name, 1).len;
}

static bool is_module_of(struct span module, struct span file)
{
    struct span stem = span_take_field(&file, '.');
    return stem.len == module.len && strncasecmp(stem.ptr, module.ptr, stem.len) == 0;
}

static void try_packages(struct search *search, struct span name)
{
    const struct reference *reference = search->reference;
    struct installed *installed = &search->finder->installed;
    struct span file = span_basename(name), folder;
    installed_add_switch(installed, reference->source.directory);
    /* The compiler's own libraries, such as unix, mostly come without sources.  */
    search->is_of_library = span_search(reference->source.directory, "/otherlibs/") != NULL;
    if (!reference->outer_module.len || is_module_of(reference->outer_module, file)) {
        for (uint32_t nth = 0; (folder = installed_folder_with(installed, file, nth)).len; nth++)
            try_package(search, folder, file,
                        is_vouched_for(search, folder, file) ? POSSIBLE : GUESS);
        return;
    }
    char *archive = archive_of(reference);
    for (uint32_t nth = 0; (folder = installed_folder_with(installed, span_of(archive), nth)).len;
         nth++) {
        search->is_of_library = true;
        for (struct span end = name; end.len; span_take_field(&end, '/'))
            try_package(search, folder, end, POSSIBLE);
    }
    free(archive);
}

/* MLton keeps the path variables of ML Basis files: "$(SML_LIB)/basis/list/list.sml".  */
static void try_path_variable(struct search *search, struct span name)
{
    struct span key = span_take_field(&name, ')');
    span_take(&name, "/");
    char *text = xstrndup(key.ptr, key.len);
    if (variable(text).len)
        try_in(search, variable(text), name, CERTAIN);
    free(text);
    try_users_folders(search, name);
    const struct language *language = language_of_library(search->reference->source.name, NO_TEXT);
    if (language)
        try_installed_library(search, name, &language->library);
}

static void warn_of_failure(const struct search *search)
{
    /* Two programs, or a map and the report, may name one file.  */
    struct intern *missing = &search->finder->missing;
    uint32_t folder = intern_add(missing, 0, search->reference->source.directory) + 1;
    uint32_t known = intern_count(missing);
    if (intern_add(missing, folder, search->reference->source.name) < known)
        return;

    struct buf why = {0};
    if (search->error == EFBIG)
        buf_printf(&why, "larger than the source limit of %d MiB", LIMIT_SOURCE / MIB);
    else if (search->error)
        buf_printf(&why, "cannot read %s: %s", search->unreadable, strerror(search->error));
    else if (search->rejected)
        buf_printf(&why, "source not found (nothing shows that %s is the same file)",
                   search->rejected);
    else if (search->is_of_library)
        buf_add_string(&why, "source not found (its library was installed without it)");
    else
        buf_add_string(&why, "source not found");
    if (!search->error && !search->is_of_library)
        buf_add_string(&why, "; give its folder with -I");
    diag_warn(search->error ? "unreadable source" : "missing source",
              search->reference->source.name, "%s", buf_string(&why));
    buf_free(&why);
}

bool find_source(struct finder *finder, const struct reference *reference, struct source_text *out)
{
    *out = (struct source_text){0};
    struct search search = {.finder = finder, .reference = reference, .found = out};
    struct span name = reference->source.name;
    if (span_take(&name, "$(")) {
        try_path_variable(&search, name);
    } else {
        try_compile_directory(&search, name);
        span_take(&name, "/");
        try_users_folders(&search, name);
        EACH_LANGUAGE (language)
            if (reference->source.is_standard_library && language->library.built_in)
                try_installed_library(&search, span_basename(name), &language->library);
        if (!search.is_settled && !search.is_built_here && !reference->source.is_standard_library &&
            span_ends(name, ".ml") && (out->path || !finder->wants_no_library))
            try_packages(&search, name);
    }
    out->is_doubtful = !search.is_settled;
    if (!out->path && !finder->is_quiet)
        warn_of_failure(&search);
    free(search.unreadable);
    free(search.rejected);
    return out->path != NULL;
}

void finder_free(struct finder *finder)
{
    ARRAY_FREE(finder->folders);
    buf_free(&finder->library);
    installed_free(&finder->installed);
    intern_free(&finder->neighbourhoods);
    intern_free(&finder->missing);
}

char *source_path(const struct source *source)
{
    return join(span_starts(source->name, "/") ? NO_TEXT : source->directory, source->name);
}
