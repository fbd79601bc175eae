noinst_LIBRARIES += libimage.a
libimage_a_SOURCES = \
	src/image/binary.c \
	src/image/binary.h \
	src/image/embedded_map.c \
	src/image/embedded_map.h \
	src/image/heap.c \
	src/image/heap.h \
	src/image/instructions.c \
	src/image/instructions.h \
	src/image/line_program.c \
	src/image/line_program.h \
	src/image/line_table.c \
	src/image/line_table.h \
	src/image/make_map.c \
	src/image/make_map.h \
	src/image/map_writer.c \
	src/image/map_writer.h \
	src/image/raw_sections.c \
	src/image/raw_sections.h \
	src/image/shared_strings.c \
	src/image/shared_strings.h \
	src/image/symbols.c \
	src/image/symbols.h \
	src/image/ocaml/bindings.c \
	src/image/ocaml/bindings.h \
	src/image/ocaml/closures.c \
	src/image/ocaml/closures.h \
	src/image/ocaml/entries.c \
	src/image/ocaml/entries.h \
	src/image/ocaml/frametable.c \
	src/image/ocaml/frametable.h \
	src/image/ocaml/inlining.c \
	src/image/ocaml/inlining.h \
	src/image/ocaml/makers.c \
	src/image/ocaml/makers.h \
	src/image/ocaml/naming.c \
	src/image/ocaml/naming.h \
	src/image/ocaml/nesting.c \
	src/image/ocaml/nesting.h \
	src/image/ocaml/ocaml.c \
	src/image/ocaml/ocaml.h \
	src/image/ocaml/outline.c \
	src/image/ocaml/outline.h \
	src/image/ocaml/program.c \
	src/image/ocaml/program.h \
	src/image/ocaml/scope.c \
	src/image/ocaml/scope.h \
	src/image/ocaml/sites.c \
	src/image/ocaml/sites.h \
	src/image/ocaml/sources.c \
	src/image/ocaml/sources.h \
	src/image/ocaml/statics.c \
	src/image/ocaml/statics.h \
	src/image/ocaml/titles.c \
	src/image/ocaml/titles.h \
	src/image/ocaml/tokens.c \
	src/image/ocaml/tokens.h

include src/image/copy/local.mk
include src/image/mlton/local.mk

bin_PROGRAMS += mlmap
mlmap_SOURCES = src/cli/mlmap.c
mlmap_LDADD = libimage.a $(BFD_LIBS) -ldw -lelf $(CORE_LIBS) -lz -lpcre2-8
