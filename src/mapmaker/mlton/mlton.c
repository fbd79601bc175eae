/* The map of a program that MLton compiled.  */
#include "base/diag.h"
#include "languages/mlton/labels.h"
#include "mapmaker/make_map.h"
#include "mapmaker/mlton/steps.h"

#include <libiberty.h>
#include <unistd.h>

static bool recognise(const struct binary *binary)
{
    return layout_find_gate(binary) || has_chunks(binary);
}

static bool read_code(struct code *code, struct binary *binary)
{
    const struct binary_symbol *gate = layout_find_gate(binary);
    if (!gate)
        return chunks_read(code, binary);
    layout_read(code, binary, gate);
    return code->labels.count ||
           diag_fail(binary->path, 0, "its ML code has no labels; use a copy that is not stripped");
}

static bool use_dump(struct dump *dump, const char *path, struct code *code, struct binary *binary)
{
    struct reader input;
    bool read = reader_open(&input, path) && dump_read(dump, &input);
    reader_close(&input);
    return read && match_dump(code, binary, dump);
}

static bool write_map(struct binary *binary, const struct map_request *request,
                      struct map_writer *writer)
{
    const char *dump_path = request->dump, *assembly = request->assembly;
    char *usual_path = concat(binary->path, MLTON_DUMP_SUFFIX, NULL);
    if (!dump_path && access(usual_path, F_OK) == 0)
        dump_path = usual_path;

    struct code code = {0};
    struct dump dump = {.keeps_statements = assembly != NULL};
    bool known = read_code(&code, binary) &&
                 (!dump_path || !code.labels.count || use_dump(&dump, dump_path, &code, binary));
    if (known) {
        if (!dump_path && code.labels.count)
            diag_note_at(binary->path, 0,
                         "no dump, so only compiled functions are named; for source functions and "
                         "lines, compile with mlton-map, or with '-profile drop -keep-pass "
                         "implementProfiling' and see --rssa");
        if (assembly && !code.is_native)
            diag_note_at(binary->path, 0, "its code was generated as C, so --assembly is not used");
        else if (assembly && dump_path)
            assembly_read(&code, binary, &dump, assembly);
        write_entries(writer, binary, &code, &dump);
    }
    dump_free(&dump);
    code_free(&code);
    free(usual_path);
    return known;
}

const struct map_maker mlton_maker = {"Missing -- at end of @MLton args.\n", true, recognise,
                                      write_map};
