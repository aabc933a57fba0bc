# Read after git's own Makefile. Nearly every source file starts with one of these headers,
# and parsing windows.h through them again and again would take most of the build's time.
precompiled-headers: builtin.h.gch cache.h.gch git-compat-util.h.gch

%.h.gch: %.h
	$(CC) $(ALL_CFLAGS) -x c-header -o $@ $<
