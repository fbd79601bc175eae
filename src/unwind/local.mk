if BUILD_MLRECORD
libcore_a_SOURCES += \
	src/unwind/address_index.c \
	src/unwind/address_index.h \
	src/unwind/address_space.c \
	src/unwind/address_space.h \
	src/unwind/cfi.c \
	src/unwind/cfi.h \
	src/unwind/code_rules.c \
	src/unwind/code_rules.h \
	src/unwind/memory.c \
	src/unwind/memory.h \
	src/unwind/mlton_stack.c \
	src/unwind/mlton_stack.h \
	src/unwind/ocaml_stack.c \
	src/unwind/ocaml_stack.h \
	src/unwind/prologue.c \
	src/unwind/prologue.h \
	src/unwind/unwind.c \
	src/unwind/unwind.h
endif
