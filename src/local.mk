# What the programs share.  Each takes only the objects that it uses.
noinst_LIBRARIES += libcore.a
libcore_a_SOURCES =
CORE_LIBS = libcore.a $(LANGUAGE_LIBS) -liberty

include src/base/local.mk
include src/languages/local.mk
include src/map/local.mk
include src/image/local.mk
include src/names/local.mk
include src/formats/local.mk
include src/filter/local.mk
include src/retable/local.mk
include src/profile/local.mk
include src/pprof/local.mk
include src/export/local.mk
include src/sources/local.mk
include src/report/local.mk
include src/annotate/local.mk
include src/record/local.mk
include src/cli/local.mk
