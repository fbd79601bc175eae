#include "image/ocaml/scope.h"

#include "demangle/buffered.h"
#include "demangle/ocaml.h"

/* An operator is in brackets, and may have dots and more brackets inside.  */
struct span scope_take_part(struct span *scope)
{
    size_t length = 0;
    for (size_t depth = 0; length < scope->len && (depth || scope->ptr[length] != '.'); length++)
        if (scope->ptr[length] == '(')
            depth++;
        else if (scope->ptr[length] == ')' && depth)
            depth--;
    struct span part = span_head(*scope, length);
    *scope = span_from(*scope, length + 1);
    return part;
}

struct span scope_last_part(struct span scope)
{
    struct span part = scope;
    while (scope.len)
        part = scope_take_part(&scope);
    return part;
}

struct span scope_parent(struct span scope)
{
    struct span parent = span_between(scope.ptr, scope_last_part(scope).ptr);
    span_drop(&parent, ".");
    return parent;
}

static struct span without_brackets(struct span part)
{
    struct span inside = part;
    return span_take(&inside, "(") && span_drop(&inside, ")") ? inside : part;
}

bool scope_part_is(struct span part, struct span ident)
{
    return span_equal(without_brackets(part), ident);
}

struct span scope_through(struct span scope, struct span ident)
{
    struct span rest = scope, found = NO_TEXT;
    for (scope_take_part(&rest); rest.len;) {
        struct span part = scope_take_part(&rest);
        if (scope_part_is(part, ident))
            found = span_between(scope.ptr, span_end(part));
    }
    return found;
}

struct span scope_modules(struct span scope)
{
    struct span rest = scope, last = scope_take_part(&rest);
    while (is_upper(span_at(rest, 0)))
        last = scope_take_part(&rest);
    return span_between(scope.ptr, span_end(last));
}

bool scope_holds(struct span outer, struct span inner)
{
    return span_equal(span_head(inner, outer.len), outer) &&
           (inner.len == outer.len || is_one_of(inner.ptr[outer.len], ".#"));
}

static void print_unit(struct span first_part, struct span unit, struct buf *out)
{
    size_t start = out->len;
    struct sink sink = sink_into(out, first_part.len);
    ocaml_print_unit((struct encoded){.text = first_part}, &sink);
    sink_commit(out, &sink);
    struct span printed = span_from(buf_span(out), start);
    size_t pack = unit.len - printed.len;
    if (unit.len > printed.len && unit.ptr[pack - 1] == '.' &&
        span_equal(span_from(unit, pack), printed)) {
        out->len = start;
        buf_add(out, unit);
    }
}

void scope_print(struct span scope, struct span unit, struct buf *out)
{
    print_unit(scope_take_part(&scope), unit, out);
    while (scope.len) {
        struct span part = scope_take_part(&scope), ident = without_brackets(part);
        struct sink sink = sink_into(out, part.len);
        sink_char(&sink, '.');
        /* The compiler brackets "(fun)" and "(été)", but not "let*" or "mod".  */
        if (ident.len < part.len && span_all(ident, is_lower))
            sink_text(&sink, part);
        else
            ocaml_print_ident((struct encoded){.text = ident}, &sink);
        sink_commit(out, &sink);
    }
}
