#include "record/recording.h"

#include "base/proc.h"

struct file_frames {
    struct address_index addresses;
    ARRAY(uint32_t) numbers; /* beside ADDRESSES */
};

static struct registers in_dwarf_order(const struct user_regs_struct *r)
{
    return (struct registers){{r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp,
                               r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
                               r->rip},
                              ALL_REGISTERS};
}

void recording_read_stack(struct live_recording *recording, struct thread *thread,
                          const struct user_regs_struct *registers)
{
    struct unwinding job = {&thread->process->space, &thread->last_c_call,
                            is_64_bit(registers) ? recording->max_depth : 1,
                            in_dwarf_order(registers)};
    recording->memory.fetch = proc_fetch;
    recording->memory.context = &thread->tid;
    memory_forget(&recording->memory);
    address_space_visit(job.space, thread->tid, &recording->files, &recording->memory);
    unwind(&job, &recording->stack);
}

static uint32_t frame_number(struct live_recording *recording, const struct code_frame *frame)
{
    uint32_t file = frame->file ? frame->file->number : 0;
    ARRAY_REACH(recording->by_file, file);
    struct file_frames *known = &recording->by_file.items[file];
    uint32_t id = address_index_add(&known->addresses, frame->address);
    if (id == known->numbers.count) {
        *ARRAY_PUSH(known->numbers) = (uint32_t)recording->frames.count;
        *ARRAY_PUSH(recording->frames) = *frame;
    }
    return known->numbers.items[id];
}

void recording_add(struct live_recording *recording, const struct thread *thread, uint64_t weight)
{
    struct stack_head head = {"", thread->tid, recording->stack.end == STACK_WHOLE};
    memcpy(head.command, thread->clock.command, strlen(thread->clock.command));
    buf_set(&recording->key, BYTES_OF(head));
    ARRAY_EACH (frame, recording->stack.frames) {
        uint32_t id = frame_number(recording, frame);
        buf_add_bytes(&recording->key, &id, sizeof id);
    }
    uint32_t stack = intern_add(&recording->stacks, 0, buf_span(&recording->key));
    ARRAY_REACH(recording->totals, stack);
    recording->totals.items[stack].samples++;
    recording->totals.items[stack].weight += weight;
    recording->samples++;
    recording->whole_samples += head.is_whole;
}

void recording_free(struct live_recording *recording)
{
    ARRAY_EACH (file, recording->files)
        code_rules_free(*file);
    mapped_files_free(&recording->files);
    ARRAY_EACH (known, recording->by_file) {
        address_index_free(&known->addresses);
        ARRAY_FREE(known->numbers);
    }
    ARRAY_FREE(recording->by_file);
    ARRAY_FREE(recording->frames);
    intern_free(&recording->stacks);
    ARRAY_FREE(recording->totals);
    memory_free(&recording->memory);
    ARRAY_FREE(recording->stack.frames);
    buf_free(&recording->key);
}
