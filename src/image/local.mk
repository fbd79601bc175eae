noinst_LIBRARIES += libimage.a
libimage_a_SOURCES = \
	src/image/binary.c \
	src/image/binary.h \
	src/image/line_table.c \
	src/image/line_table.h \
	src/image/make_map.c \
	src/image/make_map.h \
	src/image/map_writer.c \
	src/image/map_writer.h \
	src/image/ocaml/entries.c \
	src/image/ocaml/entries.h \
	src/image/ocaml/frametable.c \
	src/image/ocaml/frametable.h \
	src/image/ocaml/naming.c \
	src/image/ocaml/naming.h \
	src/image/ocaml/nesting.c \
	src/image/ocaml/nesting.h \
	src/image/ocaml/ocaml.c \
	src/image/ocaml/ocaml.h \
	src/image/ocaml/program.c \
	src/image/ocaml/program.h \
	src/image/ocaml/scope.c \
	src/image/ocaml/scope.h

include src/image/mlton/local.mk

bin_PROGRAMS += mlmap
mlmap_SOURCES = src/cli/mlmap.c
mlmap_LDADD = libimage.a $(BFD_LIBS) -ldw $(CORE_LIBS) -lz
