EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/solver/io/*))
