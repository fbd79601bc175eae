/* OCaml's row of the table of languages.  */
#include "languages/language.h"
#include "languages/native.h"
#include "languages/ocaml/buffered.h"
#include "languages/ocaml/ocaml.h"
#include "languages/ocaml/plain.h"
#include "languages/ocaml/waits.h"

static bool demangle(struct span symbol, bool allow_perf_form, struct demangled *out)
{
    if (ocaml_demangle_plain(symbol, allow_perf_form, out))
        return true;
    struct ocaml_symbol parsed;
    if (!ocaml_parse_either(symbol, allow_perf_form, &parsed))
        return false;
    struct sink name = sink_into(&out->name, symbol.len);
    out->is_opaque = ocaml_print_name(&parsed, &name);
    sink_commit(&out->name, &name);
    if (parsed.place.file_length) {
        struct sink file = sink_into(&out->file, symbol.len);
        sink_decoded(&file, parsed.place.file, parsed.place.file_length);
        sink_commit(&out->file, &file);
        out->line = parsed.place.line;
        /* The column tells lambdas apart, and unlike the stamp it is shared by their copies.  */
        buf_add_char(&out->stamp, 'c');
        buf_add_number(&out->stamp, parsed.place.column, 10);
    } else if (!out->is_opaque) {
        buf_add(&out->stamp, parsed.stamp);
    }
    return true;
}

static bool add_perf_form(struct span symbol, struct buf *out)
{
    struct sink sink = sink_into(out, symbol.len);
    bool differs = ocaml_print_perf_form(symbol, &sink);
    sink_commit(out, &sink);
    return differs;
}

static bool looks_cut(struct span text)
{
    struct ocaml_symbol parsed;
    if (span_starts(text, "caml") && is_upper(span_at(text, 4)))
        return !ocaml_parse(text, &parsed);
    return is_upper(span_at(text, 0)) && span_find(text, '.') &&
           native_without_clone(text).len == text.len && !ocaml_parse_perf_form(text, &parsed);
}

/* The runtime's markers stand for its own code.  */
static bool is_marker(struct span symbol)
{
    return !span_starts(symbol, "caml_") &&
           (drop_unit_word(&symbol, "code_begin") || drop_unit_word(&symbol, "code_end"));
}

/* The minor heap's size in words, and the space overhead; OCaml 4 and 5 read them alike.  The probe
   has values that no program would choose, and asks for each change and for the closing figures. */
static const struct collector_settings collector = {
    .prefix = "caml_",
    .variables = {"OCAMLRUNPARAM", "CAMLRUNPARAM"},
    .usual = (const char *const[]){"o=60", "o=200", "o=400", "s=1M", "s=8M", "s=32M", "s=1M,o=200",
                                   "s=8M,o=400", NULL},
    .probe = "s=320k,o=123,v=0x420",
    .answer = "minor_collections: ",
    .overrides =
        (const struct collector_override[]){{"New minor heap size", "s=", "minor heap size"},
                                            {"New space overhead", "o=", "space overhead"},
                                            {0}},
};

const struct language ocaml_language = {
    .name = "ocaml",
    .source_suffix = ".ml",
    .cues = (const struct cue[]){{{"c", "a", "m", "l"}}, {{"_", "C"}}, {{0}}},
    .frame_cues = (const struct cue[]){{{" ", CAPITALS}}, {{0}}},
    .prefixes = (const char *const[]){"caml", "_caml", "_Caml", "__Caml", NULL},
    .demangle = demangle,
    .add_perf_form = add_perf_form,
    .is_marker = is_marker,
    .looks_cut = looks_cut,
    .unit_code = ".entry",
    .waiting_places = ocaml_waiting_places,
    .runtime_map = "ocaml-runtime.map",
    .collector = &collector,
    .library = {{"../lib/ocaml", "../lib64/ocaml"}, "OCAMLLIB", "stdlib", "stdlib.cmi"},
};
