# The page's styles and scripts are compiled in, as one string literal for each file.
html_styles = %D%/page/theme.css %D%/page/layout.css %D%/page/figures.css
html_scripts = %D%/page/dom.js %D%/page/units.js %D%/page/data.js %D%/page/kinds.js \
    %D%/page/table.js %D%/page/axis.js %D%/page/steering.js %D%/page/plot.js %D%/page/bars.js \
    %D%/page/histograms.js %D%/page/overview.js %D%/page/findings.js %D%/page/changes.js \
    %D%/page/ranks.js %D%/page/sites.js %D%/page/matrix.js %D%/page/queues.js \
    %D%/page/shares.js %D%/page/timeline.js %D%/page/tables.js %D%/page/main.js

BUILT_SOURCES += generated/html_styles.def generated/html_scripts.def

# A file opened from disk cannot import others, so the scripts become one module without imports.
html_embed = $(MKDIR_P) generated && (cd '$(srcdir)' && \
    $(AWK) 'FNR == 1 { print (NR > 1 ? ")file\"," : "") "R\"file(" } \
            !/^import / { print } END { print ")file\"" }' $$files) >$@.tmp && mv $@.tmp $@

generated/html_styles.def: $(html_styles) %D%/Makefile.am
	$(AM_V_GEN)files='$(html_styles)' && $(html_embed)
generated/html_scripts.def: $(html_scripts) %D%/Makefile.am
	$(AM_V_GEN)files='$(html_scripts)' && $(html_embed)
