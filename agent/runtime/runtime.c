#include "agent/runtime/runtime.h"

#include <string.h>

#include "core/base/path.h"
#include "core/profile/environment.h"

#define JVM_FLAGS JVM_FRAME_POINTER_FLAG " -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
#define NODE_FLAGS "--perf-basic-prof --interpreted-frames-native-stack"

enum {
	FIRST_PYTHON_3_WITH_MAPS = 12
};

const struct runtime_description runtime_descriptions[RUNTIME_COUNT] = {
	[RUNTIME_OTHER] = {"generated", NULL},
	[RUNTIME_PYTHON] = {"Python", "-X perf"},
	[RUNTIME_NODE] = {"JavaScript", NODE_FLAGS},
	[RUNTIME_JVM] = {"Java", JVM_FLAGS},
};

static bool is_recent_python(const char *name)
{
	static const char prefix[] = "python3.";

	if (text_starts_with(name, "lib"))
		name += strlen("lib");
	return text_starts_with(name, prefix) &&
	       strtol(name + strlen(prefix), NULL, 10) >= FIRST_PYTHON_3_WITH_MAPS;
}

enum runtime runtime_of_file(const char *path)
{
	const char *name = path_base(path);

	if (text_equals(name, "libjvm.so"))
		return RUNTIME_JVM;
	if (text_equals(name, "node") || text_equals(name, "nodejs") ||
	    text_starts_with(name, "libnode.so"))
		return RUNTIME_NODE;
	return is_recent_python(name) ? RUNTIME_PYTHON : RUNTIME_OTHER;
}

/* Both runtimes let a later option override an earlier one. */
static void prepend_options(struct text_list *environment, const char *name, const char *options)
{
	const char *own = environment_get(environment, name);
	AUTO_FREE char *value = own ? text_format("%s %s", options, own) : text_copy(options);

	environment_set(environment, name, value);
}

void runtime_enable_perf_maps(struct text_list *environment)
{
	const char *python = environment_get(environment, "PYTHONPERFSUPPORT");

	/* A JVM before 17 has no perf map, and would refuse to start with the option for one. */
	prepend_options(environment, "JAVA_TOOL_OPTIONS",
			"-XX:+IgnoreUnrecognizedVMOptions " JVM_FLAGS);
	prepend_options(environment, "NODE_OPTIONS", NODE_FLAGS);
	if (!python || !python[0])
		environment_set(environment, "PYTHONPERFSUPPORT", "1");
}
