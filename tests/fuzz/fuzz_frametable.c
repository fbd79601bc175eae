/* A frametable with the names that follow it, read in each layout, and its scopes printed.  */
#include "languages/ocaml/frametable.h"
#include "mapmaker/ocaml/scope.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static bool lies_in(struct span part, struct span whole)
{
    return !part.len || (part.ptr >= whole.ptr && span_end(part) <= span_end(whole));
}

static void check_scope(struct span scope, struct buf *printed)
{
    struct span parent = scope_parent(scope), last = path_last_part(scope);
    require(lies_in(parent, scope) && lies_in(last, scope) && parent.len < scope.len);
    require(!parent.len || scope_holds(parent, scope));
    require(lies_in(scope_modules(scope), scope) && lies_in(scope_through(scope, last), scope));
    printed->len = 0;
    scope_print_unit(path_take_part(&scope), (struct encoded){.text = SPAN("Pack__Seed")}, printed);
    scope_print_parts(scope, printed);
    require(!span_find(buf_span(printed), '\t') && !span_find(buf_span(printed), '\n'));
}

static void check_layout(struct span bytes, enum frame_layout layout)
{
    /* Sites may share one long scope, and checking each would only be slow.  */
    enum { MOST_CHECKED = 64 };
    frame_sites sites = {0}, inlined = {0};
    frame_sizes sizes = {0};
    struct buf printed = {0};
    enum frametable_result result = frametable_read(bytes, layout, &sites, &inlined);
    require(result == FRAMETABLE_READ || sites.count == 0);
    require(result != FRAMETABLE_IS_NEWER || layout == LAYOUT_4_11);
    require(sites.count <= bytes.len / sizeof(uint32_t));
    ARRAY_EACH (site, sites) {
        require(site->scope.len && lies_in(site->scope, bytes) && lies_in(site->file, bytes));
        if (site - sites.items < MOST_CHECKED)
            check_scope(site->scope, &printed);
    }
    buf_free(&printed);
    require(frametable_read_sizes(bytes, layout, &sizes) || !sizes.count);
    ARRAY_EACH (frame, sizes)
        require(frame->size >= sizeof(uint64_t));
    ARRAY_FREE(sizes);
    ARRAY_FREE(inlined);
    ARRAY_FREE(sites);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {(const char *)data, size};
    check_layout(bytes, LAYOUT_4_10);
    check_layout(bytes, LAYOUT_4_11);
    check_layout(bytes, LAYOUT_5_2);
    return 0;
}
