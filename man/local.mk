dist_man_MANS += man/mlfilt.1 man/mlfilt_demangle.3
