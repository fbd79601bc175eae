/* Reads a dump.  If it is accepted, makes up a program with its labels, writes that program's
   map, and requires the map's reader to accept the result.  What follows a form feed is the
   program's assembly.  */
#include "languages/mlton/labels.h"
#include "map/map.h"
#include "mapmaker/mlton/pieces.h"
#include "mapmaker/mlton/steps.h"

#include <libiberty.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int memory_file(const void *data, size_t size)
{
    int fd = memfd_create("fuzz", 0);
    if (fd < 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
        abort();
    return fd;
}

/* A linker gives no two symbols one name.  */
static void add_symbol(struct binary *binary, struct intern *names, struct span label,
                       enum binding binding)
{
    struct buf spelled = {0};
    mlton_spell(label, &spelled);
    uint32_t known = intern_count(names), id = intern_add(names, 0, buf_span(&spelled));
    buf_free(&spelled);
    /* Some blocks share an address.  */
    uint64_t address = binary->symbols.count ? ARRAY_LAST(binary->symbols).address : 0;
    address += binding == BINDING_GLOBAL || id % 2;
    if (id == known && span_all(intern_text(names, id), is_word))
        *ARRAY_PUSH(binary->symbols) = (struct binary_symbol){.name = intern_text(names, id),
                                                              .address = address,
                                                              .binding = binding,
                                                              .is_code = true};
}

static void make_program(struct binary *binary, struct intern *names, const struct dump *dump)
{
    add_symbol(binary, names, SPAN("MLton_jumpToSML"), BINDING_GLOBAL);
    uint32_t function = NO_ID;
    for (uint32_t id = 0; id < dump->blocks.count; id++) {
        if (dump->blocks.items[id].function != function) {
            function = dump->blocks.items[id].function;
            add_symbol(binary, names, dump->functions.items[function].label, BINDING_GLOBAL);
        }
        add_symbol(binary, names, intern_text(&dump->labels, id), BINDING_LOCAL);
    }
}

/* In place of an assembler, each point is a byte after the one before.  */
static void add_pieces(struct code *code, const struct dump *dump, struct span assembly)
{
    struct reader input = {.fd = memory_file(assembly.ptr, assembly.len), .name = "assembly"};
    struct assembly_listing listing = {0};
    if (listing_read(&listing, &input)) {
        uint32_t *labels = XNEWVEC(uint32_t, intern_count(&listing.names));
        for (uint32_t name = 0; name < intern_count(&listing.names); name++) {
            labels[name] = NO_ID;
            for (uint32_t i = 0; i < code->labels.count; i++)
                if (span_equal(code->labels.items[i].name, intern_text(&listing.names, name)))
                    labels[name] = i;
        }
        uint32_t *offsets = XNEWVEC(uint32_t, listing.point_count);
        for (uint32_t point = 0; point < listing.point_count; point++)
            offsets[point] = point;
        pieces_add(code, dump, &listing,
                   &(struct piece_placement){labels, offsets, 0, listing.point_count});
        free(labels);
        free(offsets);
    }
    listing_free(&listing);
    reader_close(&input);
}

static void check_map(const struct binary *binary, const struct code *code, const struct dump *dump)
{
    struct writer out = {.fd = memory_file("", 0), .name = "map"};
    struct map_writer writer = {.out = &out, .binary = binary};
    write_entries(&writer, binary, code, dump);
    writer_flush(&out);

    struct buf text = {0};
    if (lseek(out.fd, 0, SEEK_SET) != 0 || read_whole(out.fd, SIZE_MAX, &text) != 0)
        abort();
    struct map *map = map_parse("map", text);
    if (!map)
        abort();
    map_free(map);
    map_writer_free(&writer);
    buf_free(&out.buf);
    close(out.fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span assembly = {(const char *)data, size}, text = span_take_field(&assembly, '\f');
    struct reader input = {.fd = memory_file(text.ptr, text.len), .name = "dump"};
    struct dump dump = {.keeps_statements = assembly.len > 0};
    if (dump_read(&dump, &input)) {
        struct binary binary = {.path = "program"};
        struct intern names = {0};
        struct code code = {0};
        make_program(&binary, &names, &dump);
        layout_read(&code, &binary, binary.symbols.items);
        if (match_dump(&code, &binary, &dump)) {
            if (assembly.len)
                add_pieces(&code, &dump, assembly);
            check_map(&binary, &code, &dump);
        }
        code_free(&code);
        intern_free(&names);
        ARRAY_FREE(binary.symbols);
    }
    dump_free(&dump);
    reader_close(&input);
    return 0;
}
