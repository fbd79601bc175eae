EXTRA_DIST += tests/run.py tests/support.py tests/cases tests/data

# make check ONLY="test_maps test_names.Eras" runs some of the tests.
check-local: $(bin_PROGRAMS) $(check_PROGRAMS) $(lib_LTLIBRARIES)
	MLFILT_BUILD='$(abs_builddir)' CC='$(CC)' $(PYTHON) -B $(srcdir)/tests/run.py $(ONLY)
