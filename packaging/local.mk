bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = packaging/bash/trawl
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = packaging/zsh/_trawl

EXTRA_DIST += packaging/deb.sh
EXTRA_DIST += tests/install/installed.sh
EXTRA_DIST += tests/install/static.sh
CLEANFILES = trawl_*.deb

# Nothing in the program depends on the prefix, so any configured tree will do.
.PHONY: deb
deb: all
	$(AM_V_GEN)MAKE='$(MAKE)' $(SHELL) $(srcdir)/packaging/deb.sh $(VERSION)

installcheck-local:
	SOURCE='$(abs_srcdir)' $(SHELL) $(srcdir)/tests/install/installed.sh '$(DESTDIR)$(prefix)'
