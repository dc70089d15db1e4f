#include "agent/process/target_search.h"

#include <string.h>
#include <sys/stat.h>

#include "agent/process/file_owner.h"
#include "agent/process/process_list.h"
#include "core/base/buffer.h"
#include "core/base/path.h"

enum {
	SUGGESTION_LIMIT = 5,
	SUGGESTION_PREFIX = 3,
	SHORT_ID_LENGTH = 12
};

/* A way to name processes. */
struct naming {
	const char *field;
	const char *noun;

	/* How well a process fits: 0 for not at all. Only those that fit best are taken. */
	int (*fit)(const struct listed_process *process, const char *wanted, uid_t asker);

	/* What to suggest to someone who may have meant this process, or NULL. */
	const char *(*label)(const struct listed_process *process);

	/* What all that are taken must share, for the name not to be ambiguous. May be NULL. */
	char *(*identity)(const struct listed_process *process);
};

static bool names_file(const char *wanted, const char *path)
{
	return path && (text_equals(wanted, path) || text_equals(wanted, path_base(path)));
}

static int fit_name(const struct listed_process *process, const char *wanted, uid_t asker)
{
	(void)asker;
	return text_equals(wanted, process->comm) ||
	       text_equals(wanted, listed_process_name(process)) ||
	       names_file(wanted, process->executable) ||
	       (process->arguments.count && names_file(wanted, process->arguments.items[0]));
}

/* A whole name or id, then a Kubernetes container without its pod, then the start of an id. */
static int fit_container(const struct listed_process *process, const char *wanted, uid_t asker)
{
	const char *id = process->membership.container_id;

	(void)asker;
	if (!id)
		return 0;
	if (text_equals(wanted, process->container) || text_equals(wanted, id))
		return 3;
	if (names_file(wanted, process->container))
		return 2;
	return container_id_is_hash(id) && text_starts_with(id, wanted);
}

static bool names_unit(const char *wanted, const char *unit)
{
	return unit && text_starts_with(unit, wanted) &&
	       (!unit[strlen(wanted)] || text_equals(unit + strlen(wanted), ".service"));
}

/* The system's unit, then the asker's own user unit, then someone else's. */
static int fit_unit(const struct listed_process *process, const char *wanted, uid_t asker)
{
	if (names_unit(wanted, process->membership.system_unit))
		return 3;
	if (!names_unit(wanted, process->membership.user_unit))
		return 0;
	return process->membership.manager_uid == asker ? 2 : 1;
}

static const char *label_container(const struct listed_process *process)
{
	return process->container ? process->container : process->membership.container_id;
}

static const char *label_unit(const struct listed_process *process)
{
	return membership_unit(&process->membership);
}

static char *identify_container(const struct listed_process *process)
{
	const char *id = process->membership.container_id;

	if (!process->container || text_equals(process->container, id))
		return text_copy(id);
	return text_format("%.*s (%s)", SHORT_ID_LENGTH, id, process->container);
}

static char *identify_unit(const struct listed_process *process)
{
	return text_format("the one in %s", process->membership.system_unit);
}

static const struct naming by_name = {"process_name", "process", fit_name, listed_process_name};
static const struct naming by_container = {"container", "container", fit_container, label_container,
					   identify_container};
static const struct naming by_unit = {"unit", "unit", fit_unit, label_unit, identify_unit};

static void add_suggestion(struct text_list *list, const char *text)
{
	if (list->count < SUGGESTION_LIMIT &&
	    text_index(text, (const char *const *)list->items, list->count) < 0)
		text_list_add(list, text);
}

static char *join_suggestions(const struct text_list *list)
{
	struct buffer text = {0};

	for (size_t i = 0; i < list->count; i++) {
		if (i > 0)
			buffer_append_text(&text, i + 1 < list->count ? ", " : " or ");
		buffer_append_text(&text, list->items[i]);
	}
	return buffer_take(&text);
}

static char *widening_advice(const struct process_access *access)
{
	if (access->fence && access->is_admin)
		return text_format(" This node shows only some accounts' processes. %s",
				   access->fence_remedy);
	if (geteuid() != 0)
		return text_copy(" Other accounts' processes need Perfboard to run as root.");
	return text_copy(
		access->is_everything ? "" : " For another account's, ask an admin for a grant.");
}

/* It speaks only of what is in the list, and so tells nothing of others' processes. */
static struct error *nothing_found(const struct naming *naming, const char *wanted,
				   const struct process_list *list,
				   const struct process_access *access)
{
	AUTO(text_list) struct text_list similar = {0};
	AUTO_FREE char *advice = widening_advice(access);
	struct error *error =
		error_create(ERROR_INVALID, NULL, "There is no running %s \"%s\"%s", naming->noun,
			     wanted, advice[0] ? " that you may attach to" : "");

	VECTOR_EACH(process, &list->processes) {
		const char *label = naming->label(process);

		if (label && (strcasestr(label, wanted) ||
			      strncasecmp(label, wanted, SUGGESTION_PREFIX) == 0))
			add_suggestion(&similar, label);
	}
	if (!similar.count)
		return error_with_remedy(error, "Check the name, and that it has started.%s",
					 advice);

	AUTO_FREE char *choices = join_suggestions(&similar);

	return error_with_remedy(error, "Did you mean %s?%s", choices, advice);
}

static struct error *find_named(const struct naming *naming, const char *wanted,
				const struct process_access *access, struct number_list *pids)
{
	AUTO(process_list) struct process_list list = {0};
	AUTO(text_list) struct text_list identities = {0};
	uid_t asker = access->uids.count ? access->uids.items[0] : geteuid();
	int best = 0;

	process_list_read(&list, access);
	VECTOR_EACH(process, &list.processes) {
		int fit = naming->fit(process, wanted, asker);

		best = fit > best ? fit : best;
	}
	if (!best)
		return nothing_found(naming, wanted, &list, access);
	VECTOR_EACH(process, &list.processes) {
		if (naming->fit(process, wanted, asker) != best)
			continue;

		AUTO_FREE char *identity = naming->identity ? naming->identity(process) : NULL;

		if (identity)
			add_suggestion(&identities, identity);
		VECTOR_PUSH(pids, (uint32_t)process->stat.pid);
	}
	if (identities.count <= 1)
		return NULL;

	AUTO_FREE char *choices = join_suggestions(&identities);

	return error_create(ERROR_INVALID, "Name it in full, or give its process ids.",
			    "\"%s\" names more than one %s: %s", wanted, naming->noun, choices);
}

/* The process that a thread belongs to. Any other id is returned as it is. */
static pid_t process_of_thread(pid_t id)
{
	AUTO_FREE char *status = process_read_status((uint32_t)id);
	const char *field = status_field(status, "Tgid");

	return field[0] ? (pid_t)strtol(field, NULL, 10) : id;
}

static struct error *no_such_process(pid_t pid)
{
	return error_create(ERROR_INVALID,
			    "It may have ended. A process name is looked up afresh on each run.",
			    "There is no process %d", pid);
}

/* NULL unless it is the node's fence that keeps out a process which the user could have. */
static struct error *fenced_off(pid_t pid, uid_t owner, const struct process_access *access)
{
	uid_t outsider = 0;

	if ((!access->is_admin && !number_list_has(&access->uids, owner)) ||
	    !process_access_fences_off(access, pid, &outsider))
		return NULL;

	AUTO_FREE char *name = process_owner_name(outsider);

	/* To list root would also let tasks run as root. */
	return error_create(
		ERROR_FORBIDDEN, outsider == 0 ? access->system_remedy : access->fence_remedy,
		"Process %d runs as %s, whose processes this node does not allow", pid, name);
}

/* The owner is all that it tells, and only where /proc shows that to every account. */
static struct error *not_permitted(pid_t pid, const struct process_access *access)
{
	AUTO_FREE char *path = text_format("/proc/%d", pid);
	struct stat folder;

	if (stat(path, &folder) != 0 || (!access->is_everything && process_access_hides_others()))
		return no_such_process(pid);
	TRY(fenced_off(pid, folder.st_uid, access));

	AUTO_FREE char *owner = process_owner_name(folder.st_uid);
	bool is_own = access->uids.count && folder.st_uid == access->uids.items[0];
	const char *remedy = "Ask an admin to attach to it, or to grant you that service account.";

	if (geteuid() != 0)
		remedy = "Run Perfboard as root, with sudo.";
	else if (access->is_everything || access->is_admin)
		return error_create(
			ERROR_FORBIDDEN,
			"Give Perfboard CAP_SYS_PTRACE, and run it outside any container.",
			"The kernel does not let Perfboard inspect process %d", pid);
	else if (is_own)
		remedy = "Ask an admin to attach to it.";
	if (is_own)
		return error_create(
			ERROR_FORBIDDEN, remedy,
			"Process %d is closed to %s, its owner: it has or had more rights", pid,
			owner);
	return error_create(ERROR_FORBIDDEN, remedy, "Process %d belongs to %s", pid, owner);
}

static struct error *check_process(pid_t pid, const struct process_access *access)
{
	switch (process_find_obstacle(access, pid)) {
	case OBSTACLE_NONE:
		return NULL;
	case OBSTACLE_GONE:
	case OBSTACLE_ZOMBIE:
		return no_such_process(pid);
	case OBSTACLE_PERFBOARD:
		return error_create(ERROR_INVALID,
				    "Attach to it from a separate `perfboard record`.",
				    "Process %d is the Perfboard that would record it", pid);
	default:
		return not_permitted(pid, access);
	}
}

static struct error *find_ids(const struct number_list *ids, const struct process_access *access,
			      struct number_list *pids)
{
	VECTOR_EACH(id, ids) {
		pid_t pid = process_of_thread((pid_t)*id);

		TRY(check_process(pid, access));
		if (!number_list_has(pids, (uint32_t)pid))
			VECTOR_PUSH(pids, (uint32_t)pid);
	}
	return NULL;
}

struct error *target_search_find(const struct task_spec *spec, const struct process_access *access,
				 struct number_list *pids)
{
	const struct naming *naming = &by_name;
	const char *wanted = spec->process_name;

	if (spec->pids.count)
		return error_with_field(find_ids(&spec->pids, access, pids), "pids");
	if (spec->container || spec->unit) {
		naming = spec->container ? &by_container : &by_unit;
		wanted = spec->container ? spec->container : spec->unit;
	}
	return error_with_field(find_named(naming, wanted, access, pids), naming->field);
}
