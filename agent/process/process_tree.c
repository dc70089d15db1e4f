#include "agent/process/process_tree.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "core/base/clock.h"

#define KILL_TIMEOUT_NS (5 * NS_PER_S)

enum {
	KILL_RETRY_MS = 5
};

void process_tree_become_subreaper(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* If it were ignored, children would vanish without their status. */
	signal(SIGCHLD, SIG_DFL);
}

static int compare_parents(const void *left, const void *right)
{
	return COMPARE(((const struct process_stat *)left)->parent,
		       ((const struct process_stat *)right)->parent);
}

static void add_children(const struct process_stat_list *all, pid_t parent,
			 const struct number_list *spared, struct process_stat_list *list)
{
	for (size_t i = VECTOR_UPPER_BOUND(all, parent, parent - 1);
	     i < all->count && all->items[i].parent == parent; i++) {
		if (all->items[i].pid != getpid() &&
		    !number_list_has(spared, (uint32_t)all->items[i].pid))
			VECTOR_PUSH(list, all->items[i]);
	}
}

void process_tree_list(const struct number_list *spared, struct process_stat_list *list)
{
	AUTO_VECTOR struct process_stat_list all = {0};
	size_t next = list->count;

	process_stat_read_all(&all);
	VECTOR_SORT(&all, compare_parents);
	add_children(&all, getpid(), spared, list);
	for (; next < list->count; next++)
		add_children(&all, list->items[next].pid, spared, list);
}

size_t process_tree_signal(const struct number_list *spared, int signal_number)
{
	AUTO_VECTOR struct process_stat_list tree = {0};

	process_tree_list(spared, &tree);
	VECTOR_EACH(process, &tree)
		kill(process->pid, signal_number);
	return tree.count;
}

void process_tree_kill(const struct number_list *spared)
{
	int64_t deadline_ns = clock_monotonic_ns() + KILL_TIMEOUT_NS;

	while (process_tree_signal(spared, SIGKILL) && clock_monotonic_ns() < deadline_ns) {
		poll(NULL, 0, KILL_RETRY_MS);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			continue;
	}
}
