# Code in the manner of OCaml releases that the tests have no compiler for.  Each function takes a
# C function and calls it.
        .text

# As 5.0 to 5.3 call a stub of many arguments: the offset after an expression is what libdw rejects.
        .globl  with_arguments
        .type   with_arguments, @function
with_arguments:
        .cfi_startproc
        push    %rbx
        .cfi_adjust_cfa_offset 8
        .cfi_offset %rbx, -16
        push    %r12
        .cfi_adjust_cfa_offset 8
        .cfi_offset %r12, -24
        .cfi_remember_state
        mov     %rsp, %rbx
        .cfi_escape 0x0f, 2, 0x73, 24
        mov     %rdi, %rax
        mov     %rsp, %r12
1:      cmp     %rsp, %rbx
        jne     2f
        push    (%r12)
        .cfi_adjust_cfa_offset 8
        .byte   0xeb, 1b - 2f           # a short jump, which clang would make long
2:      call    *%rax
        mov     %rbx, %rsp
        .cfi_restore_state
        pop     %r12
        pop     %rbx
        ret
        .cfi_endproc
        .size   with_arguments, . - with_arguments

# Two frames that only a frametable of 4.10 describes.
        .globl  old_outer
        .type   old_outer, @function
old_outer:
        sub     $24, %rsp
        call    old_inner
.Louter:
        add     $24, %rsp
        ret
        .size   old_outer, . - old_outer

        .type   old_inner, @function
old_inner:
        sub     $40, %rsp
        call    *%rdi
.Linner:
        add     $40, %rsp
        ret
        .size   old_inner, . - old_inner

        .data
        .align  8
        .globl  camlOld__frametable
camlOld__frametable:
        .quad   2
        .quad   .Louter
        .short  32 + 1, 0
        .align  8
        .quad   .Lplace
        .quad   .Linner
        .short  48 + 1, 1, 8
        .align  8
        .quad   .Lplace
.Lplace:
        .quad   0, 0
        .section .note.GNU-stack, "", @progbits
