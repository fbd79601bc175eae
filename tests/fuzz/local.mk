EXTRA_DIST += tests/fuzz

# Links tests/fuzz/fuzz_$(FUZZER).c.  tests/fuzz/run calls this in a build made for libFuzzer.
.PHONY: fuzzer
fuzzer: $(noinst_LIBRARIES) $(noinst_LTLIBRARIES)
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o fuzz_$(FUZZER) \
	    $(srcdir)/tests/fuzz/fuzz_$(FUZZER).c $(srcdir)/tests/fuzz/support.c \
	    $(srcdir)/tests/fuzz/stand_ins.c -Wl,--wrap=categories_load,--wrap=categories_free \
	    -Wl,--wrap=find_source $(srcdir)/src/languages/ocaml/libmlfilt.c \
	    -Wl,--start-group $(noinst_LIBRARIES) .libs/libocaml.a -Wl,--end-group \
	    $(BFD_LIBS) -ldw -lelf -lpcre2-8 -lprotobuf-c -lz -liberty -lm
