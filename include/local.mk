# Directly under $(includedir), GCC's own openacc.h would hide ours.  pkg-config gives the directory.
pkginclude_HEADERS += include/gomp-constants.h include/openacc.h

pkgconfig_DATA += gomp-gcn.pc
CLEANFILES += gomp-gcn.pc
EXTRA_DIST += gomp-gcn.pc.in
gomp-gcn.pc: gomp-gcn.pc.in Makefile
	$(AM_V_GEN)sed -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' -e 's|@includedir[@]|$(includedir)|' \
	  -e 's|@VERSION[@]|$(VERSION)|' $(srcdir)/gomp-gcn.pc.in >$@
