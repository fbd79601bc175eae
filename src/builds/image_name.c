#include "builds/image_name.h"

struct span image_file_name(struct span image)
{
    span_drop(&image, " (deleted)");
    return span_basename(image);
}

struct span image_stem(struct span image)
{
    struct span name = image_file_name(image);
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
    return span_equal(image_stem(a), image_stem(b));
}

bool image_is_shared(struct span image)
{
    struct span name = image_file_name(image);
    return span_starts(name, "[") ||
           (span_find(name, '.') && (span_ends(name, ".so") || span_search(name, ".so.")));
}

bool image_is_kernel_or_anonymous(struct span image)
{
    struct span name = image_file_name(image);
    return span_starts(image, "[") || span_starts(image, "//") || span_starts(name, "vmlinux") ||
           span_ends(name, ".ko") || span_search(name, ".ko.");
}
