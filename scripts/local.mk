EXTRA_DIST += .clang-format .clang-tidy solver/.clang-format scripts/layers scripts/lint

# What clang-tidy needs to parse any file of the tree.  A directory with further needs adds to LINT_CPPFLAGS.
LINT_CPPFLAGS += $(DEFS) -I$(abs_top_builddir) -include config.h -I$(abs_top_srcdir) -I$(abs_top_srcdir)/include \
  -I$(abs_top_srcdir)/testsuite/lib $(HSA_CPPFLAGS) $(LLVM_CPPFLAGS) $(ELFUTILS_CFLAGS)

.PHONY: lint format
lint format: config.h $(BUILT_SOURCES)
	@cd $(srcdir) && scripts/lint $@ $(FILES) -- $(LINT_CPPFLAGS)

# Name each file of the git checkout that the tarball lacks.
.PHONY: check-dist
check-dist: dist
	@tar -tf $(distdir).tar.gz | sed 's,^[^/]*/,,' > dist-files
	@! git -C $(srcdir) ls-files | grep -v '^\.git\|^\.ci/' | grep -vxFf dist-files | sed 's/^/not distributed: /' | grep .
	@grep -qm 1 '^$(PACKAGE) ($(VERSION))' $(srcdir)/debian/changelog || { echo 'debian/changelog lacks $(VERSION)'; exit 1; }

CLEANFILES += dist-files
