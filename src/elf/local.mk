libcore_a_SOURCES += \
	src/elf/binary.c \
	src/elf/binary.h \
	src/elf/build.c \
	src/elf/build.h \
	src/elf/code_symbols.c \
	src/elf/code_symbols.h \
	src/elf/debug_file.c \
	src/elf/debug_file.h \
	src/elf/line_program.c \
	src/elf/line_program.h \
	src/elf/line_table.c \
	src/elf/line_table.h \
	src/elf/mapped_file.c \
	src/elf/mapped_file.h \
	src/elf/plt.c \
	src/elf/plt.h \
	src/elf/sections.c \
	src/elf/sections.h \
	src/elf/symbol_names.c \
	src/elf/symbol_names.h \
	src/elf/symbols.c \
	src/elf/symbols.h \
	src/elf/thread_local.c \
	src/elf/thread_local.h
