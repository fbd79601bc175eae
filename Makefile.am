ACLOCAL_AMFLAGS = -I build-aux

mapdir = $(pkgdatadir)/maps
dist_map_DATA = maps/system.map maps/ocaml-runtime.map maps/mlton-runtime.map

AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(IBERTY_CPPFLAGS) \
	-DBINDIR='"$(bindir)"' -DMAPDIR='"$(mapdir)"'
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wconversion

# The included files add to these.
bin_PROGRAMS =
dist_bin_SCRIPTS =
check_PROGRAMS =
noinst_LIBRARIES =
EXTRA_DIST = README.md bootstrap docs .ci .clang-format .clang-tidy

include src/local.mk
include man/local.mk
include contrib/local.mk
include bench/local.mk
include tests/local.mk
include tests/fuzz/local.mk
