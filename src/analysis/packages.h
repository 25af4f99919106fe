/* What paths and names say of where code comes from. The rules that origin.h weighs. */
#ifndef TRAWL_ANALYSIS_PACKAGES_H
#define TRAWL_ANALYSIS_PACKAGES_H

#include "analysis/names.h"
#include "analysis/origin.h"

/* A rule that finds nothing foreign answers ORIGIN_OWN. The name points into the rule's argument
 * or is a constant. */
struct package {
	enum origin origin;
	struct piece name;
};

/* By a source file in a registry, a toolchain or a vendored folder. The name has no version. */
struct package package_of_file(const char *path);

/* By a binary's path. */
struct package package_of_library(const char *path);

/* By a well-known Rust crate or C++ namespace. */
struct package package_of_root(struct piece root);

/* By the name of a C, Go, Java or Python function. */
struct package package_of_name(const char *name);

/* Whether a crate belongs to a recorder, which is never the application, wherever its source is. */
bool is_recorder_crate(struct piece root);

#endif
