#include "analysis/steps.h"

#include "base/diag.h"
#include "elf/build.h"

#include <libiberty.h>

static void check_age(struct source_file *file, struct span program, int64_t saved_at)
{
    if (file->is_newer)
        return;
    char *path = xstrndup(program.ptr, program.len);
    int64_t edited = modified_at(file->source.path);
    bool is_unbuilt = edited > modified_at(path);
    file->is_newer = is_unbuilt || (saved_at && edited > saved_at);
    if (file->is_newer)
        diag_note("%s: newer than %s, so its lines may have moved; %srecord again",
                  file->source.path, is_unbuilt ? path : "the profile",
                  is_unbuilt ? "rebuild and " : "");
    free(path);
}

/* For a profile that was copied or piped after the edit, and so has no telling date.  */
static void check_builds(const struct annotation *annotation)
{
    const struct profile *profile = annotation->figures->profiles[CURRENT];
    ARRAY_EACH (file, annotation->files)
        if (file->is_newer)
            return;
    bool *is_shown = xcalloc(profile->images.count, sizeof *is_shown);
    ARRAY_EACH (location, profile->locations)
        is_shown[location->image] |=
            annotation_line(annotation, location->source, location->line).file != NO_ID;
    ARRAY_EACH (image, profile->images) {
        if (!image->build_id.len || !is_shown[image - profile->images.items])
            continue;
        char *path = xstrndup(image->path.ptr, image->path.len);
        struct build_id recorded = build_id_of(image->build_id);
        struct build now = build_at(path);
        if (build_ids_differ(&recorded, &now.id))
            diag_note("%s was rebuilt since it was recorded, so the lines of an edited source may "
                      "have moved; record again",
                      path);
        free(path);
    }
    free(is_shown);
}

/* Two references may be to one file.  */
static void find_file(struct annotation *annotation, struct finder *finder, struct intern *paths,
                      struct reference *reference)
{
    struct source_text source;
    finder->is_quiet = reference >= annotation->references.items + annotation->sampled_references &&
                       reference->source.is_standard_library;
    if (!find_source(finder, reference, &source))
        return;
    reference->file = intern_add(paths, 0, span_of(source.real_path));
    if (reference->file == annotation->files.count)
        *ARRAY_PUSH(annotation->files) =
            (struct source_file){.source = source, .sums = sums_new(annotation)};
    else
        source_text_free(&source);
    check_age(&annotation->files.items[reference->file], reference->source.program,
              annotation->saved_at);
}

static void find_files(struct annotation *annotation, struct finder *finder)
{
    struct intern paths = {0};
    /* Those with landmarks can prove where a library is, for those without.  */
    ARRAY_EACH (reference, annotation->references)
        if (reference->landmarks.count)
            find_file(annotation, finder, &paths, reference);
    ARRAY_EACH (reference, annotation->references)
        if (!reference->landmarks.count)
            find_file(annotation, finder, &paths, reference);
    intern_free(&paths);
    check_builds(annotation);
}

static void check_lines(struct annotation *annotation)
{
    uint32_t *last_lines = xcalloc(annotation->files.count, sizeof *last_lines);
    ARRAY_EACH (part, annotation->parts) {
        uint32_t file = annotation_file_of(annotation, part->reference);
        if (file == NO_ID) {
            part->placement = part->reference == NO_ID ? NO_PLACE : NO_FILE;
        } else if (part->line > annotation->files.items[file].source.line_count) {
            part->placement = PAST_THE_END;
            last_lines[file] = part->line > last_lines[file] ? part->line : last_lines[file];
        }
    }
    for (size_t i = 0; i < annotation->files.count; i++) {
        const struct source_text *source = &annotation->files.items[i].source;
        if (last_lines[i])
            diag_note("%s: line %u is past the end, which is line %u; is this the file that was "
                      "compiled?",
                      source->path, last_lines[i], source->line_count);
    }
    free(last_lines);
}

static void add_up(struct annotation *annotation)
{
    annotation->total = sums_new(annotation);
    annotation->unplaced = sums_new(annotation);
    for (size_t i = 0; i < PLACEMENT_COUNT; i++)
        annotation->by_placement[i] = sums_new(annotation);
    ARRAY_EACH (part, annotation->parts) {
        struct listed_function *function = &annotation->functions.items[part->function];
        struct category *category = &annotation->categories.items[function->category];
        sums_add(annotation, annotation->total, part->sums);
        sums_add(annotation, annotation->by_placement[part->placement], part->sums);
        sums_add(annotation, function->sums, part->sums);
        sums_add(annotation, category->sums, part->sums);
        if (is_placed(part->placement)) {
            sums_add(annotation,
                     annotation->files.items[annotation_file_of(annotation, part->reference)].sums,
                     part->sums);
            continue;
        }
        if (!function->unplaced)
            function->unplaced = sums_new(annotation);
        if (part->placement > function->why_unplaced)
            function->why_unplaced = part->placement;
        sums_add(annotation, function->unplaced, part->sums);
        sums_add(annotation, category->unplaced, part->sums);
        sums_add(annotation, annotation->unplaced, part->sums);
    }
}

/* The names make the order the same whichever sample came first.  */
struct ranked {
    const struct amount *sums;
    struct span name;
    uint32_t id;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    int order = sums_compare(a->sums, b->sums);
    order = order ? order : span_compare(a->name, b->name);
    return order ? order : COMPARE(a->id, b->id);
}

/* Sort ITEMS as RANKED describes them.  Gives each old index's new one, for the caller to free.  */
static uint32_t *rank(void *items, size_t count, size_t size, struct ranked *ranked)
{
    uint32_t *ranks = xcalloc(count, sizeof *ranks);
    if (!count)
        return ranks;
    char *old = xmemdup(items, count * size, count * size);
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    for (uint32_t i = 0; i < count; i++) {
        ranks[ranked[i].id] = i;
        memcpy((char *)items + i * size, old + ranked[i].id * size, size);
    }
    free(old);
    return ranks;
}

#define RANK(array, ranked) rank((array).items, (array).count, sizeof *(array).items, ranked)

static void sort_hottest_first(struct annotation *annotation)
{
    struct ranked *ranked =
        xcalloc(annotation->functions.count + annotation->files.count, sizeof *ranked);
    uint32_t id = 0;
    ARRAY_EACH (category, annotation->categories)
        ranked[id] = (struct ranked){category->sums, category->name, id}, id++;
    uint32_t *categories = RANK(annotation->categories, ranked);
    id = 0;
    ARRAY_EACH (function, annotation->functions)
        ranked[id] = (struct ranked){function->sums, function->label, id}, id++;
    uint32_t *functions = RANK(annotation->functions, ranked);
    id = 0;
    ARRAY_EACH (file, annotation->files)
        ranked[id] = (struct ranked){file->sums, span_of(file->source.path), id}, id++;
    uint32_t *files = RANK(annotation->files, ranked);

    ARRAY_EACH (function, annotation->functions)
        function->category = categories[function->category];
    ARRAY_EACH (reference, annotation->references)
        if (reference->file != NO_ID)
            reference->file = files[reference->file];
    ARRAY_EACH (part, annotation->parts) {
        part->function = functions[part->function];
        part->file = annotation_file_of(annotation, part->reference);
    }
    free(files);
    free(functions);
    free(categories);
    free(ranked);
}

void place_samples(struct annotation *annotation, struct finder *finder)
{
    find_files(annotation, finder);
    check_lines(annotation);
    add_up(annotation);
    sort_hottest_first(annotation);
}
