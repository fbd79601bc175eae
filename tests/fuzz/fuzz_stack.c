/* The stack walkers on arbitrary memory.  The input is a program's registers and stack for the
   walk by CFI, over this fuzzer's own code; and all the memory for the ML compilers' tables.  */
#include "base/span.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#ifndef HAVE_MLRECORD
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return !data && size ? -1 : 0;
}
#else
#include "base/proc.h"
#include "unwind/prologue.h"
#include "unwind/unwind.h"

#include <unistd.h>

/* Where the input lies, and what the first bytes of it are to the ML walkers.  */
enum { BASE = 0x10000, STATE = 0, C_STACK = 0x40, TABLE = 0x48, CODE = 0x100, CODE_END = 0x200 };
enum { MAX_DEPTH = 200 };

static void require(bool holds)
{
    if (!holds)
        abort();
}

/* A word that starts with this byte stands for an address in our code, which no fuzzer would
   guess.  */
enum { CODE_MARK = 0xc0 };

static size_t fetch(void *context, uint64_t address, void *out, size_t size)
{
    const struct buf *input = context;
    pid_t self = getpid();
    if (address - BASE >= input->len)
        return address > UINT32_MAX ? proc_fetch(&self, address, out, size) : 0;
    struct span bytes = span_head(span_from(buf_span(input), address - BASE), size);
    memcpy(out, bytes.ptr, bytes.len);
    return bytes.len;
}

static void walk_mlton(struct memory *memory, uint64_t pc)
{
    const struct binary_symbol symbols[] = {
        {.name = SPAN("gcState"), .address = STATE, .size = C_STACK},
        {.name = SPAN("c_stackP"), .address = C_STACK},
        {.name = SPAN("frameInfos"), .address = TABLE, .size = CODE - TABLE},
        {.name = SPAN("before"), .address = CODE - 1, .size = 1, .is_function = true},
        {.name = SPAN("MLton_jumpToSML"), .address = CODE},
        {.name = SPAN("after"), .address = CODE_END, .size = 1, .is_function = true},
    };
    struct mlton_stack stack = {0};
    require(mlton_stack_find(&stack, symbols, COUNT_OF(symbols)));
    mlton_stack_is_kept(&stack, memory, BASE);
    uint64_t caller = mlton_stack_c_caller(&stack, memory, BASE, BASE);
    require(!caller || mlton_stack_has_code(&stack, caller));
    /* The first walk may find the bottom, and the second then knows it.  */
    for (int round = 0; round < 2; round++) {
        code_addresses callers = {0};
        mlton_stack_walk(&stack, memory, BASE, pc, MAX_DEPTH, &callers);
        require(callers.count <= MAX_DEPTH);
        ARRAY_EACH (address, callers)
            require(*address >= CODE && *address < CODE_END);
        ARRAY_FREE(callers);
    }
    mlton_stack_free(&stack);
}

static void walk_by_cfi(struct memory *memory, struct buf *input)
{
    static mapped_files files;
    static struct address_space space;
    static struct last_c_call last_c_call;
    for (size_t at = 0; at + sizeof(uint64_t) <= input->len; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, input->ptr + at, sizeof word);
        if (word >> 56 == CODE_MARK)
            word = (uintptr_t)unwind + (uint64_t)(int64_t)(int32_t)word;
        memcpy(input->ptr + at, &word, sizeof word);
    }
    struct unwinding job = {&space, &last_c_call, MAX_DEPTH, {.known = ALL_REGISTERS}};
    fetch(input, BASE, job.registers.values, sizeof job.registers.values);
    /* Of a sleeping thread, the kernel tells no more.  */
    if (input->len % 2)
        job.registers.known = 1 << DWARF_SP | 1 << DWARF_PC;
    memory_forget(memory);
    address_space_visit(&space, getpid(), &files, memory);
    /* Our mappings do not change, and reading them for each wild address would be slow.  */
    if (space.mappings.count)
        space.read_at = space.visit;
    struct call_stack stack = {0};
    unwind(&job, &stack);
    require(stack.frames.count >= 1 && stack.frames.count <= MAX_DEPTH);
    ARRAY_FREE(stack.frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf input = {0};
    buf_add_bytes(&input, data, size);
    struct memory memory = {.fetch = fetch, .context = &input};
    uint64_t pc = CODE + (size ? data[size - 1] : 0U);
    walk_mlton(&memory, pc);
    ocaml_spot_at(&memory, BASE + pc);
    ocaml_find_hidden_parent(&memory, BASE, BASE + size, &pc);
    prologue_room(buf_span(&input), &(uint32_t){0});
    walk_by_cfi(&memory, &input);
    memory_free(&memory);
    buf_free(&input);
    return 0;
}
#endif
