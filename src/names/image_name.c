#include "names/image_name.h"

struct span image_file_name(struct span image)
{
    span_drop(&image, " (deleted)");
    return span_basename(image);
}

static struct span without_strip_suffix(struct span name)
{
    static const char *const suffixes[] = {"unstripped", "stripped", "debug", "dbg"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        struct span stem = name;
        if (span_drop(&stem, suffixes[i]) && stem.len > 1 &&
            is_one_of(span_last(stem), i < 2 ? ".-_" : "."))
            return span_head(stem, stem.len - 1);
    }
    return name;
}

bool image_names_agree(struct span a, struct span b)
{
    return span_equal(without_strip_suffix(image_file_name(a)),
                      without_strip_suffix(image_file_name(b)));
}

bool image_is_shared(struct span image)
{
    struct span name = image_file_name(image);
    return span_starts(name, "[") ||
           (span_find(name, '.') && (span_ends(name, ".so") || span_search(name, ".so.")));
}
