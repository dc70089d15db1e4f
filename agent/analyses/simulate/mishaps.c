#include "agent/analyses/simulate/mishaps.h"

#include "core/profile/problem.h"

#if defined(__x86_64__)
#define OLDER_CPU_FLAG "-march=x86-64-v3"
#else
#define OLDER_CPU_FLAG "-march=armv8-a"
#endif

#define AVX512_PREFIX "0x62 "

void mishaps_note_bad_dump(struct mishaps *mishaps, const char *fault)
{
	if (mishaps->bad_dumps++ == 0)
		mishaps->bad_dump = text_copy(fault);
}

struct error *mishaps_error(const struct mishaps *mishaps)
{
	if (mishaps->bad_debug_info)
		return error_create(ERROR_UNSUPPORTED,
				    "Build it with -gdwarf-4, or install Valgrind 3.20 or later.",
				    "Valgrind cannot read the debug info of %.500s, and gave up",
				    mishaps->bad_debug_info);
	if (mishaps->bad_bytes)
		return error_create(
			ERROR_UNSUPPORTED,
			"Build the program and its libraries for an older CPU, such as "
			"with " OLDER_CPU_FLAG " in place of -march=native.",
			"The program ran into an instruction that Valgrind lacks (%.60s)",
			text_starts_with(mishaps->bad_bytes, AVX512_PREFIX) ? "AVX-512"
									    : mishaps->bad_bytes);
	if (mishaps->failure)
		return error_create(
			ERROR_FAILED,
			"Try a smaller input or a newer Valgrind. The program must keep "
			"its account, and have 500 threads at most.",
			"Valgrind gave up: %.200s", mishaps->failure);
	return NULL;
}

static const char *processes(unsigned count)
{
	return count == 1 ? "process" : "processes";
}

void mishaps_warn(const struct mishaps *mishaps, json_t *warnings)
{
	AUTO(error) struct error *error = mishaps_error(mishaps);

	if (error)
		problem_add(warnings, "simulation-failed", error->remedy, "%s", error->message);
	if (mishaps->refused_exec)
		problem_add(warnings, "setuid-program",
			    "Have it run a copy that has no such rights.",
			    "The program could not start %.500s, as Valgrind runs nothing that is "
			    "setuid, setgid or has capabilities",
			    mishaps->refused_exec);
	if (mishaps->bad_dumps)
		problem_add(warnings, "simulation-damaged",
			    "Check the free space for temporary files, and simulate it again.",
			    "Counts are too low, as %u of Valgrind's dumps could not be read (%s)",
			    mishaps->bad_dumps, mishaps->bad_dump);
	if (mishaps->cut_processes && !error)
		problem_add(
			warnings, "simulation-cut",
			"Let the program end by itself or on SIGTERM, and check that it was not "
			"out of memory.",
			"%u %s ended before Valgrind could write all counts, so those of the "
			"last few seconds are missing",
			mishaps->cut_processes, processes(mishaps->cut_processes));
	if (mishaps->unseen_forks)
		problem_add(
			warnings, "simulation-forks",
			"Simulate the child by itself, or have the program use fork() and keep "
			"its symbols.",
			"Counts are too high: %u forked %s also counted what the parent had done "
			"before, as Valgrind did not see the fork coming",
			mishaps->unseen_forks, processes(mishaps->unseen_forks));
}

void mishaps_deinit(struct mishaps *mishaps)
{
	free(mishaps->bad_bytes);
	free(mishaps->bad_debug_info);
	free(mishaps->refused_exec);
	free(mishaps->failure);
	free(mishaps->bad_dump);
}
