EXTRA_DIST += examples/cmake debian/changelog debian/control debian/copyright debian/not-installed debian/rules \
  debian/source debian/tests \
  $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/debian/*.,docs examples install lintian-overrides)))

# This needs every part, so it is for a configuration that leaves none out.
installcheck-local:
	PATH='$(bindir)':$$PATH PKG_CONFIG_PATH='$(pkgconfigdir)' $(srcdir)/testsuite/installed/use
