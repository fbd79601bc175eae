#include "unwind/code_rules.h"

#include "elf/code_symbols.h"
#include "elf/plt.h"
#include "unwind/prologue.h"

#include <libiberty.h>

enum { LONGEST_CALL = 7 };

static struct code_rules *rules_of(const struct mapping *mapping, struct memory *memory)
{
    struct mapped_elf *file = mapping->file;
    if (file->rules)
        return file->rules;
    struct code_rules *rules = file->rules = xcalloc(1, sizeof *rules);
    if (!mapped_file_load(file))
        return rules;
    rules->cfi.sources[0] = dwarf_getcfi_elf(file->binary.elf);
    rules->has_debug_frames = section_named(file->binary.elf, ".debug_frame") ||
                              section_named(file->binary.debug_elf, ".debug_frame");
    rules->has_ocaml = frame_sizes_read(&rules->frame_sizes, &file->binary);
    binary_detach(&file->binary);
    if (mlton_stack_find(&rules->mlton, file->binary.symbols.items, file->binary.symbols.count))
        rules->mlton_kind =
            mlton_stack_is_kept(&rules->mlton, memory, mapping->bias) ? MLTON_KEPT : MLTON_NOT_KEPT;
    return rules;
}

/* The length of "call *OPERAND", from the two bytes after its opcode.  */
static size_t indirect_call_length(unsigned char mode, unsigned char index)
{
    unsigned form = mode >> 6, base = mode & 7U;
    if (form == 3)
        return 2;
    size_t length = base == 4 ? 3 : 2;
    bool is_absolute = form == 0 && (base == 5 || (base == 4 && (index & 7) == 5));
    return length + (form == 2 || is_absolute ? 4 : form);
}

static bool follows_call(struct memory *memory, uint64_t pc)
{
    unsigned char code[LONGEST_CALL + 1];
    if (!memory_peek(memory, pc - LONGEST_CALL, code, sizeof code))
        return false;
    for (size_t length = 2; length <= LONGEST_CALL; length++) {
        const unsigned char *call = code + LONGEST_CALL - length;
        if (call[0] == 0xff && (call[1] & 0x38) == 0x10 &&
            indirect_call_length(call[1], call[2]) == length)
            return true;
    }
    return code[LONGEST_CALL - 5] == 0xe8;
}

/* glibc's clone and clone3 end their CFI at the system call, from which two threads return.  Until
   the parent's "ret", its return address is on top of its stack.  */
static bool is_after_clone(struct memory *memory, uint64_t pc)
{
    /* syscall; test %rax,%rax; jl N; je +1; ret */
    enum { CALL_AND_TEST = 6, LAST = 9 };
    char code[2 * LAST + 1];
    if (!memory_peek(memory, pc - LAST, code, sizeof code))
        return false;
    for (size_t at = 0; at <= LAST; at++)
        if (memcmp(code + at, "\x0f\x05\x48\x85\xc0\x7c", CALL_AND_TEST) == 0 &&
            memcmp(code + at + CALL_AND_TEST + 1, "\x74\x01\xc3", 3) == 0)
            return true;
    return false;
}

/* .debug_frame comes with all the other debug information, and most files never need it.  */
static struct cfi_rule find_cfi(struct mapped_elf *file, uint64_t address)
{
    struct code_rules *rules = file->rules;
    struct cfi_rule rule = cfi_find(&rules->cfi, address);
    if (rule.frame.count || !rules->has_debug_frames || rules->cfi.sources[1])
        return rule;
    rules->cfi.sources[1] = dwarf_getcfi(mapped_file_dwarf(file));
    return cfi_find(&rules->cfi, address);
}

static struct code_rule make_rule(const struct mapping *mapping, struct memory *memory, uint64_t pc,
                                  bool is_return_address)
{
    const struct code_rules *rules = mapping->file->rules;
    uint64_t address = pc - mapping->bias;
    struct code_rule rule = {0};
    /* The collector depends on the frametable, so that is right where the CFI is not: as at a call
       of the collector from within a "try".  */
    if (is_return_address)
        rule.frame_size = frame_sizes_find(&rules->frame_sizes, address);
    if ((rule.is_ml = rule.frame_size > 0))
        return rule;
    struct ocaml_spot spot = rules->has_ocaml ? ocaml_spot_at(memory, pc) : (struct ocaml_spot){0};
    rule.ocaml_step = spot.step;
    /* A named copy has CFI for MLton's code, but it is a debugger's, and has no checks.  */
    if (!rules->mlton_kind || !mlton_stack_has_code(&rules->mlton, address))
        rule.cfi =
            find_cfi(mapping->file, address - (spot.step == PUSHING_ARGUMENTS ? spot.distance
                                                                              : is_return_address));
    if (spot.step == RETURN_ADDRESS_FIRST || spot.step == RETURN_ADDRESS_SECOND)
        rule.frame_size = (spot.step == RETURN_ADDRESS_FIRST ? 1 : 2) * sizeof(uint64_t);
    else if (!rule.cfi.frame.count && !is_return_address)
        rule.frame_size = (rule.is_after_clone = is_after_clone(memory, pc))
                              ? sizeof(uint64_t)
                              : plt_frame_size(&mapping->file->binary, address);
    /* The kernel makes a signal handler return to a stub that never called it.  */
    if (is_return_address)
        rule.is_false = !rule.cfi.is_signal_frame && !follows_call(memory, pc);
    return rule;
}

const struct code_rule *code_rule_at(const struct mapping *mapping, struct memory *memory,
                                     uint64_t pc, bool is_return_address)
{
    struct code_rules *rules = rules_of(mapping, memory);
    uint64_t address = pc - mapping->bias;
    uint32_t id = address_index_add(&rules->addresses, 2 * address + is_return_address);
    if (id == rules->rules.count)
        *ARRAY_PUSH(rules->rules) = make_rule(mapping, memory, pc, is_return_address);
    return &rules->rules.items[id];
}

uint64_t code_rule_fixed_size(const struct mapping *mapping, struct memory *memory, uint64_t pc,
                              const struct cfi_rule *rule)
{
    char code[32 * KIB];
    uint32_t room;
    const struct binary_symbol *function = symbols_find(mapping->file, pc - mapping->bias - 1);
    bool is_fixed = function && function->size <= sizeof code &&
                    memory_peek(memory, mapping->bias + function->address, code, function->size) &&
                    prologue_room((struct span){code, function->size}, &room);
    return is_fixed ? cfi_saved_size(&mapping->file->rules->cfi, rule) + room : 0;
}

struct mlton_stack *code_rules_mlton(const struct mapping *mapping, struct memory *memory)
{
    struct code_rules *rules = rules_of(mapping, memory);
    return rules->mlton_kind == MLTON_KEPT ? &rules->mlton : NULL;
}

void code_rules_free(struct mapped_elf *file)
{
    struct code_rules *rules = file->rules;
    if (!rules)
        return;
    address_index_free(&rules->addresses);
    ARRAY_FREE(rules->rules);
    dwarf_cfi_end(rules->cfi.sources[0]);
    cfi_free(&rules->cfi);
    ARRAY_FREE(rules->frame_sizes);
    mlton_stack_free(&rules->mlton);
    free(rules);
    file->rules = NULL;
}
