/* The table of languages with one more row.  Linked into mlfilt and mlannotate in place of their
   own, it shows that nothing else needs to know of a language.  A symbol is "toyQ", a module, "Q",
   a function, "Q", its line and "z".  */
#include "languages/language.h"

static bool demangle(struct span symbol, bool allow_perf_form, struct demangled *out)
{
    (void)allow_perf_form;
    if (!span_take(&symbol, "toyQ") || !span_drop(&symbol, "z"))
        return false;
    struct span module = span_take_field(&symbol, 'Q'), function = span_take_field(&symbol, 'Q');
    if (!span_to_u32(symbol, &out->line))
        return false;
    buf_printf(&out->name, "%.*s.%.*s", SPAN_ARG(module), SPAN_ARG(function));
    buf_printf(&out->file, "%s%.*s.toy", span_is(module, "Lib") ? "$(TOY_LIB)/" : "",
               SPAN_ARG(module));
    return true;
}

static bool looks_cut(struct span text)
{
    return span_starts(text, "toyQ") && !span_ends(text, "z");
}

static const struct language toy_language = {
    .name = "toy",
    .cues = (const struct cue[]){{{"t", "o", "y", "Q"}}, {{0}}},
    .prefixes = (const char *const[]){"toyQ", NULL},
    .demangle = demangle,
    .looks_cut = looks_cut,
    .runtime_map = "toy-runtime.map",
    .library = {.folders = {"../lib/toy"}, .variable = "TOY_LIB"},
};

extern const struct language mlton_language, ocaml_language;

const struct language *const languages[] = {&mlton_language, &ocaml_language, &toy_language, NULL};
