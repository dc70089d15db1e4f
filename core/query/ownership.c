#include "core/query/ownership.h"

#include <string.h>

#include "core/query/weighing.h"

bool source_is_toolchain(const char *path)
{
	static const char *const folders[] = {"/usr/include/", "/usr/lib/",	 "/usr/lib64/",
					      "/rustc/",       "/rust/deps/",	 "/usr/src/rustc-",
					      "/usr/share/go", "/usr/local/go/", NULL};

	return text_starts_with_any(path, folders) || strstr(path, "/include/c++/") ||
	       strstr(path, "/lib/rustlib/") || strstr(path, "/golang.org/toolchain@");
}

bool module_is_c_library(const struct profile *profile, const struct module *module)
{
	static const char *const names[] = {"libc.so",	"libc-2.",    "libc.musl", "ld-musl-",
					    "ld-linux", "libpthread", NULL};

	return text_starts_with_any(profile_string(profile, module->name), names);
}

static bool is_runtime_module(const struct profile *profile, const struct module *module)
{
	static const char *const names[] = {"libstdc++.", "libc++",  "libgcc_s.", "libstd-",
					    "libgomp.",	  "libomp.", "libm.so",	  NULL};

	return module->kind == MODULE_KERNEL || module->kind == MODULE_VDSO ||
	       module_is_c_library(profile, module) ||
	       text_starts_with_any(profile_string(profile, module->name), names);
}

static bool is_runtime_name(const char *name)
{
	static const char *const prefixes[] = {"std::",	    "__gnu_cxx::", "__gthread_", "__rust_",
					       "__rustc::", "<std::",	   "<core::",	 "<alloc::",
					       "runtime.",  "runtime/",	   "sync.",	 "sync/",
					       "syscall.",  "internal/",   "java.",	 "jdk.",
					       "sun.",	    "[plt]",	   NULL};

	return text_starts_with_any(name, prefixes) || text_ends_with(name, "@plt");
}

/* The source of a package that a build has fetched. */
static bool is_dependency_source(const char *path)
{
	return text_starts_with(path, "/usr/local/include/") || strstr(path, "cargo/registry/") ||
	       strstr(path, "/pkg/mod/");
}

enum ownership function_ownership(const struct profile *profile, uint32_t function)
{
	const struct function *row = &profile->functions.items[function];
	const struct module *module = function_module(profile, row);
	const char *path = file_path(profile, row->file);

	if (module->kind == MODULE_SYNTHETIC || (row->flags & FUNCTION_MARKER))
		return OWNED_BY_NONE;
	if (is_runtime_module(profile, module) || (path && source_is_toolchain(path)) ||
	    is_runtime_name(profile_string(profile, row->name)))
		return OWNED_BY_RUNTIME;
	if (module_is_system(profile, module) || (path && is_dependency_source(path)))
		return OWNED_BY_OTHERS;
	/* In a program with debug info, code without any was linked in from a static library. */
	if (!path && module->kind == MODULE_FILE && module->names == NAMES_DEBUG)
		return OWNED_BY_OTHERS;
	return OWNED_BY_USER;
}
