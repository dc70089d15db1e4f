#include "agent/process/launch_plan.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/analyses/simulate/valgrind.h"
#include "agent/process/executable.h"
#include "agent/runtime/runtime.h"
#include "core/base/path.h"
#include "core/profile/environment.h"

#define DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

char *job_resolve_path(const struct job *job, const char *path)
{
	if (!path)
		return NULL;

	AUTO_FREE char *expanded = path_expand_home(path, job->account->home);
	AUTO_FREE char *base =
		job->is_in_terminal ? getcwd(NULL, 0) : text_copy(job->account->home);

	return path_join(base, expanded);
}

static struct error *directory_fault(const struct job *job, const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
		return error_create(ERROR_INVALID, "Give the folder that holds it.",
				    "%s is a file, not a folder", path);
	if (access(path, X_OK) == 0)
		return NULL;
	if (errno == EACCES)
		return error_create(ERROR_INVALID,
				    "Give that account access, or choose another folder.",
				    "The account %s may not enter %s", job->account->name, path);
	return error_create(ERROR_INVALID, "Check the path.", "The folder %s does not exist", path);
}

static struct error *check_directory(const struct job *job, const char *given, const char *field)
{
	AUTO_FREE char *path = job_resolve_path(job, given);

	return path ? error_with_field(directory_fault(job, path), field) : NULL;
}

/* Of the server's own environment a program sees only the locale, as the rest may hold secrets. */
static void build_environment(const struct job *job, struct text_list *environment)
{
	const char *language = getenv("LANG");

	if (job->is_in_terminal) {
		for (char **entry = environ; *entry; entry++)
			text_list_add(environment, *entry);
	} else {
		environment_set(environment, "PATH", DEFAULT_PATH);
		environment_set(environment, "HOME", job->account->home);
		environment_set(environment, "USER", job->account->name);
		environment_set(environment, "LOGNAME", job->account->name);
		environment_set(environment, "SHELL", job->account->shell);
		environment_set(environment, "LANG", language ? language : "C.UTF-8");
	}
	VECTOR_EACH(entry, &job->spec->environment)
		environment_put(environment, *entry);
	if (job->marker_variable)
		environment_put(environment, job->marker_variable);
	if (job->spec->perf_maps)
		runtime_enable_perf_maps(environment);
}

static char *search_path(const char *name, const struct text_list *environment)
{
	const char *folders = environment_get(environment, "PATH");
	AUTO_FREE char *copy = text_copy(folders ? folders : DEFAULT_PATH);
	char *rest = copy;
	struct stat status;

	for (const char *folder; (folder = strsep(&rest, ":"));) {
		AUTO_FREE char *path = path_join(folder[0] ? folder : ".", name);

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
			return TAKE(path);
	}
	return NULL;
}

/* A relative path counts from the working directory if the program is there. */
static char *locate_by_path(const struct job *job, const char *given, const char *working_dir)
{
	AUTO_FREE char *in_working_dir = working_dir ? path_join(working_dir, given) : NULL;
	AUTO_FREE char *in_base = job_resolve_path(job, given);

	if (in_working_dir && (access(in_working_dir, F_OK) == 0 || access(in_base, F_OK) != 0))
		return TAKE(in_working_dir);
	return job->is_in_terminal && !working_dir ? text_copy(given) : TAKE(in_base);
}

static struct error *not_on_path(const struct job *job, const char *name)
{
	struct error *error = error_create(ERROR_INVALID, "Give its full path.",
					   "There is no program \"%s\" in PATH", name);

	if (job->is_in_terminal && access(name, F_OK) == 0)
		return error_with_remedy(error, "For the one in this folder, write ./%s.", name);
	if (strchr(name, ' '))
		return error_with_remedy(error, "Give the program alone, and its arguments apart.");
	return error;
}

static struct error *find_program(struct launch_plan *plan, const struct job *job)
{
	text_replace(&plan->argv.items[0],
		     path_expand_home(plan->argv.items[0], job->account->home));

	const char *given = plan->argv.items[0];
	bool is_bare = !strchr(given, '/');

	plan->program = is_bare ? search_path(given, &plan->environment) : NULL;
	if (plan->program) {
		text_replace(&plan->program, job_resolve_path(job, plan->program));
		return executable_check(plan->program, job->account->name);
	}
	plan->program = locate_by_path(job, given, plan->working_dir);
	if (is_bare && (job->is_in_terminal || access(plan->program, F_OK) != 0))
		return not_on_path(job, given);
	if (!plan->working_dir && !job->is_in_terminal)
		plan->working_dir = path_directory(plan->program);
	/* Programs find their own files by argv[0], which must hold in the new directory. */
	text_replace(&plan->argv.items[0], text_copy(plan->program));
	return executable_check(plan->program, job->account->name);
}

struct error *launch_plan_check_program(struct launch_plan *plan, const struct job *job)
{
	if (!job->program_dirs || !plan->program)
		return NULL;
	TRY(error_with_field(program_dirs_check(job->program_dirs, &plan->program),
			     job_command_field(job)));
	return error_with_field(
		program_dirs_check_environment(job->program_dirs, &job->spec->environment),
		"environment");
}

struct error *launch_plan_init(struct launch_plan *plan, const struct job *job)
{
	const struct task_spec *spec = job->spec;
	const char *home = job->account->home;

	task_spec_argv(spec, home, &plan->argv);
	build_environment(job, &plan->environment);
	plan->working_dir = job_resolve_path(job, spec->working_dir);

	TRY(check_directory(job, spec->working_dir, "working_dir"));
	if (plan->argv.count)
		TRY(error_with_field(find_program(plan, job), job_command_field(job)));
	TRY(launch_plan_check_program(plan, job));
	if (spec->simulate)
		TRY(valgrind_check_plan(plan));
	TRY(check_directory(job, spec->source_dir, "source_dir"));
	TRY(check_directory(job, spec->symbol_dir, "symbol_dir"));
	if (!plan->working_dir && !job->is_in_terminal)
		plan->working_dir = text_copy(access(home, X_OK) == 0 ? home : "/");
	if (plan->working_dir)
		environment_set(&plan->environment, "PWD", plan->working_dir);
	return NULL;
}

void launch_plan_deinit(struct launch_plan *plan)
{
	free(plan->program);
	free(plan->working_dir);
	text_list_deinit(&plan->argv);
	text_list_deinit(&plan->environment);
}
