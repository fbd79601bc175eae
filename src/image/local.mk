noinst_LIBRARIES += libimage.a
libimage_a_SOURCES = \
	src/image/binary.c \
	src/image/binary.h \
	src/image/map_writer.c \
	src/image/map_writer.h

include src/image/mlton/local.mk

bin_PROGRAMS += mlmap
mlmap_SOURCES = src/cli/mlmap.c
mlmap_LDADD = libimage.a $(BFD_LIBS) -ldw $(CORE_LIBS)
