#include "elf/plt.h"

#include "base/bytes.h"
#include "base/intern.h"
#include "elf/symbols.h"

#include <limits.h>

/* Of "jmp *SLOT(%rip)" and "push SLOT(%rip)".  */
enum { INSTRUCTION_SIZE = 6 };
enum { USUAL_STUB_SIZE = 16 };

/* The slots of the offset table that the loader fills with functions, and the name of each.  */
struct plt_slots {
    struct intern addresses;
    ARRAY(struct span) names;
};

static struct span name_of_target(const struct binary *binary, const GElf_Shdr *table,
                                  const GElf_Rela *relocation)
{
    /* The file's own function, whose version is chosen when it is loaded.  */
    if (GELF_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE) {
        uint64_t chooser = (uint64_t)relocation->r_addend;
        const struct binary_symbol *own = ARRAY_FIND_START(binary->symbols, address, chooser);
        return own && own->address == chooser ? own->name : NO_TEXT;
    }
    Elf_Scn *symbols = elf_getscn(binary->elf, table->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    const char *name =
        gelf_getshdr(symbols, &header) && gelf_getsym(elf_getdata(symbols, NULL),
                                                      (int)GELF_R_SYM(relocation->r_info), &symbol)
            ? elf_strptr(binary->elf, header.sh_link, symbol.st_name)
            : NULL;
    return name ? span_of(name) : NO_TEXT;
}

static void list_slots(struct plt_slots *slots, const struct binary *binary)
{
    GElf_Shdr header;
    GElf_Rela relocation;
    ARRAY_EACH (section, binary->sections) {
        if (!gelf_getshdr(section->section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Data *data = elf_getdata(section->section, NULL);
        for (int i = 0; i < INT_MAX && gelf_getrela(data, i, &relocation); i++) {
            uint64_t type = GELF_R_TYPE(relocation.r_info);
            if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
                 type == R_X86_64_IRELATIVE) &&
                intern_add(&slots->addresses, 0, BYTES_OF(relocation.r_offset)) ==
                    slots->names.count)
                *ARRAY_PUSH(slots->names) = name_of_target(binary, &header, &relocation);
        }
    }
}

static void add_stub(struct binary *binary, const struct plt_slots *slots, uint64_t address,
                     struct span code)
{
    const char *jump = span_search(code, "\xff\x25");
    if (!jump || span_end(code) - jump < INSTRUCTION_SIZE)
        return;
    uint64_t slot = address + (uint64_t)(jump - code.ptr + INSTRUCTION_SIZE + int32_at(jump + 2));
    uint32_t id = intern_find(&slots->addresses, 0, BYTES_OF(slot));
    if (id >= slots->names.count || !slots->names.items[id].len)
        return;
    struct span target = slots->names.items[id];
    target = span_take_field(&target, '@');
    char *name = format_text("%.*s@plt", SPAN_ARG(target));
    struct span kept = arena_copy(&binary->made_names, (struct span){name, strlen(name) + 1});
    *ARRAY_PUSH(binary->symbols) = (struct binary_symbol){span_of(kept.ptr), address, code.len,
                                                          .is_code = true, .is_function = true};
    free(name);
}

void plt_add_symbols(struct binary *binary)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    if (binary->machine != EM_X86_64)
        return;
    struct plt_slots slots = {0};
    list_slots(&slots, binary);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        GElf_Shdr header;
        struct binary_section *section = gelf_getshdr(section_named(binary->elf, names[i]), &header)
                                             ? binary_section_at(binary, header.sh_addr)
                                             : NULL;
        if (!section)
            continue;
        section->is_plt = true;
        struct span code = binary_bytes_at(binary, section->address);
        /* A jump and two bytes of padding may be all that there is to a stub.  */
        bool is_short = span_starts(span_from(code, INSTRUCTION_SIZE), "\x66\x90");
        size_t size = is_short ? USUAL_STUB_SIZE / 2 : USUAL_STUB_SIZE;
        for (size_t at = 0; at < code.len; at += size)
            add_stub(binary, &slots, section->address + at, span_head(span_from(code, at), size));
    }
    symbols_sort(binary);
    intern_free(&slots.addresses);
    ARRAY_FREE(slots.names);
}

/* At its first call, a stub pushes its number and jumps to the section's start.  The code there
   pushes one more word, and jumps to the loader.  */
uint32_t plt_frame_size(struct binary *binary, uint64_t address)
{
    const struct binary_section *section = binary_section_at(binary, address);
    if (!section || !section->is_plt)
        return 0;
    struct span code = binary_bytes_at(binary, address);
    if (span_starts(code, "\xe9") || span_starts(code, "\xf2\xe9") || span_starts(code, "\xff\x35"))
        return 2 * sizeof(uint64_t);
    bool has_two = address == section->address + INSTRUCTION_SIZE &&
                   span_starts(binary_bytes_at(binary, section->address), "\xff\x35");
    return (has_two ? 3U : 1U) * (uint32_t)sizeof(uint64_t);
}
