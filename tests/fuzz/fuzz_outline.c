/* Any text, as the OCaml source of a unit.  */
#include "mapmaker/ocaml/outline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct outline outline = {0};
    outline_read(&outline, (struct span){(const char *)data, size});
    ARRAY_EACH (function, outline.functions)
        if (function->path >= intern_count(&outline.paths) ||
            position_compare(function->from, function->to) > 0)
            abort();
    outline_free(&outline);
    return 0;
}
