#include "languages/path.h"

struct span path_take_part(struct span *path)
{
    if (!span_starts(*path, "("))
        return span_take_field(path, '.');
    size_t length = 1;
    while (length < path->len && !(path->ptr[length - 1] == ')' && path->ptr[length] == '.'))
        length++;
    struct span part = span_head(*path, length);
    *path = span_from(*path, length + 1);
    return part;
}

struct span path_last_part(struct span path)
{
    /* Only an operator, which may hold dots, has to be found from the front.  */
    const char *dot = span_find_last(path, '.');
    struct span part = dot ? span_between(dot + 1, span_end(path)) : path;
    if (span_is(part, "(fun)") || (part.len && span_last(part) != ')'))
        return part;
    while (path.len)
        part = path_take_part(&path);
    return part;
}

struct span path_module(struct span path)
{
    struct span module = span_head(path, 0);
    while (is_upper(span_at(path, 0)) || span_at(path, 0) >= 0x80) {
        struct span part = path_take_part(&path);
        if (!path.len)
            break;
        module = span_between(module.ptr, span_end(part));
    }
    return module;
}

struct span path_unbracket(struct span part)
{
    struct span inside = part;
    return part.len > 2 && span_take(&inside, "(") && span_drop(&inside, ")") ? inside : part;
}
