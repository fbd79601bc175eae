#include "analysis/annotation.h"

#include <libiberty.h>
#include <objalloc.h>

struct amount *sums_new(struct annotation *annotation)
{
    size_t size = annotation->events.count * sizeof(struct amount);
    if (!annotation->amounts)
        annotation->amounts = objalloc_create();
    void *sums = annotation->amounts ? _objalloc_alloc(annotation->amounts, size) : NULL;
    if (!sums)
        xmalloc_failed(size);
    return memset(sums, 0, size);
}

void sums_add(const struct annotation *annotation, struct amount *sums, const struct amount *more)
{
    for (size_t i = 0; i < annotation->events.count; i++)
        amount_add(&sums[i], &more[i]);
}

/* Equal shares may differ in their last bits, by the order in which they were added.  */
static const double ROUNDING = 1e-9;

int sums_compare(const struct amount *a, const struct amount *b)
{
    int order =
        COMPARE((int64_t)(b->percent / ROUNDING + 0.5), (int64_t)(a->percent / ROUNDING + 0.5));
    return order ? order : COMPARE(b->count, a->count);
}

bool sums_reach(const struct annotation *annotation, const struct amount *sums, double percent)
{
    for (size_t i = 0; sums && i < annotation->events.count; i++)
        if ((sums[i].count || sums[i].weight) && sums[i].percent + ROUNDING >= percent)
            return true;
    return false;
}

int heat_beside(double amount, double hottest)
{
    static const double fractions[HOTTEST - 1] = {1. / 30, 1. / 8, 1. / 2};
    int heat = 1;
    while (heat < HOTTEST && amount > 0 && amount >= fractions[heat - 1] * hottest)
        heat++;
    return heat;
}

int heat_of(const struct annotation *annotation, const struct amount *sums)
{
    return sums ? heat_beside(sums->percent, annotation->hottest_line) : 0;
}

uint32_t annotation_file_of(const struct annotation *annotation, uint32_t reference)
{
    return reference == NO_ID ? NO_ID : annotation->references.items[reference].file;
}

struct span annotation_path_of(const struct annotation *annotation, uint32_t reference)
{
    uint32_t file = annotation_file_of(annotation, reference);
    if (file != NO_ID)
        return span_of(annotation->files.items[file].source.path);
    return reference == NO_ID ? NO_TEXT : annotation->references.items[reference].source.name;
}

uint32_t annotation_reference_of(const struct annotation *annotation, uint32_t source)
{
    return source == NO_ID ? NO_ID : annotation->source_references.items[source] - 1;
}

struct file_line annotation_line(const struct annotation *annotation, uint32_t source,
                                 uint32_t line)
{
    uint32_t file = annotation_file_of(annotation, annotation_reference_of(annotation, source));
    bool is_there =
        file != NO_ID && line && line <= annotation->files.items[file].source.line_count;
    return (struct file_line){is_there ? file : NO_ID, line};
}

const struct function *annotation_function_of_row(const struct annotation *annotation, uint32_t row)
{
    uint32_t number = annotation->row_functions.items[row];
    return number ? profile_function(annotation->figures->profiles[CURRENT], number - 1) : NULL;
}

bool annotation_has_source(const struct annotation *annotation, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    ARRAY_EACH (file, annotation->files)
        if (file->source.status.st_ino == status.st_ino &&
            file->source.status.st_dev == status.st_dev)
            return true;
    return false;
}

void annotation_free(struct annotation *annotation)
{
    ARRAY_EACH (file, annotation->files) {
        source_text_free(&file->source);
        ARRAY_FREE(file->marks);
    }
    ARRAY_EACH (reference, annotation->references)
        ARRAY_FREE(reference->landmarks);
    ARRAY_FREE(annotation->events);
    ARRAY_FREE(annotation->functions);
    ARRAY_FREE(annotation->files);
    ARRAY_FREE(annotation->categories);
    ARRAY_FREE(annotation->references);
    ARRAY_FREE(annotation->source_references);
    ARRAY_FREE(annotation->row_functions);
    ARRAY_FREE(annotation->next_rows);
    ARRAY_FREE(annotation->parts);
    arena_free(&annotation->texts);
    if (annotation->amounts)
        objalloc_free(annotation->amounts);
}
