.PHONY: api reference uninstall-manual

# The command writes these from its own declarations and those of the plugins in .libs.
all-local: generated/manual/written
generated/manual/written: mpitap $(loaded_libraries)
	$(AM_V_GEN)rm -rf generated/manual && \
	./mpitap manual --plugins .libs --date `date -u -r $(srcdir)/NEWS +%F` generated/manual && touch $@

# Rewrites docs/reference/, from a build with every component.
reference: all
	$(MKDIR_P) $(srcdir)/docs/reference
	cp generated/manual/reference/*.md $(srcdir)/docs/reference

# The documents keep their places, so that their links hold.
document_directories = docs docs/reference contrib/examples contrib/minimatch
documents_in = find $(srcdir)/$$directory -maxdepth 1 -type f ! -name Makefile.am ! -name Doxyfile

doc_DATA = README.md NEWS
install-data-local: generated/manual/written
	for directory in man1 man5 man7; do $(MKDIR_P) "$(DESTDIR)$(mandir)/$$directory" && \
	    $(INSTALL_DATA) generated/manual/$$directory/* "$(DESTDIR)$(mandir)/$$directory" || exit; done
	for directory in $(document_directories); do $(MKDIR_P) "$(DESTDIR)$(docdir)/$$directory" && \
	    $(INSTALL_DATA) `$(documents_in)` "$(DESTDIR)$(docdir)/$$directory" || exit; done

uninstall-manual:
	rm -f "$(DESTDIR)$(mandir)"/man1/mpitap.1 "$(DESTDIR)$(mandir)"/man[157]/mpitap-*.[157]
	for directory in $(document_directories); do for file in `$(documents_in)`; do \
	    rm -f "$(DESTDIR)$(docdir)/$$directory/$${file##*/}"; done; done

# The installed headers' comments, as generated/api/index.html. It needs Doxygen.
api:
	SOURCE='$(srcdir)' doxygen $(srcdir)/docs/Doxyfile
