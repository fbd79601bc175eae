noinst_LIBRARIES += libpprof.a
libpprof_a_SOURCES = \
	src/pprof/cost.c \
	src/pprof/drop_frames.c \
	src/pprof/pprof.h \
	src/pprof/read.c \
	src/pprof/read_code.c \
	src/pprof/reader.c \
	src/pprof/reader.h \
	src/pprof/shorten.c \
	src/pprof/shorten.h \
	src/pprof/write.c
nodist_libpprof_a_SOURCES = pprof.pb-c.c pprof.pb-c.h
PPROF_LIBS = libpprof.a $(CORE_LIBS) -lprotobuf-c -lz

EXTRA_DIST += src/pprof/pprof.proto
CLEANFILES = pprof.pb-c.c pprof.pb-c.h
pprof.pb-c.c: src/pprof/pprof.proto
	$(AM_V_GEN)$(PROTOC) -I$(srcdir)/src/pprof --c_out=. $(srcdir)/src/pprof/pprof.proto
pprof.pb-c.h: pprof.pb-c.c
$(libpprof_a_OBJECTS): pprof.pb-c.h
