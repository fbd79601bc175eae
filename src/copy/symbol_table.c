/* The copy's .symtab and .dynsym.  */
#include "copy/plan.h"
#include "elf/symbols.h"
#include "languages/language.h"

#include <libiberty.h>

struct named_run {
    uint64_t start, end;
};

struct symtab_writer {
    const struct copy_file *file;
    const struct copy_symbols *copy;
    struct copy_section *symbols, *strings;
    ARRAY(struct named_run) runs; /* of new symbols without a gap; MLton's code is one */
};

static void list_runs(struct symtab_writer *writer)
{
    ARRAY_EACH (symbol, writer->copy->symbols)
        if (writer->runs.count && ARRAY_LAST(writer->runs).end == symbol->start)
            ARRAY_LAST(writer->runs).end = symbol->end;
        else
            *ARRAY_PUSH(writer->runs) = (struct named_run){symbol->start, symbol->end};
}

static bool is_named(const struct symtab_writer *writer, uint64_t address)
{
    const struct named_run *run = ARRAY_FIND_START(writer->runs, start, address);
    return run && address < run->end;
}

static struct copy_section *find_table(const struct copy_file *file, uint32_t type)
{
    ARRAY_EACH (section, file->sections)
        if ((*section)->header.sh_type == type && (*section)->header.sh_link &&
            (*section)->header.sh_link < file->sections.count)
            return *section;
    return NULL;
}

static struct copy_section *strings_of(const struct copy_file *file,
                                       const struct copy_section *table)
{
    return file->sections.items[table->header.sh_link];
}

static bool take_symbol(struct span *table, Elf64_Sym *out)
{
    if (table->len < sizeof *out)
        return false;
    memcpy(out, table->ptr, sizeof *out);
    *table = span_from(*table, sizeof *out);
    return true;
}

/* Whether it would compete with a new symbol.  */
static bool is_replaced(const struct symtab_writer *writer, const Elf64_Sym *symbol,
                        struct span strings)
{
    if (symbol->st_shndx >= writer->file->sections.count ||
        !(writer->file->sections.items[symbol->st_shndx]->header.sh_flags & SHF_EXECINSTR) ||
        ELF64_ST_TYPE(symbol->st_info) == STT_SECTION || symbol->st_name >= strings.len)
        return false;
    if (is_named(writer, symbol->st_value))
        return strings.ptr[symbol->st_name] != '$'; /* which marks code and data on ARM */
    struct span rest = span_from(strings, symbol->st_name), name = span_take_field(&rest, '\0');
    const struct language *language = language_of_prefix(name);
    return !symbol->st_size && language && language->is_marker && language->is_marker(name);
}

/* Tools read this table too, but perf prefers any symbol to a weak one, and valgrind skips those
   without a type.  The loader minds neither.  To take them out would make strip write a program
   that crashes.  */
static void weaken_exported(const struct symtab_writer *writer, struct copy_section *table)
{
    struct span strings = strings_of(writer->file, table)->kept, rest = table->kept;
    table->kept = NO_TEXT;
    for (Elf64_Sym symbol; take_symbol(&rest, &symbol);) {
        if (ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL && is_replaced(writer, &symbol, strings))
            symbol.st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE);
        buf_add(&table->added, BYTES_OF(symbol));
    }
}

static uint32_t add_name(const struct symtab_writer *writer, struct span name)
{
    size_t offset = copy_section_size(writer->strings);
    buf_add(&writer->strings->added, name);
    buf_add_char(&writer->strings->added, '\0');
    return (uint32_t)offset;
}

/* With an END of START, it is a hidden label.  */
static void add_code_symbol(const struct symtab_writer *writer, uint32_t name, uint64_t start,
                            uint64_t end)
{
    ARRAY_EACH (section, writer->file->sections) {
        const Elf64_Shdr *header = &(*section)->header;
        if (!(header->sh_flags & SHF_EXECINSTR) || start - header->sh_addr >= header->sh_size)
            continue;
        uint64_t bound = header->sh_addr + header->sh_size;
        Elf64_Sym symbol = {.st_name = name,
                            .st_info =
                                ELF64_ST_INFO(STB_LOCAL, end > start ? STT_FUNC : STT_NOTYPE),
                            .st_other = end > start ? STV_DEFAULT : STV_HIDDEN,
                            .st_shndx = (Elf64_Section)(*section)->index,
                            .st_value = start,
                            .st_size = (end < bound ? end : bound) - start};
        buf_add(&writer->symbols->added, BYTES_OF(symbol));
        return;
    }
}

static void add_named(const struct symtab_writer *writer)
{
    const struct copy_symbols *copy = writer->copy;
    uint32_t *names = xcalloc(intern_count(&copy->names), sizeof *names);
    ARRAY_EACH (symbol, copy->symbols) {
        uint32_t *name = &names[symbol->function];
        if (!*name)
            *name = add_name(writer, intern_text(&copy->names, symbol->function));
        add_code_symbol(writer, *name, symbol->start, symbol->end);
    }
    free(names);
}

/* The word before one is no instruction, and objdump finds its step again only at a symbol.  perf
   passes over a hidden label, and other tools over a name like this.  */
static void add_return_points(const struct symtab_writer *writer, const struct block_facts *facts)
{
    uint32_t name = add_name(writer, SPAN(".Lreturn"));
    ARRAY_EACH (block, writer->copy->blocks)
        if (facts[block - writer->copy->blocks.items].frame_size)
            add_code_symbol(writer, name, block->start, block->start);
}

/* A stripped program's map may still know its C functions.  */
static void add_unnamed(const struct symtab_writer *writer, const struct map *map)
{
    ARRAY_EACH (block, writer->copy->blocks) {
        if (block->function != NO_ID)
            continue;
        struct map_entry entry;
        map_entry_at(map, map->text.ptr + block->line_start, &entry);
        add_code_symbol(writer, add_name(writer, entry.symbol), block->start, block->end);
    }
}

/* The table's header says where its local symbols end.  */
static void add_others(const struct symtab_writer *writer, struct span table, struct span strings)
{
    struct buf *out = &writer->symbols->added;
    writer->symbols->header.sh_info = (Elf64_Word)(out->len / sizeof(Elf64_Sym));
    table = span_from(table, table.len ? sizeof(Elf64_Sym) : 0);
    for (Elf64_Sym symbol; take_symbol(&table, &symbol);) {
        if (is_replaced(writer, &symbol, strings))
            continue;
        buf_add(out, BYTES_OF(symbol));
        if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL)
            writer->symbols->header.sh_info = (Elf64_Word)(out->len / sizeof symbol);
    }
}

/* The relocations that "ld --emit-relocs" leaves know symbols by their numbers.  */
static void retire_users(const struct copy_file *file, const struct copy_section *table)
{
    ARRAY_EACH (section, file->sections)
        if ((*section)->header.sh_link == table->index &&
            !((*section)->header.sh_flags & SHF_ALLOC))
            copy_section_retire(*section);
}

void replace_symbols(const struct copy_plan *plan, struct copy_file *file)
{
    struct copy_section *whole = find_table(file, SHT_SYMTAB);
    struct copy_section *exported = find_table(file, SHT_DYNSYM);
    const struct copy_section *base = whole ? whole : exported;
    struct span table = base ? base->kept : NO_TEXT;
    struct span strings = base ? strings_of(file, base)->kept : SPAN("\0");
    copy_file_section(file, ORIGINAL_SYMBOLS_SECTION)->kept = whole ? table : NO_TEXT;
    copy_file_section(file, ORIGINAL_STRINGS_SECTION)->kept = whole ? strings : NO_TEXT;

    struct symtab_writer writer = {file,
                                   &plan->copy,
                                   whole ? whole : copy_file_section(file, ".symtab"),
                                   whole ? strings_of(file, whole)
                                         : copy_file_section(file, ".strtab"),
                                   {0}};
    list_runs(&writer);
    retire_users(file, writer.symbols);
    writer.strings->header.sh_type = SHT_STRTAB;
    writer.strings->kept = strings;
    writer.symbols->header = (Elf64_Shdr){.sh_name = writer.symbols->header.sh_name,
                                          .sh_type = SHT_SYMTAB,
                                          .sh_link = writer.strings->index,
                                          .sh_addralign = sizeof(Elf64_Addr),
                                          .sh_entsize = sizeof(Elf64_Sym)};
    writer.symbols->kept = NO_TEXT;
    buf_fill(&writer.symbols->added, 0, sizeof(Elf64_Sym));
    add_named(&writer);
    add_return_points(&writer, plan->facts);
    if (!whole)
        add_unnamed(&writer, plan->map);
    add_others(&writer, table, strings);
    if (exported)
        weaken_exported(&writer, exported);
    ARRAY_FREE(writer.runs);
}
