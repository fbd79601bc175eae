#include "sources/find_source.h"

#include "base/diag.h"
#include "base/limits.h"
#include "languages/language.h"

#include <errno.h>
#include <libiberty.h>
#include <safe-ctype.h>
#include <unistd.h>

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
    struct span unreadable, rejected; /* the first of each */
    struct arena texts;
};

/* The text lasts as long as the search, and has a NUL after it.  */
PRINTF_LIKE(2) static struct span text_of(struct search *search, const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    struct span kept = arena_copy(&search->texts, (struct span){buf_string(&text), text.len + 1});
    buf_free(&text);
    return span_head(kept, kept.len - 1);
}

static struct span join(struct search *search, struct span folder, struct span name)
{
    return text_of(search, "%.*s%s%.*s", SPAN_ARG(folder),
                   folder.len && span_last(folder) != '/' ? "/" : "", SPAN_ARG(name));
}

static bool exists_in(struct search *search, struct span folder, struct span name)
{
    return access(join(search, folder, name).ptr, F_OK) == 0;
}

/* Gives whether there is such a file.  */
static bool try_path(struct search *search, struct span path, enum trust trust)
{
    struct source_text source;
    int error = search->is_settled ? ENOENT : source_text_read(&source, path.ptr);
    if (error && error != ENOENT && !search->error) {
        search->error = error;
        search->unreadable = path;
    }
    if (error)
        return false;

    enum likeness fit = trust == CERTAIN ? FITS : reference_fit(search->reference, &source);
    search->is_settled = fit == FITS || (fit == CANNOT_TELL && trust != GUESS);
    if (search->is_settled || (trust == LIKELY && !search->found->path)) {
        source_text_free(search->found);
        *search->found = source;
    } else {
        search->rejected =
            search->rejected.len ? search->rejected : text_of(search, "%s", source.path);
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
    struct span path = join(search, folder, name), root, rest;
    return (split_at_build(path, &root, &rest) &&
            try_path(search, join(search, root, rest), trust)) ||
           try_path(search, path, trust);
}

static void try_project(struct search *search, struct span folder, struct span name,
                        enum trust trust)
{
    if (!try_in(search, folder, name, trust))
        try_in(search, join(search, folder, SPAN("_build/default")), name, trust);
}

static struct span folder_of(struct span path)
{
    const char *slash = span_find_last(path, '/');
    return slash ? span_between(path.ptr, slash) : SPAN(".");
}

/* dune puts the modules of library "base" within Base, and their code in base.a.  */
static struct span archive_of(struct search *search)
{
    struct span module = search->reference->outer_module;
    return module.len
               ? text_of(search, "%c%.*s.a", TOLOWER(*module.ptr), SPAN_ARG(span_from(module, 1)))
               : SPAN(".a");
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
    char *program = lrealpath(join(search, NO_TEXT, reference->source.program).ptr);
    if (!reference->source.is_standard_library && split_at_build(span_of(program), &root, &rest)) {
        struct span context = span_between(root.ptr, rest.ptr);
        try_in(search, context, name, LIKELY);
        search->is_built_here =
            exists_in(search, join(search, context, folder_of(name)), archive_of(search));
    }
    free(program);
}

static void try_dune_projects_above(struct search *search, struct span name, enum trust trust)
{
    char *here = lrealpath(".");
    for (struct span folder = folder_of(span_of(here)); span_starts(folder, "/");
         folder = folder_of(folder))
        if (exists_in(search, folder, SPAN("dune-project")))
            try_project(search, folder, name, trust);
    free(here);
}

/* The sources may have moved, so each shorter end of the name is tried in turn.  */
static void try_users_folders(struct search *search, struct span name)
{
    const struct reference *reference = search->reference;
    bool doubts =
        search->finder->doubts_project && exists_in(search, NO_TEXT, reference->source.program);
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

/* A compiler in PREFIX/bin has its library in PREFIX/lib, but it may be another version.  */
static void try_installed_library(struct search *search, struct span name,
                                  const struct standard_library *library)
{
    if (search->finder->library.len)
        try_in(search, buf_span(&search->finder->library), name, POSSIBLE);
    struct intern folders = {0};
    find_library_folders(&folders, library);
    for (uint32_t id = 0; id < intern_count(&folders); id++)
        if (try_in(search, intern_text(&folders, id), name, GUESS) && search->is_settled)
            buf_set(&search->finder->library, intern_text(&folders, id));
    intern_free(&folders);
}

/* Files that were compiled side by side are installed so.  This is the key of such a pair of
 * folders. */
static struct span neighbourhood(struct search *search, struct span folder)
{
    const struct source *source = &search->reference->source;
    return text_of(search, "%.*s\n%.*s\n%.*s", SPAN_ARG(source->directory),
                   SPAN_ARG(folder_of(source->name)), SPAN_ARG(folder));
}

static void try_package(struct search *search, struct span folder, struct span name,
                        enum trust trust)
{
    if (search->is_settled || !try_in(search, folder, name, trust) || !search->is_settled)
        return;
    search->found->is_installed = true;
    intern_add(&search->finder->neighbourhoods, 0, neighbourhood(search, folder));
}

/* A file that has only inlined code has no landmarks.  It passes if no other has its name, and a
   file that was compiled beside it has passed in the same folder.  */
static bool is_vouched_for(struct search *search, struct span folder, struct span name)
{
    return intern_find(&search->finder->neighbourhoods, 0, neighbourhood(search, folder)) !=
               NO_ID &&
           !installed_folder_with(&search->finder->installed, name, 1).len;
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
    struct span archive = archive_of(search);
    for (uint32_t nth = 0; (folder = installed_folder_with(installed, archive, nth)).len; nth++) {
        search->is_of_library = true;
        for (struct span end = name; end.len; span_take_field(&end, '/'))
            try_package(search, folder, end, POSSIBLE);
    }
}

/* A name may keep the path variable of an ML Basis file: "$(SML_LIB)/basis/list/list.sml".  */
static void try_path_variable(struct search *search, struct span name)
{
    struct span key = span_take_field(&name, ')');
    span_take(&name, "/");
    struct span folder = environment_value(join(search, NO_TEXT, key).ptr);
    if (folder.len)
        try_in(search, folder, name, CERTAIN);
    try_users_folders(search, name);
    const struct language *language = language_of_library(search->reference->source.name, NO_TEXT);
    if (language)
        try_installed_library(search, name, &language->library);
}

static const char *why_not_found(struct search *search)
{
    if (search->error == EFBIG)
        return text_of(search, "larger than the source limit of %d MiB", LIMIT_SOURCE / MIB).ptr;
    if (search->error)
        return text_of(search, "cannot read %s: %s", search->unreadable.ptr,
                       strerror(search->error))
            .ptr;
    if (search->rejected.len)
        return text_of(search, "source not found (nothing shows that %s is the same file)",
                       search->rejected.ptr)
            .ptr;
    return search->is_of_library ? "source not found (its library was installed without it)"
                                 : "source not found";
}

static void warn_of_failure(struct search *search)
{
    /* Two programs, or a map and the profile, may name one file.  */
    const struct source *source = &search->reference->source;
    uint32_t known = intern_count(&search->finder->missing);
    if (intern_add(&search->finder->missing, 0, join(search, source->directory, source->name)) ==
        known)
        diag_warn(search->error ? "unreadable source" : "missing source", source->name, "%s%s",
                  why_not_found(search),
                  search->error || search->is_of_library ? "" : "; give its folder with -I");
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
            is_packaged_source(name) && (out->path || !finder->wants_no_library))
            try_packages(&search, name);
    }
    out->is_doubtful = !search.is_settled;
    if (!out->path && !finder->is_quiet)
        warn_of_failure(&search);
    arena_free(&search.texts);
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
    struct span folder = span_starts(source->name, "/") ? NO_TEXT : source->directory;
    return format_text("%.*s%s%.*s", SPAN_ARG(folder), folder.len ? "/" : "",
                       SPAN_ARG(source->name));
}
