#include "mapmaker/ocaml/scope.h"

#include "languages/ocaml/buffered.h"
#include "languages/ocaml/ocaml.h"

struct span scope_parent(struct span scope)
{
    struct span parent = span_between(scope.ptr, path_last_part(scope).ptr);
    span_drop(&parent, ".");
    return parent;
}

bool scope_part_is(struct span part, struct span ident)
{
    return span_equal(path_unbracket(part), ident);
}

struct span scope_through(struct span scope, struct span ident)
{
    if (scope.len > ident.len && is_lower(span_at(ident, 0)) &&
        scope.ptr[scope.len - ident.len - 1] == '.' &&
        span_equal(span_from(scope, scope.len - ident.len), ident))
        return scope;
    struct span rest = scope, found = NO_TEXT;
    for (path_take_part(&rest); rest.len;) {
        struct span part = path_take_part(&rest);
        if (scope_part_is(part, ident))
            found = span_between(scope.ptr, span_end(part));
    }
    return found;
}

struct span scope_modules(struct span scope)
{
    struct span rest = scope, last = path_take_part(&rest);
    while (is_upper(span_at(rest, 0)))
        last = path_take_part(&rest);
    return span_between(scope.ptr, span_end(last));
}

bool scope_holds(struct span outer, struct span inner)
{
    return span_equal(span_head(inner, outer.len), outer) &&
           (inner.len == outer.len || is_one_of(inner.ptr[outer.len], ".#"));
}

static void add_unit(struct buf *out, struct encoded unit)
{
    struct sink sink = sink_into(out, unit.text.len);
    ocaml_print_unit(unit, &sink);
    sink_commit(out, &sink);
}

void scope_print_unit(struct span part, struct encoded unit, struct buf *out)
{
    struct buf packed = {0};
    size_t start = out->len;
    add_unit(out, (struct encoded){.text = part});
    if (unit.text.len > part.len)
        add_unit(&packed, unit);
    struct span printed = span_from(buf_span(out), start);
    size_t pack = packed.len - printed.len;
    if (packed.len > printed.len && packed.ptr[pack - 1] == '.' &&
        span_equal(span_from(buf_span(&packed), pack), printed)) {
        out->len = start;
        buf_add(out, buf_span(&packed));
    }
    buf_free(&packed);
}

/* The compiler brackets "(fun)" and "(été)", but not "let*" or "mod".  */
static bool is_spelled_right(struct span part, struct span ident)
{
    if (ident.len < part.len)
        return span_all(ident, is_lower);
    return span_all(part, is_word) && (part.len > strlen("lxor") || is_upper(part.ptr[0]));
}

void scope_print_parts(struct span parts, struct buf *out)
{
    while (parts.len) {
        struct span part = path_take_part(&parts), ident = path_unbracket(part);
        buf_add_char(out, '.');
        if (is_spelled_right(part, ident)) {
            buf_add(out, part);
            continue;
        }
        struct sink sink = sink_into(out, part.len);
        ocaml_print_ident((struct encoded){.text = ident}, &sink);
        sink_commit(out, &sink);
    }
}
