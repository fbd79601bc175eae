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
	.globl	camlMain__data_begin
camlMain__data_begin:
	.text
	.globl	camlMain__code_begin
camlMain__code_begin:
	.data
	.align	8
	.data
	.align	8
	.quad	4087
	.globl	camlMain__set_of_closures_115
camlMain__set_of_closures_115:
	.globl	camlMain__mem_91_closure
camlMain__mem_91_closure:
	.quad	caml_curry2
	.quad	0x200000000000007
	.quad	camlMain__mem_91
	.data
	.align	8
	.quad	3063
	.globl	camlMain__chain_76
camlMain__chain_76:
	.globl	camlMain__chain_36_closure
camlMain__chain_36_closure:
	.quad	camlMain__chain_36
	.quad	0x100000000000005
	.data
	.align	8
	.quad	3063
	.globl	camlMain__apply_75
camlMain__apply_75:
	.globl	camlMain__apply_26_closure
camlMain__apply_26_closure:
	.quad	camlMain__apply_26
	.quad	0x100000000000005
	.data
	.align	8
	.globl	camlMain__gc_roots
camlMain__gc_roots:
	.quad	0
	.text
	.align	16
	.globl	camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_42
camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_42:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L100:
	movq	%rbx, %rdi
	cmpq	(%r14), %r15
	jbe	.L101
.L102:
	movq	8(%rax), %rbx
	addq	$24, %rdi
	movq	(%rax), %rax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	jmp	camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_60@PLT
	.cfi_adjust_cfa_offset 8
.L101:
	call	caml_call_gc@PLT
.L103:
	jmp	.L102
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_42,@function
	.size camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_42,. - camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_42
	.text
	.align	16
	.globl	camlMain__mem_91
camlMain__mem_91:
	.file	1	"bag.ml"
	.loc	1	2	14
	.cfi_startproc
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L106:
	cmpq	(%r14), %r15
	jbe	.L107
.L108:
	cmpq	$1, %rbx
	je	.L104
	.loc	1	2	41
	movq	(%rbx), %rdi
	cmpq	%rdi, %rax
	jne	.L105
	movl	$3, %eax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
	.align	4
.L105:
	.loc	1	2	41
	movq	8(%rbx), %rbx
	.loc	1	2	71
	jmp	.L106
	.align	4
.L104:
	movl	$1, %eax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
.L107:
	call	caml_call_gc@PLT
.L109:
	jmp	.L108
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlMain__mem_91,@function
	.size camlMain__mem_91,. - camlMain__mem_91
	.text
	.align	16
	.globl	camlMain__apply_26
camlMain__apply_26:
	.file	2	"main.ml"
	.loc	2	3	25
	.cfi_startproc
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L110:
	movq	%rax, %rbx
	cmpq	(%r14), %r15
	jbe	.L111
.L112:
	movq	camlMain__const_block_30@GOTPCREL(%rip), %rax
	.loc	2	3	29
	movq	(%rbx), %rdi
	.loc	2	3	29
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	jmp	*%rdi
	.cfi_adjust_cfa_offset 8
.L111:
	call	caml_call_gc@PLT
.L113:
	jmp	.L112
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlMain__apply_26,@function
	.size camlMain__apply_26,. - camlMain__apply_26
	.text
	.align	16
	.globl	camlMain__chain_36
camlMain__chain_36:
	.loc	2	4	25
	.cfi_startproc
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
.L114:
	subq	$64, %r15
	cmpq	(%r14), %r15
	jb	.L115
.L117:
	leaq	8(%r15), %rbx
	movq	$7415, -8(%rbx)
	movq	camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_42@GOTPCREL(%rip), %rdi
	movq	%rdi, (%rbx)
	movabsq	$72057594037927949, %rdi
	movq	%rdi, 8(%rbx)
	movq	$3321, 16(%rbx)
	movq	caml_curry2@GOTPCREL(%rip), %rdi
	movq	%rdi, 24(%rbx)
	movabsq	$144115188075855879, %rdi
	movq	%rdi, 32(%rbx)
	movq	camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_60@GOTPCREL(%rip), %rdi
	movq	%rdi, 40(%rbx)
	movq	%rax, 48(%rbx)
	movq	%rbx, %rax
	.loc	2	4	33
	call	camlMain__apply_26@PLT
.L118:
	.loc	2	4	29
	addq	$2, %rax
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_adjust_cfa_offset 8
.L115:
	call	caml_call_gc@PLT
.L116:
	jmp	.L117
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlMain__chain_36,@function
	.size camlMain__chain_36,. - camlMain__chain_36
	.text
	.align	16
	.globl	camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_60
camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_60:
	.loc	2	4	39
	.cfi_startproc
	.loc	2	4	74
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	.loc	2	4	74
.L119:
	.loc	2	4	74
	subq	$24, %r15
	cmpq	(%r14), %r15
	jb	.L120
.L122:
	leaq	8(%r15), %rbx
	movq	$2048, -8(%rbx)
	movq	24(%rdi), %rax
	movq	%rax, (%rbx)
	movq	$1, 8(%rbx)
	movl	$5, %eax
	.file	3	"list.ml"
	.loc	3	23	12
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	jmp	camlStdlib__List__length_aux_188@PLT
	.cfi_adjust_cfa_offset 8
.L120:
	call	caml_call_gc@PLT
.L121:
	jmp	.L122
	.cfi_adjust_cfa_offset -8
	.cfi_endproc
	.type camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_60,@function
	.size camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_60,. - camlMain__anon_fn$5bmain$2eml$3a4$2c39$2d$2d78$5d_60
	.data
	.align	8
	.quad	3840
	.globl	camlMain
camlMain:
	.quad	camlMain__Pmakeblock_116
	.quad	camlMain__apply_26_closure
	.quad	camlMain__chain_36_closure
	.data
	.align	8
	.quad	1792
	.globl	camlMain__Pmakeblock_116
camlMain__Pmakeblock_116:
	.quad	camlMain__mem_91_closure
	.data
	.align	8
	.data
	.align	8
	.data
	.align	8
	.data
	.align	8
	.quad	2816
	.globl	camlMain__const_block_30
camlMain__const_block_30:
	.quad	3
	.quad	5
	.text
	.align	16
	.globl	camlMain__entry
camlMain__entry:
	.cfi_startproc
.L123:
	movl	$1, %eax
	ret
	.cfi_endproc
	.type camlMain__entry,@function
	.size camlMain__entry,. - camlMain__entry
	.data
	.align	8
	.text
	.globl	camlMain__code_end
camlMain__code_end:
	.data
				/* relocation table start */
	.align	8
				/* relocation table end */
	.data
	.quad	0
	.globl	camlMain__data_end
camlMain__data_end:
	.quad	0
	.align	8
	.globl	camlMain__frametable
camlMain__frametable:
	.quad	6
	.quad	.L121
	.word	19
	.word	1
	.word	5
	.byte	1
	.byte	1
	.align	4
	.long	(.L124 - .) + 0
	.align	8
	.quad	.L118
	.word	17
	.word	0
	.align	4
	.long	(.L125 - .) + 0
	.align	8
	.quad	.L116
	.word	18
	.word	1
	.word	1
	.byte	1
	.byte	6
	.align	8
	.quad	.L113
	.word	18
	.word	1
	.word	3
	.byte	0
	.align	8
	.quad	.L109
	.word	18
	.word	2
	.word	1
	.word	3
	.byte	0
	.align	8
	.quad	.L103
	.word	18
	.word	2
	.word	1
	.word	5
	.byte	0
	.align	8
	.align	4
.L125:
	.long	(.L127 - .) + 939524096
	.long	16913
	.align	4
.L124:
	.long	(.L128 - .) + 872415232
	.long	17569
.L126:
	.ascii	"main.ml\0"
	.align	4
.L127:
	.long	(.L126 - .) + 0
	.ascii	"Main.chain\0"
	.align	4
.L128:
	.long	(.L126 - .) + 0
	.ascii	"Main.chain.(fun)\0"
	.align	8
	.size camlMain__frametable,. - camlMain__frametable
	.section .note.GNU-stack,"",%progbits
