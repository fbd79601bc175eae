#include "languages/ocaml/mlfilt.h"

#include "languages/ocaml/ocaml.h"

static void print_place(const struct ocaml_place *place, struct sink *sink)
{
    sink_text(sink, SPAN(" ["));
    sink_decoded(sink, place->file, place->file_length);
    sink_char(sink, ':');
    uint32_t power = 1;
    while (place->line / power >= 10)
        power *= 10;
    for (; power; power /= 10)
        sink_char(sink, '0' + (int)(place->line / power % 10));
    sink_char(sink, ']');
}

size_t mlfilt_demangle(const char *symbol, size_t length, char *out, size_t capacity,
                       unsigned flags)
{
    struct span text = length ? (struct span){symbol, length} : NO_TEXT;
    struct sink sink = {.out = out, .capacity = capacity};
    struct ocaml_symbol parsed;
    if (ocaml_parse_either(text, flags & MLFILT_PERF_FORM, &parsed)) {
        bool stamped = ocaml_print_name(&parsed, &sink);
        if (parsed.place.file_length && !(flags & MLFILT_NO_LOCATION)) {
            print_place(&parsed.place, &sink);
        } else if ((flags & MLFILT_KEEP_STAMP) && parsed.stamp.len && !stamped) {
            sink_char(&sink, '_');
            sink_text(&sink, parsed.stamp);
        }
    }
    if (capacity)
        out[sink.length < capacity ? sink.length : capacity - 1] = '\0';
    return sink.length;
}
