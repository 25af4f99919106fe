#!/bin/sh
# deb.sh VERSION: packages the build tree that it is run in. `make deb` runs it.
set -eu
umask 022

version=$1
architecture=$(dpkg --print-architecture)
package=$PWD/trawl_${version}_$architecture.deb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/trawl

# Debian's zsh looks in site-functions only under /usr/local.
${MAKE:-make} -s install-strip DESTDIR="$root" prefix=/usr bindir=/usr/bin datarootdir=/usr/share \
	zshcompletiondir=/usr/share/zsh/vendor-completions >/dev/null
gzip -9n "$root/usr/share/man/man1/trawl.1"

# dpkg-shlibdeps wants to be in a source package. It finds nothing for a static binary.
cd "$work"
mkdir "$root/DEBIAN"
printf 'Source: trawl\n\nPackage: trawl\nArchitecture: any\n' >debian/control
depends=$(dpkg-shlibdeps -O "$root/usr/bin/trawl")

grep -v '^Depends: $' >"$root/DEBIAN/control" <<END
Package: trawl
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-trawl}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Section: devel
Priority: optional
Description: terminal explorer for traces and profiles
 trawl shows why a service was slow, on the machine where its trace was
 recorded: a timeline, the worst stalls, and the stacks behind them.
END
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)

dpkg-deb --root-owner-group --build "$root" "$package"
