/* One symbol, through libmlfilt and through every demangler and spelling of the programs.  */
#include "base/text.h"
#include "languages/ocaml/mlfilt.h"
#include "languages/ocaml/ocaml.h"
#include "names/name_cache.h"

#include <assert.h>

/* The name is printable UTF-8, and a buffer of any size gets the start of it.  */
static void check_library(struct span symbol, unsigned flags)
{
    size_t length = mlfilt_demangle(symbol.ptr, symbol.len, NULL, 0, flags);
    char *whole = malloc(length + 1), *half = malloc(length / 2 + 1);
    assert(mlfilt_demangle(symbol.ptr, symbol.len, whole, length + 1, flags) == length);
    assert(mlfilt_demangle(symbol.ptr, symbol.len, half, length / 2 + 1, flags) == length);
    assert(strlen(whole) == length && strlen(half) == length / 2);
    assert(memcmp(whole, half, length / 2) == 0);

    struct buf json = {0};
    add_json_string(&json, span_of(whole));
    bool was_replaced =
        span_search(buf_span(&json), "\ufffd") && !span_search(span_of(whole), "\ufffd");
    assert(!was_replaced);
    for (size_t i = 0; i < length; i++)
        assert(!is_control((unsigned char)whole[i]));
    buf_free(&json);
    free(whole);
    free(half);
}

static void check_programs(struct span text, const char *style)
{
    struct name_cache names = {.spelling.keep_original = text.len % 2};
    names.resolver.native.types = text.len % 3 == 0;
    native_set_style(&names.resolver.native, style);
    struct span frame =
        name_cache_spell(&names, (struct symbol){text, NO_TEXT, FORM_PERF}, STYLE_FRAME);
    assert(!span_find(frame, ';'));
    name_cache_spell(&names, (struct symbol){text, NO_TEXT, FORM_WORD}, STYLE_TEXT);
    name_cache_free(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span symbol = {(const char *)data, size};
    check_library(symbol, 0);
    check_library(symbol, MLFILT_PERF_FORM | MLFILT_KEEP_STAMP | MLFILT_NO_LOCATION);
    struct ocaml_symbol parsed;
    ocaml_parse_in_unit(symbol, size / 2, &parsed);
    check_programs(symbol, span_starts(symbol, "_D") ? "dlang" : size % 8 ? "auto" : "gnat");
    return 0;
}
