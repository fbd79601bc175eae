libcore_a_SOURCES += \
	src/languages/bounded.c \
	src/languages/bounded.h \
	src/languages/language.c \
	src/languages/language.h \
	src/languages/mlton/labels.c \
	src/languages/mlton/labels.h \
	src/languages/native.c \
	src/languages/native.h \
	src/languages/ocaml/buffered.h \
	src/languages/ocaml/frametable.c \
	src/languages/ocaml/frametable.h \
	src/languages/ocaml/plain.c \
	src/languages/ocaml/plain.h \
	src/languages/ocaml/row.c \
	src/languages/ocaml/waits.c \
	src/languages/ocaml/waits.h \
	src/languages/path.c \
	src/languages/path.h \
	src/languages/table.c

# The programs link these objects too, and so need no libmlfilt.so to start.
noinst_LTLIBRARIES = libocaml.la
libocaml_la_SOURCES = \
	src/languages/ocaml/escapes.c \
	src/languages/ocaml/escapes.h \
	src/languages/ocaml/ocaml.h \
	src/languages/ocaml/ocaml_ident.c \
	src/languages/ocaml/ocaml_parse.c \
	src/languages/ocaml/ocaml_print.c \
	src/languages/ocaml/oxcaml.c \
	src/languages/ocaml/oxcaml.h
LANGUAGE_LIBS = libocaml.la

lib_LTLIBRARIES = libmlfilt.la
libmlfilt_la_SOURCES = src/languages/ocaml/libmlfilt.c
libmlfilt_la_LIBADD = libocaml.la
libmlfilt_la_LDFLAGS = -version-info 0:0:0 -no-undefined -export-symbols-regex '^mlfilt_'
include_HEADERS = src/languages/ocaml/mlfilt.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = mlfilt.pc
