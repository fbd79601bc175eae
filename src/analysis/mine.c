#include "analysis/mine.h"

#include <libiberty.h>

struct project {
    struct finder finder;
    ARRAY(char *) roots;
    struct intern programs;
    struct intern files; /* the names of the current profile's sources that are in it */
    struct buf path;
};

static bool is_installed(struct span path)
{
    if (span_search(path, "/_opam/") || span_search(path, "/.opam/"))
        return true;
    EACH_LANGUAGE (language) {
        for (size_t i = 0; i < COUNT_OF(language->library.folders); i++) {
            const char *folder = language->library.folders[i];
            const char *at = folder ? span_search(path, folder + strlen("..")) : NULL;
            if (at &&
                span_at(span_between(at, span_end(path)), strlen(folder) - strlen("..")) == '/')
                return true;
        }
    }
    return false;
}

static bool holds(const struct project *project, struct span path)
{
    ARRAY_EACH (root, project->roots) {
        struct span rest = path;
        if (span_take(&rest, *root) && (span_starts(rest, "/") || strcmp(*root, "/") == 0))
            return !is_installed(path);
    }
    return false;
}

static void add_dune_project(struct project *project, struct span program)
{
    uint32_t known = intern_count(&project->programs);
    if (!program.len || intern_add(&project->programs, 0, program) < known)
        return;
    buf_set(&project->path, program);
    char *path = lrealpath(buf_string(&project->path)), *build = strstr(path, "/_build/");
    if (build && build > path)
        *ARRAY_PUSH(project->roots) = xstrndup(path, (size_t)(build - path));
    free(path);
}

static bool has_source(struct project *project, const struct reference *reference)
{
    const struct source *source = &reference->source;
    add_dune_project(project, source->program);
    /* Where it was compiled counts even if the file has gone since.  */
    project->path.len = 0;
    if (!span_starts(source->name, "/"))
        buf_printf(&project->path, "%.*s/", SPAN_ARG(source->directory));
    buf_add(&project->path, source->name);
    bool has_path = span_starts(source->name, "/") || span_starts(source->directory, "/");
    if (has_path && !span_search(buf_span(&project->path), "/../") &&
        holds(project, buf_span(&project->path)))
        return true;
    struct source_text text;
    if (!find_source(&project->finder, reference, &text))
        return false;
    /* One that was compiled elsewhere must be shown to be this file, and no namesake.  */
    bool is_doubtful =
        text.is_doubtful && has_path && !span_starts(source->directory, "/workspace_root");
    bool is_held = !is_doubtful && !text.is_installed && holds(project, span_of(text.real_path));
    source_text_free(&text);
    return is_held;
}

static void select_project(struct selection *mine, struct project *project,
                           const struct profile *profile, enum side side)
{
    struct references references = references_of(profile);
    enum { UNASKED, INSIDE, OUTSIDE };
    ARRAY(int) answers = {0};
    ARRAY_REACH(answers, references.list.count);
    for (uint32_t id = 0; id < profile->functions->list.count; id++) {
        const struct function *function = profile_function(profile, id);
        if (function->source >= references.list.count || !function_is_ml(function) ||
            function_is_helper(function))
            continue;
        const struct reference *reference = &references.list.items[function->source];
        int *answer = &answers.items[function->source];
        /* The base may have been built elsewhere, and its sources have been edited since.  */
        if (*answer == UNASKED)
            *answer = !reference->source.is_standard_library &&
                              ((side == BASE &&
                                intern_find(&project->files, 0, reference->source.name) != NO_ID) ||
                               has_source(project, reference))
                          ? INSIDE
                          : OUTSIDE;
        if (*answer == INSIDE) {
            intern_add(&project->files, side, reference->source.name);
            selection_add(mine, side, id);
        }
    }
    references_free(&references);
    ARRAY_FREE(answers);
}

static bool select_by_source(struct selection *mine, struct profile *const profiles[SIDE_COUNT],
                             const struct finder *finder)
{
    struct project project = {.finder = {.is_quiet = true, .wants_no_library = true}};
    *ARRAY_PUSH(project.roots) = lrealpath(".");
    ARRAY_EACH (folder, finder->folders) {
        *ARRAY_PUSH(project.finder.folders) = *folder;
        *ARRAY_PUSH(project.roots) = lrealpath(*folder);
    }
    select_project(mine, &project, profiles[CURRENT], CURRENT);
    if (mine->count && profiles[BASE])
        select_project(mine, &project, profiles[BASE], BASE);
    ARRAY_EACH (root, project.roots)
        free(*root);
    ARRAY_FREE(project.roots);
    finder_free(&project.finder);
    intern_free(&project.programs);
    intern_free(&project.files);
    buf_free(&project.path);
    return mine->count > 0;
}

static bool is_ml_outside_library(const struct function *function)
{
    return function_is_ml(function) && !function_is_helper(function);
}

static bool is_program(const struct function *function)
{
    return function->kind == CATEGORY_PROGRAM && !span_starts(function->name, "[");
}

static bool select_where(struct selection *mine, struct profile *const profiles[SIDE_COUNT],
                         bool (*is_mine)(const struct function *))
{
    for (enum side side = CURRENT;
         side < SIDE_COUNT && profiles[side] && (side == CURRENT || mine->count); side++)
        for (uint32_t id = 0; id < profiles[side]->functions->list.count; id++)
            if (is_mine(profile_function(profiles[side], id)))
                selection_add(mine, side, id);
    return mine->count > 0;
}

const char *choose_mine(struct selection *mine, struct profile *const profiles[SIDE_COUNT],
                        const struct finder *finder)
{
    if (select_by_source(mine, profiles, finder))
        return finder->folders.count ? "the sources in this project and under -I"
                                     : "the sources in this project";
    if (select_where(mine, profiles, is_ml_outside_library))
        return "all ML code outside the standard library";
    return select_where(mine, profiles, is_program) ? "the program's own code" : "nothing";
}
