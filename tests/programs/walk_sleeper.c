/* Prints the stack of a process that sleeps in a system call, from the innermost frame, with only
   the two registers that the kernel shows.  A second argument has the walk timed.  */
#include "base/proc.h"
#include "elf/code_symbols.h"
#include "unwind/unwind.h"

#include <stdio.h>
#include <time.h>

static bool read_registers(pid_t pid, struct registers *registers)
{
    struct buf text = {0};
    proc_read(pid, "syscall", &text);
    struct span line = span_without_newline(buf_span(&text));
    struct span pc = span_drop_word(&line), sp = span_drop_word(&line);
    *registers = (struct registers){.known = 1U << DWARF_SP | 1U << DWARF_PC};
    bool sleeps = span_to_number(span_from(pc, 2), 16, &registers->values[DWARF_PC]) &&
                  span_to_number(span_from(sp, 2), 16, &registers->values[DWARF_SP]);
    buf_free(&text);
    return sleeps;
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(int argc, char **argv)
{
    enum { MAX_DEPTH = 1000, TIMED_WALKS = 1000 };
    static const char *const ends[] = {
        [STACK_WHOLE] = "whole", [STACK_CUT] = "cut", [STACK_STUCK] = "stuck"};
    pid_t pid = argc > 1 ? (pid_t)strtol(argv[1], NULL, 10) : 0;
    struct registers registers;
    if (!read_registers(pid, &registers))
        return EXIT_FAILURE;
    mapped_files files = {0};
    struct address_space space = {0};
    struct memory memory = {.fetch = proc_fetch, .context = &pid};
    struct last_c_call last_c_call = {0};
    struct call_stack stack = {0};
    double start = 0;
    for (int walk = 0; walk <= (argc > 2 ? TIMED_WALKS : 0); walk++) {
        memory_forget(&memory);
        address_space_visit(&space, pid, &files, &memory);
        unwind(&(struct unwinding){&space, &last_c_call, MAX_DEPTH, registers}, &stack);
        start = walk ? start : microseconds();
    }
    if (argc > 2)
        printf("%.1f microseconds\n", (microseconds() - start) / TIMED_WALKS);

    ARRAY_EACH (frame, stack.frames) {
        const struct binary_symbol *symbol =
            frame->file ? symbols_find(frame->file, frame->address) : NULL;
        printf("%.*s\n", SPAN_ARG(symbol ? symbol->name : SPAN("[unknown]")));
    }
    puts(ends[stack.end]);

    ARRAY_EACH (file, files)
        code_rules_free(*file);
    mapped_files_free(&files);
    address_space_free(&space);
    memory_free(&memory);
    ARRAY_FREE(last_c_call.callers);
    ARRAY_FREE(stack.frames);
    return EXIT_SUCCESS;
}
