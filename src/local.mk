# What the programs share.  Each takes only the objects that it uses.
noinst_LIBRARIES += libcore.a
libcore_a_SOURCES =
CORE_LIBS = libcore.a $(LANGUAGE_LIBS) -liberty

include src/base/local.mk
include src/languages/local.mk
include src/map/local.mk
include src/elf/local.mk
include src/mapmaker/local.mk
include src/builds/local.mk
include src/copy/local.mk
include src/names/local.mk
include src/formats/local.mk
include src/filter/local.mk
include src/profile/local.mk
include src/merge/local.mk
include src/read/local.mk
include src/pprof/local.mk
include src/sources/local.mk
include src/analysis/local.mk
include src/views/local.mk
include src/compare/local.mk
include src/unwind/local.mk
include src/heap/local.mk
include src/record/local.mk
include src/cli/local.mk
