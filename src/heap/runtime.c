#include "heap/runtime.h"

#include "base/bytes.h"

enum { CALL = 0xe8, JUMP = 0xe9, OPERAND_SIZE = 4 };

uint64_t heap_runtime_address(const struct binary *binary, const char *name)
{
    const struct binary_symbol *symbol = binary_find_symbol(binary, name);
    return symbol ? symbol->address : 0;
}

struct span heap_runtime_code(struct binary *binary, const char *function, size_t size)
{
    const struct binary_symbol *symbol = binary_find_symbol(binary, function);
    struct span code = symbol ? binary_bytes_at(binary, symbol->address) : (struct span){0};
    if (symbol && symbol->size && symbol->size < size)
        size = symbol->size;
    return (struct span){code.ptr, code.len < size ? code.len : size};
}

/* The code is not decoded.  Five other bytes look like a call of one given function about once in
   a million megabytes.  */
static void add_calls(struct heap_runtime *runtime, enum hook hook, struct span code,
                      uint64_t address, int opcode)
{
    if (code.len <= OPERAND_SIZE)
        return;
    const char *end = code.ptr + code.len - OPERAND_SIZE;
    for (const char *at = code.ptr; (at = memchr(at, opcode, (size_t)(end - at))); at++) {
        uint64_t operand = address + (uint64_t)(at + 1 - code.ptr);
        if (operand + OPERAND_SIZE + (uint64_t)(int64_t)int32_at(at + 1) ==
            runtime->functions[hook])
            *ARRAY_PUSH(runtime->sites) = (struct hook_call){operand, hook};
    }
}

bool heap_runtime_hook(struct heap_runtime *runtime, struct binary *binary, enum hook hook,
                       const char *function, const char *caller)
{
    size_t before = runtime->sites.count;
    runtime->functions[hook] = heap_runtime_address(binary, function);
    const struct binary_section *section = binary_section_at(binary, runtime->functions[hook]);
    if (!runtime->functions[hook] || !section)
        return false;
    uint64_t address = caller ? heap_runtime_address(binary, caller) : section->address;
    struct span code =
        caller ? heap_runtime_code(binary, caller, SIZE_MAX) : binary_bytes_at(binary, address);
    add_calls(runtime, hook, code, address, CALL);
    add_calls(runtime, hook, code, address, JUMP);
    return runtime->sites.count > before;
}

void heap_runtime_read(struct heap_runtime *runtime, int fd)
{
    struct binary binary = {0};
    GElf_Ehdr header;
    if (binary_adopt(&binary, "program", fd) && binary_read_symbols(&binary) &&
        binary.machine == EM_X86_64 && binary.sections.count && gelf_getehdr(binary.elf, &header)) {
        runtime->entry = header.e_entry;
        runtime->start = binary.sections.items[0].address;
        if (ocaml_runtime_read(runtime, &binary))
            runtime->kind = RUNTIME_OCAML;
        else if (mlton_runtime_read(runtime, &binary))
            runtime->kind = RUNTIME_MLTON;
        else if (binary_find_symbol(&binary, "_rtld_global"))
            runtime->loader_hook = heap_runtime_address(&binary, "_dl_debug_state");
    }
    binary_close(&binary);
}

void heap_runtime_free(struct heap_runtime *runtime)
{
    ARRAY_FREE(runtime->sites);
}
