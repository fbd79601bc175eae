/* The linker puts these in place of the functions that they wrap.  */
#include "names/category.h"
#include "sources/find_source.h"

#include <libiberty.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(categories_load) __real_categories_load, __wrap_categories_load;
__typeof__(categories_free) __real_categories_free, __wrap_categories_free;
__typeof__(find_source) __wrap_find_source;

/* To compile the shipped rules would take most of a run, so all runs share them.  */
bool __wrap_categories_load(struct categories *categories, struct map_set *user)
{
    static struct categories first;
    if (!first.shipped.maps.count && !__real_categories_load(&first, NULL))
        abort();
    *categories = (struct categories){first.shipped, .user = user};
    return true;
}

void __wrap_categories_free(struct categories *categories)
{
    categories->shipped = (struct map_set){0};
    __real_categories_free(categories);
}

/* No input leads to a real file.  Those with names of an even length are all this text.  */
bool __wrap_find_source(struct finder *finder, const struct reference *reference,
                        struct source_text *out)
{
    (void)finder;
    struct span name = reference->source.name;
    *out = (struct source_text){0};
    if (!name.len || name.len % 2)
        return false;
    out->path = out->real_path = xstrndup(name.ptr, name.len);
    for (; out->line_count < 16; out->line_count++)
        buf_add_string(&out->bytes, "let f x =\t\"<\u00e9>\"\n");
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */
