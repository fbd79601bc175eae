#include "sources/find_source.h"

#include "base/diag.h"
#include "base/limits.h"
#include "languages/path.h"

#include <errno.h>
#include <libiberty.h>

/* How much a file's being there says that it is the one.  */
enum trust {
    CERTAIN,
    LIKELY,   /* but a later one is preferred if its landmarks are wrong */
    POSSIBLE, /* unless they are wrong */
    GUESS,    /* only if they are right: there is many a main.ml, and many a list.ml */
};

enum likeness { FITS, CANNOT_TELL, DIFFERS };

struct search {
    struct finder *finder;
    const struct reference *reference;
    struct source_text *found;
    bool is_settled;
    int error;
    char *unreadable, *rejected;
};

/* A compiler may record the line of the first parameter, which may follow that of the name.  */
enum { LINES_BEFORE_LANDMARK = 1 };
/* Each check reads its whole line, and generated code may have all its functions on one.  */
enum { MOST_CHECKS_OF_A_LINE = 32 };

static bool has_word(struct span text, struct span word)
{
    for (const char *at; text.len && (at = memmem(text.ptr, text.len, word.ptr, word.len));) {
        size_t start = (size_t)(at - text.ptr);
        if (!is_word(span_at(text, start - 1)) && !is_word(span_at(text, start + word.len)))
            return true;
        text = span_from(text, start + word.len);
        span_take_while(&text, is_word);
    }
    return false;
}

static enum likeness fit_of(const struct reference *reference, const struct source_text *source)
{
    size_t right = 0, wrong = 0;
    struct span rest = source_text_lines(source);
    uint32_t line = 1;
    ARRAY_EACH (landmark, reference->landmarks) {
        if (landmark - reference->landmarks.items >= MOST_CHECKS_OF_A_LINE &&
            landmark[-MOST_CHECKS_OF_A_LINE].line == landmark->line)
            continue;
        for (; line + LINES_BEFORE_LANDMARK < landmark->line && rest.len; line++)
            span_take_line(&rest);
        struct span after = rest;
        for (uint32_t each = line; each <= landmark->line && after.len; each++)
            span_take_line(&after);
        ++*(has_word(span_between(rest.ptr, after.ptr), landmark->name) ? &right : &wrong);
    }
    return right + wrong == 0 ? CANNOT_TELL : right > 2 * wrong ? FITS : DIFFERS;
}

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

    enum likeness fit = trust == CERTAIN ? FITS : fit_of(search->reference, &source);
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
            try_in(search, span_between(root.ptr, rest.ptr), name, LIKELY);
        free(program);
        free(given);
    }
}

static void try_dune_projects_above(struct search *search, struct span name)
{
    char *here = lrealpath(".");
    for (struct span folder = folder_of(span_of(here)); span_starts(folder, "/");
         folder = folder_of(folder)) {
        char *marker = join(folder, SPAN("dune-project"));
        if (stat(marker, &(struct stat){0}) == 0)
            try_project(search, folder, name, LIKELY);
        free(marker);
    }
    free(here);
}

/* The sources may have moved, so each shorter end of the name is tried in turn.  */
static void try_users_folders(struct search *search, struct span name)
{
    const struct reference *reference = search->reference;
    enum trust nearby = reference->source.is_standard_library ? GUESS : LIKELY;
    for (bool whole = true; name.len; span_take_field(&name, '/'), whole = false, nearby = GUESS) {
        bool may_be_namesake = reference->source.is_standard_library && !span_find(name, '/');
        ARRAY_EACH (folder, search->finder->folders)
            try_project(search, span_of(*folder), name, may_be_namesake ? POSSIBLE : LIKELY);
        try_project(search, SPAN("."), name, nearby);
        if (whole && reference->source.directory.len)
            try_in(search, reference->source.directory, name, nearby);
        if (reference->source.program.len)
            try_project(search, folder_of(reference->source.program), name, nearby);
        if (whole && nearby == LIKELY)
            try_dune_projects_above(search, name);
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
    else
        buf_add_string(&why, "source not found");
    if (!search->error && !search->finder->gave_advice)
        buf_add_string(&why, "; give its folder with -I");
    search->finder->gave_advice |= !search->error;
    diag_note("%.*s: %s", SPAN_ARG(search->reference->source.name), buf_string(&why));
    buf_free(&why);
}

void reference_add_landmark(struct reference *reference, struct span name, uint32_t line)
{
    static const char *const nameless[] = {"", "(fun)", "fn", "entry", "<main>"};
    name = path_last_part(name);
    if (!span_is_any(name, nameless, COUNT_OF(nameless)) && !span_starts(name, "fun_"))
        *ARRAY_PUSH(reference->landmarks) = (struct landmark){line, path_unbracket(name)};
}

static int compare_landmarks(const void *a, const void *b)
{
    return COMPARE(((const struct landmark *)a)->line, ((const struct landmark *)b)->line);
}

bool find_source(struct finder *finder, struct reference *reference, struct source_text *out)
{
    *out = (struct source_text){0};
    ARRAY_SORT(reference->landmarks, compare_landmarks);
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
    intern_free(&finder->missing);
}
