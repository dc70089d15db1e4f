#include "tasks/turn.h"

#include "core/base/clock.h"

/* A turn under way. */
struct attempt {
	const struct turn_context *context;
	const struct task *task;
	int64_t due_at;
	struct user owner;
	struct placement placement; /* of the runs to add */
	struct id_list withdrawn;   /* waiting runs that must not start */
	struct text_list reasons;
	int64_t round; /* of the waiting runs that go ahead */
	bool must_wait;
};

static void attempt_deinit(struct attempt *attempt)
{
	user_deinit(&attempt->owner);
	placement_deinit(&attempt->placement);
	vector_deinit(&attempt->withdrawn);
	text_list_deinit(&attempt->reasons);
}
DEFINE_AUTO_DEINIT(attempt)

static struct error *check_rights(const struct turn_context *context, const struct task *task,
				  const struct user *owner, const struct node *node)
{
	TRY(launch_policy_check(context->policy, owner, node));
	return task_spec_check_reach(&task->spec, owner->role == ROLE_ADMIN);
}

struct error *turn_check_owner(const struct turn_context *context, const struct task *task)
{
	AUTO(user) struct user owner = {0};
	AUTO(error) struct error *refusal = NULL;

	TRY(catalog_get_user(context->catalog, task->owner_id, &owner));
	VECTOR_EACH(id, &task->nodes) {
		AUTO(node) struct node node = {0};

		TRY(catalog_get_node(context->catalog, *id, &node));
		error_destroy(refusal);
		refusal = check_rights(context, task, &owner, &node);
		if (!refusal)
			break;
	}
	return TAKE(refusal);
}

/* A task that was made with its schedule has its first runs in the queue already. */
static const struct run *find_own_run(const struct attempt *attempt, int64_t node_id)
{
	VECTOR_EACH(run, &attempt->task->runs) {
		if (run->node_id == node_id && run->due_at == attempt->due_at)
			return run;
	}
	return NULL;
}

static bool is_still_busy(const struct task *task, int64_t node_id)
{
	VECTOR_EACH(run, &task->runs) {
		if (run->node_id == node_id && !run_has_ended(run))
			return true;
	}
	return false;
}

/* Completes "The node NAME", or is NULL for a node that can take a run. */
static const char *describe_absence(struct attempt *attempt, struct node *node)
{
	const struct turn_context *context = attempt->context;

	if (node->id == LOCAL_NODE_ID)
		return scheduler_has_local_node(context->scheduler) ? NULL : "was turned off";
	if (scheduler_refresh_node(context->scheduler, node))
		return NULL;
	if (!node->has_joined)
		return "was revoked";
	attempt->must_wait |= node->last_seen_at < context->started_at &&
			      clock_monotonic_ns() < context->patient_until_ns;
	return "was offline";
}

/* Returns why the node is skipped, or NULL. */
static char *find_obstacle(struct attempt *attempt, struct node *node, bool has_run)
{
	AUTO(error) struct error *refusal =
		check_rights(attempt->context, attempt->task, &attempt->owner, node);

	if (refusal)
		return text_copy(refusal->message);

	const char *absence = describe_absence(attempt, node);

	if (absence)
		return text_format("The node %s %s", node->name, absence);
	if (has_run)
		return NULL;
	if (is_still_busy(attempt->task, node->id))
		return text_format("The previous run on %s had not finished", node->name);
	if (node->queued_count >= attempt->context->max_queued)
		return text_format("The queue of %s was full", node->name);
	return NULL;
}

static struct error *consider_node(struct attempt *attempt, int64_t node_id)
{
	const struct run *own = find_own_run(attempt, node_id);
	bool has_begun = own && (own->status.state == RUN_RUNNING || own->status.has_data);
	struct text_list *reasons = &attempt->reasons;
	AUTO(node) struct node node = {0};

	TRY(catalog_get_node(attempt->context->catalog, node_id, &node));

	AUTO_FREE char *obstacle = has_begun ? NULL : find_obstacle(attempt, &node, own);

	if (own && obstacle)
		VECTOR_PUSH(&attempt->withdrawn, own->id);
	else if (own)
		attempt->round = own->round;
	else if (!obstacle)
		VECTOR_PUSH(&attempt->placement.nodes, node_id);
	if (obstacle &&
	    text_index(obstacle, (const char *const *)reasons->items, reasons->count) < 0)
		text_list_add(reasons, obstacle);
	return NULL;
}

static struct error *start_runs(struct attempt *attempt)
{
	const struct turn_context *context = attempt->context;
	AUTO(task) struct task current = {0};

	VECTOR_EACH(id, &attempt->withdrawn)
		TRY(catalog_withdraw_run(context->catalog, *id));
	if (!attempt->placement.nodes.count)
		return NULL;

	struct error *error = scheduler_queue_round(context->scheduler, &attempt->owner,
						    attempt->task->id, &attempt->placement);

	/* A user may have got in between. */
	if (error && (error->kind == ERROR_CONFLICT || error->kind == ERROR_BUSY)) {
		text_list_add(&attempt->reasons, error->message);
		error_destroy(error);
		return NULL;
	}
	TRY(error);
	TRY(catalog_get_task(context->catalog, attempt->task->id, &current));
	attempt->round = VECTOR_LAST(&current.runs).round;
	return NULL;
}

struct error *turn_take(const struct turn_context *context, const struct task *task, int64_t due_at,
			struct turn *out)
{
	AUTO(attempt) struct attempt attempt = {context, task, due_at, .placement.due_at = due_at};
	AUTO(buffer) struct buffer reason = {0};

	TRY(catalog_get_user(context->catalog, task->owner_id, &attempt.owner));
	VECTOR_EACH(id, &task->nodes)
		TRY(consider_node(&attempt, *id));
	/* To a server that is stopping, every agent is offline. The next start takes the turn. */
	if (attempt.must_wait || scheduler_is_draining(context->scheduler))
		return NULL;
	if (!task->nodes.count)
		text_list_add(&attempt.reasons, "The task's nodes have been deleted");
	TRY(start_runs(&attempt));
	VECTOR_EACH(each, &attempt.reasons)
		buffer_format(&reason, "%s%s", reason.size ? ". " : "", *each);
	*out = (struct turn){due_at, clock_unix_ms(), attempt.round,
			     reason.size ? buffer_take(&reason) : NULL};
	return NULL;
}
