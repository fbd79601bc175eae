	.file ""
	.section .rodata.cst16,"aM",@progbits,16
	.align	16
caml_negf_mask:
	.quad	0x8000000000000000
	.quad	0
	.align	16
caml_absf_mask:
	.quad	0x7fffffffffffffff
	.quad	-1
	.data
	.globl	camlBag__data_begin
camlBag__data_begin:
	.text
	.globl	camlBag__code_begin
camlBag__code_begin:
	.data
	.align	8
	.data
	.align	8
	.quad	3063
	.globl	camlBag__set_of_closures_31
camlBag__set_of_closures_31:
	.globl	camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5_closure
camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5_closure:
	.quad	camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5
	.quad	0x100000000000005
	.data
	.align	8
	.globl	camlBag__gc_roots
camlBag__gc_roots:
	.quad	0
	.text
	.align	16
	.globl	camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5
camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5:
	.file	1	"bag.ml"
	.loc	1	1	12
	.cfi_startproc
	.loc	1	2	14
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	.loc	1	2	14
.L100:
	.loc	1	2	14
	subq	$56, %r15
	cmpq	(%r14), %r15
	jb	.L101
.L103:
	leaq	8(%r15), %rbx
	.loc	1	2	14
	addq	$16, %rbx
	movq	$4343, -8(%rbx)
	movq	caml_curry2@GOTPCREL(%rip), %rdi
	movq	%rdi, (%rbx)
	movabsq	$144115188075855879, %rdi
	movq	%rdi, 8(%rbx)
	movq	camlBag__mem_10@GOTPCREL(%rip), %rdi
	movq	%rdi, 16(%rbx)
	movq	%rax, 24(%rbx)
	.loc	1	1	61
	leaq	-16(%rbx), %rax
	movq	$1024, -8(%rax)
	movq	%rbx, (%rax)
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
.L101:
	call	caml_call_gc@PLT
.L102:
	jmp	.L103
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5,@function
	.size camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5,. - camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5
	.text
	.align	16
	.globl	camlBag__mem_10
camlBag__mem_10:
	.loc	1	2	14
	.cfi_startproc
	subq	$24, %rsp
	.cfi_adjust_cfa_offset 24
.L106:
	cmpq	(%r14), %r15
	jbe	.L107
.L108:
	cmpq	$1, %rbx
	je	.L104
	movq	%rdi, 16(%rsp)
	movq	%rbx, (%rsp)
	movq	%rax, 8(%rsp)
	.loc	1	2	41
	movq	(%rbx), %rbx
	movq	24(%rdi), %rdi
	.loc	1	2	54
	movq	(%rdi), %rdi
	.loc	1	2	54
	call	caml_apply2@PLT
.L110:
	cmpq	$1, %rax
	je	.L105
	movl	$3, %eax
	addq	$24, %rsp
	.cfi_adjust_cfa_offset -24
	ret
	.cfi_adjust_cfa_offset 24
	.align	4
.L105:
	movq	(%rsp), %rax
	.loc	1	2	41
	movq	8(%rax), %rbx
	movq	8(%rsp), %rax
	movq	16(%rsp), %rdi
	.loc	1	2	71
	jmp	.L106
	.align	4
.L104:
	movl	$1, %eax
	addq	$24, %rsp
	.cfi_adjust_cfa_offset -24
	ret
	.cfi_adjust_cfa_offset 24
.L107:
	call	caml_call_gc@PLT
.L109:
	jmp	.L108
	.cfi_adjust_cfa_offset -24
	.cfi_endproc
	.type camlBag__mem_10,@function
	.size camlBag__mem_10,. - camlBag__mem_10
	.data
	.align	8
	.quad	1792
	.globl	camlBag
camlBag:
	.quad	camlBag__anon_fn$5bbag$2eml$3a1$2c12$2d$2d153$5d_5_closure
	.data
	.align	8
	.text
	.align	16
	.globl	camlBag__entry
camlBag__entry:
	.cfi_startproc
.L111:
	movl	$1, %eax
	ret
	.cfi_endproc
	.type camlBag__entry,@function
	.size camlBag__entry,. - camlBag__entry
	.data
	.align	8
	.text
	.globl	camlBag__code_end
camlBag__code_end:
	.data
				/* relocation table start */
	.align	8
				/* relocation table end */
	.data
	.quad	0
	.globl	camlBag__data_end
camlBag__data_end:
	.quad	0
	.align	8
	.globl	camlBag__frametable
camlBag__frametable:
	.quad	3
	.quad	.L110
	.word	33
	.word	3
	.word	0
	.word	8
	.word	16
	.align	4
	.long	(.L112 - .) + 0
	.align	8
	.quad	.L109
	.word	34
	.word	3
	.word	1
	.word	3
	.word	5
	.byte	0
	.align	8
	.quad	.L102
	.word	19
	.word	1
	.word	1
	.byte	2
	.byte	0
	.byte	3
	.align	4
	.long	(.L113 - .) + 0
	.long	(.L114 - .) + 0
	.align	8
	.align	4
.L112:
	.long	(.L116 - .) + 201326592
	.long	9057
	.align	4
.L114:
	.long	(.L116 - .) + 1140850688
	.long	8417
	.align	4
.L113:
	.long	(.L117 - .) + 1677721600
	.long	5074
.L115:
	.ascii	"bag.ml\0"
	.align	4
.L117:
	.long	(.L115 - .) + 0
	.ascii	"Bag.Make\0"
	.align	4
.L116:
	.long	(.L115 - .) + 0
	.ascii	"Bag.Make.mem\0"
	.align	8
	.size camlBag__frametable,. - camlBag__frametable
	.section .note.GNU-stack,"",%progbits
