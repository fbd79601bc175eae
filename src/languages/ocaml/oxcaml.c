#include "languages/ocaml/oxcaml.h"

struct item {
    int tag;
    struct encoded name;
};

static bool is_anonymous(int tag)
{
    return is_one_of(tag, "LPZ");
}

static bool take_name(struct span *text, struct encoded *name)
{
    bool grouped = span_take(text, "u");
    uint32_t length;
    if (!span_to_u32(span_take_while(text, is_digit), &length) || length == 0 || length > text->len)
        return false;
    *name = (struct encoded){.text = span_head(*text, length)};
    *text = span_from(*text, length);
    if (grouped) {
        if (!span_find(name->text, '_'))
            return false;
        name->groups = span_take_field(&name->text, '_');
        name->escapes = ESCAPES_GROUPED;
    }
    struct encoded rest = *name;
    int c;
    do
        c = decode_next(&rest);
    while (c >= 0 && !is_control(c));
    return c == DECODED_END;
}

static bool take_ordinal(struct span *text, uint32_t *out)
{
    return span_to_u32(span_take_while(text, is_digit), out) && span_take(text, "_");
}

/* The revised scheme numbers what the first one names by its place, and ends in a stamp.  */
static bool is_revised(struct span items)
{
    return span_drop(&items, "_") && span_drop_while(&items, is_digit).len && span_ends(items, "D");
}

static bool take_item(struct span *text, bool revised, struct item *item)
{
    *item = (struct item){.tag = span_at(*text, 0)};
    *text = span_from(*text, 1);
    if (item->tag == 'I')
        return true;
    if (!revised || is_one_of(item->tag, "UMOF"))
        return is_one_of(item->tag, "UMOFLSP") && take_name(text, &item->name);

    uint32_t number;
    const char *digits = text->ptr;
    if (!is_one_of(item->tag, "DLSZP") || !take_ordinal(text, &number))
        return false;
    item->name.text = span_between(digits, text->ptr - 1);
    /* A partial application goes on to name its callee.  */
    for (struct encoded callee; item->tag == 'P' && number > 0; number--) {
        int tag = span_at(*text, 0);
        *text = span_from(*text, 1);
        if (!is_one_of(tag, "UMOF") || !take_name(text, &callee))
            return false;
    }
    return true;
}

/* "file_LINE_COL", where the file may be empty.  */
static void parse_place(struct encoded name, struct ocaml_place *place)
{
    struct span rest = name.text;
    if (!span_to_u32(span_drop_while(&rest, is_digit), &place->column) || !span_drop(&rest, "_") ||
        !span_to_u32(span_drop_while(&rest, is_digit), &place->line) || !span_drop(&rest, "_"))
        return;
    place->file = name;
    for (name.text = rest; decode_next(&name) >= 0;)
        place->file_length++;
}

/* The first scheme puts one of the two stamps inside the last name.  */
static struct encoded without_slot(struct encoded name)
{
    struct encoded bare = name;
    if (span_drop_while(&bare.text, is_digit).len && span_drop(&bare.text, "_") &&
        ocaml_is_ident(bare))
        return bare;
    return name;
}

static bool parse_suffix(struct span suffix, struct span *stamp)
{
    span_drop(&suffix, "_code");
    while (span_take(&suffix, "_"))
        if (!(*stamp = span_take_while(&suffix, is_digit)).len)
            return false;
    return suffix.len == 0;
}

bool oxcaml_parse(struct span body, struct ocaml_symbol *out)
{
    if (!span_starts(body, "U"))
        return false;
    bool revised = is_revised(body);
    struct item last = {0}, item;
    struct span rest = body;
    while (rest.len && rest.ptr[0] != '_') {
        if (!take_item(&rest, revised, &item))
            return false;
        bool ends = !rest.len || rest.ptr[0] == '_';
        if (item.tag == 'D')
            out->stamp = item.name.text;
        else if (!(ends && is_anonymous(last.tag) && decodes_to(without_slot(item.name), "fn")))
            last = item;
        else
            break;
        out->scopes = span_between(body.ptr, rest.ptr);
    }
    if (last.tag == 'I' || !parse_suffix(rest, &out->stamp))
        return false;
    out->kind = is_anonymous(last.tag) ? OCAML_LAMBDA : OCAML_FUNCTION;
    out->ident = !revised && out->stamp.len ? without_slot(last.name) : last.name;
    if (out->kind == OCAML_LAMBDA && !revised)
        parse_place(last.name, &out->place);
    return true;
}

void oxcaml_print_scopes(const struct ocaml_symbol *symbol, struct sink *sink)
{
    bool revised = is_revised(symbol->scopes);
    size_t start = sink->length;
    int previous = 0;
    struct item item;
    for (struct span rest = symbol->scopes; rest.len && take_item(&rest, revised, &item);) {
        bool last = item.name.text.ptr == symbol->ident.text.ptr;
        if (item.tag == 'D' || (last && symbol->kind == OCAML_LAMBDA))
            continue;
        if (item.tag == 'I') {
            /* A specialised copy is named for its origin, which follows.  */
            sink->length = start;
            continue;
        }
        if (sink->length > start)
            sink_char(sink, previous == 'O' && item.tag == 'F' ? '#' : '.');
        if (item.tag == 'U')
            ocaml_print_unit(item.name, sink);
        else if (item.tag == 'S')
            sink_text(sink, SPAN("(struct)"));
        else if (is_anonymous(item.tag))
            sink_text(sink, SPAN("(fun)"));
        else
            ocaml_print_ident(last ? symbol->ident : item.name, sink);
        previous = item.tag;
    }
}
