/* Reads a dump.  If it is accepted, makes up a program with its labels, writes that program's
   map, and requires the map's reader to accept the result.  */
#include "image/mlton/entries.h"
#include "image/mlton/layout.h"
#include "image/mlton/match.h"
#include "languages/mlton.h"
#include "map/map.h"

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

static void check_map(const struct binary *binary, const struct code *code, const struct dump *dump)
{
    struct writer out = {.fd = memory_file("", 0), .name = "map"};
    struct map_writer writer = {.out = &out, .binary = binary};
    struct describer describer = {.writer = &writer, .dump = dump};
    map_writer_begin(&writer, "mlton");
    write_entries(&describer, binary, code);
    writer_flush(&out);

    struct buf text = {0};
    if (lseek(out.fd, 0, SEEK_SET) != 0 || read_whole(out.fd, SIZE_MAX, &text) != 0)
        abort();
    struct map *map = map_parse("map", text);
    if (!map)
        abort();
    map_free(map);
    describer_free(&describer);
    map_writer_free(&writer);
    buf_free(&out.buf);
    close(out.fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = {.fd = memory_file(data, size), .name = "dump"};
    struct dump dump = {0};
    if (dump_read(&dump, &input)) {
        struct binary binary = {.path = "program"};
        struct intern names = {0};
        struct code code = {0};
        make_program(&binary, &names, &dump);
        layout_read(&code, &binary, binary.symbols.items);
        if (match_dump(&code, &binary, &dump))
            check_map(&binary, &code, &dump);
        code_free(&code);
        intern_free(&names);
        ARRAY_FREE(binary.symbols);
    }
    dump_free(&dump);
    reader_close(&input);
    return 0;
}
