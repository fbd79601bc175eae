EXTRA_DIST += tests/run.py tests/support.py tests/cases tests/data

check_PROGRAMS += tests/library/caller
tests_library_caller_SOURCES = tests/library/caller.c
tests_library_caller_LDADD = libmlfilt.la
tests_library_caller_LDFLAGS = -no-install -pthread

# make check ONLY="test_maps test_names.Eras" runs some of the tests.
check-local: $(bin_PROGRAMS) $(check_PROGRAMS) $(lib_LTLIBRARIES)
	MLFILT_BUILD='$(abs_builddir)' CC='$(CC)' $(PYTHON) -B $(srcdir)/tests/run.py $(ONLY)

check_PROGRAMS += tests/cues/compare
tests_cues_compare_SOURCES = tests/cues/compare.c
tests_cues_compare_LDADD = libcore.a
