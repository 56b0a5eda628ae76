EXTRA_DIST += examples/cmake debian/changelog debian/control debian/copyright debian/not-installed debian/rules \
  debian/source debian/tests \
  $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/debian/*.,docs examples install lintian-overrides)))

# The parts that this configuration lacks, whose uses are not tested.
LEFT_OUT = $(strip $(if $(OFFLOAD_CC),,OFFLOAD_CC) $(if $(OFFLOAD_FC),,OFFLOAD_FC) $(DISABLED_PARTS))
TEST_CONFIG += LEFT_OUT bindir pkgconfigdir

installcheck-local:
	PATH='$(bindir)':$$PATH PKG_CONFIG_PATH='$(pkgconfigdir)' $(srcdir)/testsuite/installed/use $(LEFT_OUT)

# make check-install: follow the manual's ways to install, each on a bare Debian system.  Takes root's rights.
ROUTES = clone tarball packages ci
SUITE = bookworm
CLEAN_DIRS += check-install

.PHONY: check-install
check-install: check-dist
	@rm -rf check-install/source check-install/*.git && $(MKDIR_P) check-install/source $(ROOTS) && chmod 1777 check-install
	@tar -C check-install/source --strip-components=1 -xf $(distdir).tar.gz && cp $(distdir).tar.gz check-install/source.tar.gz
	@git clone --quiet --bare --no-local $(abs_top_srcdir) check-install/$(PACKAGE).git
	@for route in $(ROUTES); do \
	  echo "== $$route"; \
	  SUITE=$(SUITE) $(srcdir)/testsuite/installed/throwaway $(ROOTS)/$(SUITE) check-install \
	    /srv/source/testsuite/installed/route $$route || exit 1; \
	done
