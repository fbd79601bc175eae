libcore_a_SOURCES += \
	src/elf/binary.c \
	src/elf/binary.h \
	src/elf/build.c \
	src/elf/build.h \
	src/elf/code_symbols.c \
	src/elf/code_symbols.h \
	src/elf/line_program.c \
	src/elf/line_program.h \
	src/elf/line_table.c \
	src/elf/line_table.h \
	src/elf/mapped_file.c \
	src/elf/mapped_file.h \
	src/elf/raw_sections.c \
	src/elf/raw_sections.h \
	src/elf/shared_strings.c \
	src/elf/shared_strings.h \
	src/elf/symbols.c \
	src/elf/symbols.h
