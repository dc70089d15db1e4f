#include "core/query/problems.h"

#include "core/profile/facts.h"

#define RESOLVE_REMEDY                                                                             \
	"Add its debug file or its unstripped binary to this run, with \"Add symbols or source\" " \
	"or `perfboard resolve --symbol-dir`."
#define BUILD_REMEDY "Build it with -g, and record again. If it was stripped: " RESOLVE_REMEDY
#define PACKAGE_REMEDY                                                                             \
	"Install the distribution's debug package for it (libc6-dbg for the C library; others "    \
	"end in -dbgsym or -debuginfo). Then run `perfboard resolve`, or record again."
#define SOURCE_REMEDY                                                                              \
	"Add it with \"Add symbols or source\" or `perfboard resolve --source-dir`. To record it " \
	"at "                                                                                      \
	"once, set \"Source directory\" (--source-dir) to a folder that the sampled process's "    \
	"account can read."
#define SYSTEM_SOURCE_REMEDY                                                                       \
	"It belongs to the system. To read it here, unpack its source package (apt-get source), "  \
	"set \"Source directory\" (--source-dir) to that folder, and record again."

static void add_for_file_module(json_t *problems, const struct profile *profile,
				const struct module *module, const char *aside)
{
	const char *name = profile_string(profile, module->name);
	const char *remedy = module_is_system(profile, module) ? PACKAGE_REMEDY : BUILD_REMEDY;

	if (module->names == NAMES_SYMBOLS)
		problem_add(
			problems, "no-debug-info", remedy,
			"%s%s has no debug info, so its lines and inlined functions are unknown",
			name, aside);
	else if (module->names == NAMES_EXPORTED)
		problem_add(problems, "no-symbols", remedy,
			    "%s%s is stripped of symbols and debug info, so only its exported "
			    "functions have names",
			    name, aside);
	else if (module->names == NAMES_NONE)
		problem_add(
			problems, "no-symbols", remedy,
			"%s%s has no symbols or debug info that could be read, so its functions "
			"have no names",
			name, aside);
}

static void add_for_import(json_t *problems, const struct profile *profile,
			   const struct module *module, const char *aside)
{
	const char *name = profile_string(profile, module->name);
	bool is_raw = text_equals(facts_imported_format(profile->facts), "perf.data");

	if (module->kind == MODULE_FILE && module->names == NAMES_NONE && !module->build_id)
		problem_add(
			problems, "no-symbols",
			"Import it again with --symbol-dir naming the binary's folder. `perf "
			"record "
			"--buildid-mmap` keeps build ids in a pipe and in a compressed file too.",
			"The file has no build id for %s%s, so its functions have no names", name,
			aside);
	else if (module->kind == MODULE_FILE && module->names == NAMES_NONE)
		problem_add(
			problems, "no-symbols", RESOLVE_REMEDY,
			"%s%s was not found with the build id that ran, so its functions have no "
			"names",
			name, aside);
	else if (module->kind == MODULE_FILE && is_raw)
		add_for_file_module(problems, profile, module, aside);
	else if (module->kind == MODULE_FILE && module->names != NAMES_DEBUG)
		problem_add(problems, "no-debug-info",
			    "A perf.data file or a pprof profile can have them.",
			    "The imported file has no lines for %s%s",
			    module->path ? name : "its functions", aside);
	else if (module->names == NAMES_NONE &&
		 (module->kind == MODULE_KERNEL || module->kind == MODULE_JIT))
		problem_add(problems,
			    module->kind == MODULE_JIT ? "no-jit-symbols" : "no-kernel-symbols",
			    "Import the text of `perf script`, run as root where it was recorded.",
			    "The functions of %s%s have no names", name, aside);
}

void problem_add_for_module(json_t *problems, const struct profile *profile,
			    const struct module *module, const char *aside)
{
	if (facts_imported_format(profile->facts))
		add_for_import(problems, profile, module, aside);
	else if (module->kind == MODULE_FILE)
		add_for_file_module(problems, profile, module, aside);
	else if (module->kind == MODULE_KERNEL && module->names == NAMES_NONE)
		problem_add(problems, "no-kernel-symbols",
			    "Record as root, or allow it with: sudo sysctl kernel.kptr_restrict=0 "
			    "kernel.perf_event_paranoid=1",
			    "The kernel hid its symbols, so its functions have no names%s", aside);
	else if (module->kind == MODULE_JIT && module->names == NAMES_NONE)
		problem_add(
			problems, "no-jit-symbols",
			"Have its runtime write /tmp/perf-PID.map (--perf-maps does for Java, Node "
			"and Python; .NET needs DOTNET_PerfMapEnabled=1), and record again.",
			"Code that was generated at run time has no names%s", aside);
}

void problem_add_for_source(json_t *problems, const char *path, enum source_status status,
			    bool is_system, const char *aside)
{
	switch (status) {
	case SOURCE_TEXT_NEWER:
		problem_add(problems, "source-newer", "Rebuild the program, and record again.",
			    "%s was changed after the program was built, so costs may stand "
			    "beside the wrong lines%s",
			    path, aside);
		break;
	case SOURCE_TEXT_MISSING:
		problem_add(problems, "source-missing",
			    is_system ? SYSTEM_SOURCE_REMEDY : SOURCE_REMEDY,
			    "The source file %s was not found%s", path, aside);
		break;
	case SOURCE_TEXT_AMBIGUOUS:
		problem_add(problems, "source-ambiguous",
			    "Narrow \"Source directory\" (--source-dir), and record again.",
			    "Several files in the source directory could be %s%s", path, aside);
		break;
	case SOURCE_TEXT_TOO_LARGE:
		problem_add(
			problems, "source-too-large",
			"Open it in an editor: `perfboard report --by line` lists its hot lines.",
			"%s is too large to keep in the run%s", path, aside);
		break;
	default:
		break;
	}
}
