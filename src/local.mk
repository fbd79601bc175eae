# The programs link these objects too, and so need no libmlfilt.so to start.
noinst_LTLIBRARIES = libocaml.la
libocaml_la_SOURCES = \
	src/demangle/escapes.c \
	src/demangle/escapes.h \
	src/demangle/ocaml.h \
	src/demangle/ocaml_ident.c \
	src/demangle/ocaml_parse.c \
	src/demangle/ocaml_print.c \
	src/demangle/oxcaml.c \
	src/demangle/oxcaml.h

lib_LTLIBRARIES = libmlfilt.la
libmlfilt_la_SOURCES = src/demangle/libmlfilt.c
libmlfilt_la_LIBADD = libocaml.la
libmlfilt_la_LDFLAGS = -version-info 0:0:0 -no-undefined -export-symbols-regex '^mlfilt_'
include_HEADERS = src/demangle/mlfilt.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = mlfilt.pc

# What the programs share.  Each takes only the objects that it uses.
noinst_LIBRARIES += libcore.a
libcore_a_SOURCES = \
	src/base/arena.c \
	src/base/arena.h \
	src/base/array.c \
	src/base/array.h \
	src/base/buf.c \
	src/base/buf.h \
	src/base/cache.c \
	src/base/cache.h \
	src/base/diag.c \
	src/base/diag.h \
	src/base/hash.h \
	src/base/install.c \
	src/base/install.h \
	src/base/intern.c \
	src/base/intern.h \
	src/base/limits.h \
	src/base/reader.c \
	src/base/reader.h \
	src/base/span.h \
	src/base/text.c \
	src/base/text.h \
	src/base/writer.c \
	src/base/writer.h \
	src/demangle/bounded.c \
	src/demangle/bounded.h \
	src/demangle/buffered.h \
	src/demangle/mlton.c \
	src/demangle/mlton.h \
	src/demangle/native.c \
	src/demangle/native.h \
	src/demangle/path.c \
	src/demangle/path.h \
	src/map/entry.h \
	src/map/entry_read.c \
	src/map/entry_write.c \
	src/map/map.c \
	src/map/map.h \
	src/map/map_read.c \
	src/map/rule.c \
	src/map/rule.h \
	src/names/category.c \
	src/names/category.h \
	src/names/image_name.c \
	src/names/image_name.h \
	src/names/map_set.c \
	src/names/map_set.h \
	src/names/mapper.c \
	src/names/mapper.h \
	src/names/namer.c \
	src/names/namer.h \
	src/names/resolver.c \
	src/names/resolver.h \
	src/names/spelling.c \
	src/names/spelling.h \
	src/report/clashes.c \
	src/report/clashes.h \
	src/report/cuts.c \
	src/report/cuts.h \
	src/report/fit.c \
	src/report/fit.h \
	src/report/line.c \
	src/report/line.h \
	src/report/number.c \
	src/report/number.h \
	src/report/table.c \
	src/report/table.h \
	src/report/dialects/dialects.h \
	src/report/dialects/folded.c \
	src/report/dialects/folded.h \
	src/report/dialects/gprof.c \
	src/report/dialects/mlprof.c \
	src/report/dialects/opreport.c \
	src/report/dialects/opreport_xml.c \
	src/report/dialects/opreport_xml.h \
	src/report/dialects/perf.h \
	src/report/dialects/perf_annotate.c \
	src/report/dialects/perf_cells.c \
	src/report/dialects/perf_chain.c \
	src/report/dialects/perf_heading.c \
	src/report/dialects/perf_infer.c \
	src/report/dialects/perf_report.c \
	src/report/dialects/perf_script.c \
	src/report/dialects/perf_script.h \
	src/report/filter/cues.c \
	src/report/filter/cues.h \
	src/report/filter/filter.c \
	src/report/filter/filter.h \
	src/report/filter/held_table.c \
	src/report/filter/held_table.h \
	src/report/filter/loose_rows.c \
	src/report/filter/loose_rows.h \
	src/report/filter/samples.c \
	src/report/filter/samples.h \
	src/report/filter/scan.c \
	src/report/filter/scan.h \
	src/report/merge/convert.c \
	src/report/merge/convert.h \
	src/report/merge/groups.c \
	src/report/merge/groups.h \
	src/report/merge/labels.c \
	src/report/merge/labels.h \
	src/report/merge/profile.c \
	src/report/merge/profile.h \
	src/report/merge/read_profile.c \
	src/report/merge/read_profile.h \
	src/report/merge/report.c \
	src/report/merge/report.h \
	src/report/merge/stack_reader.c \
	src/report/merge/stack_reader.h \
	src/report/merge/stats.c \
	src/report/merge/stats.h \
	src/report/merge/summary.c \
	src/report/merge/tally.c \
	src/report/merge/tally.h \
	src/report/merge/write_folded.c \
	src/report/merge/write_rows.c \
	src/report/merge/write_table.c \
	src/report/merge/writers.h \
	src/cli/map_options.c \
	src/cli/map_options.h \
	src/cli/options.c \
	src/cli/options.h
CORE_LIBS = libcore.a libocaml.la -liberty

bin_PROGRAMS += mlfilt
mlfilt_SOURCES = src/cli/mlfilt.c
mlfilt_LDADD = $(CORE_LIBS) -lpcre2-8
