#include "languages/native.h"

#include "base/limits.h"
#include "languages/bounded.h"

#include <demangle.h>

/* C++, Rust, D, and global constructors.  */
const struct cue native_cues[] = {{{"_", "ZRDG"}}, {{0}}};

bool native_set_style(struct native_options *options, const char *name)
{
    options->style = cplus_demangle_name_to_style(name);
    return options->style != unknown_demangling;
}

bool native_is_off(const struct native_options *options)
{
    return options->style == no_demangling;
}

bool native_takes_any_word(const struct native_options *options)
{
    return options->types || options->style == gnat_demangling;
}

static int libiberty_flags(const struct native_options *options)
{
    return DMGL_ANSI | (options->no_params ? 0 : DMGL_PARAMS) |
           (options->no_verbose ? 0 : DMGL_VERBOSE) | (options->types ? DMGL_TYPES : 0) |
           (options->no_recursion_limit ? DMGL_NO_RECURSE_LIMIT : 0) |
           (options->style ? options->style : DMGL_AUTO);
}

enum native_result native_demangle(const struct native_options *options, struct span symbol,
                                   struct buf *out)
{
    bool dotted = span_take(&symbol, ".");
    if (!dotted)
        span_take(&symbol, "$");
    if (options->strip_underscore)
        span_take(&symbol, "_");
    if (native_is_off(options) || !symbol.len || symbol.len > LIMIT_SYMBOL ||
        span_find(symbol, '\0') || (symbol.ptr[0] != '_' && !native_takes_any_word(options)))
        return NATIVE_UNKNOWN;

    char terminated[LIMIT_SYMBOL + 1];
    memcpy(terminated, symbol.ptr, symbol.len);
    terminated[symbol.len] = '\0';
    size_t start = out->len;
    if (dotted)
        buf_add_char(out, '.');
    enum native_result result = demangle_bounded(terminated, libiberty_flags(options), out);
    if (result != NATIVE_NAMED)
        out->len = start;
    return result;
}

static bool drop_clone(struct span *symbol)
{
    static const char *const kinds[] = {".cold", ".part",     ".isra",       ".constprop",
                                        ".llvm", ".lto_priv", ".localalias", ".__uniq"};
    struct span rest = *symbol;
    /* perf has already demangled C++.  */
    bool bracketed = span_drop(&rest, "]");
    if (span_drop_while(&rest, is_digit).len && !span_drop(&rest, "."))
        return false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_drop(&rest, kinds[i])) {
            if ((bracketed && !span_drop(&rest, " [clone ")) || !rest.len)
                return false;
            *symbol = rest;
            return true;
        }
    }
    return false;
}

struct span native_without_clone(struct span symbol)
{
    while (span_find(symbol, '.') && drop_clone(&symbol))
        continue;
    return symbol;
}
