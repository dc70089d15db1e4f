#include "web/audit.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "store/catalog_audit.h"
#include "tasks/log.h"
#include "web/arrival.h"

static char *describe_credential(const struct credential *credential)
{
	const char *kind = credential_kind_names[credential->kind];

	if (!credential->id)
		return NULL;
	if (credential->kind == CREDENTIAL_TOKEN && credential->name)
		return text_format("token %" PRId64 " (%s)", credential->id, credential->name);
	return text_format("%s %" PRId64,
			   credential->kind == CREDENTIAL_RESET ? "reset link" : kind,
			   credential->id);
}

/* A complaint about input quotes it, and input can hold a password or an environment's value. */
static char *describe_refusal(const struct error *refusal)
{
	if (!refusal)
		return NULL;
	if (refusal->kind != ERROR_INVALID && !text_equals(refusal->field, "environment"))
		return text_copy(refusal->message);
	return refusal->field ? text_format("The field \"%.40s\" is not valid", refusal->field)
			      : text_copy("The request is not valid");
}

/* Each entry waits for the disk, which a stranger must not keep busy. Passwords have own limits. */
static bool is_worth_an_entry(const struct request *request, const struct error *refusal)
{
	if (!refusal || request->user.id || request->has_tried_password)
		return true;

	AUTO_FREE char *address = throttle_address_key(request_client_address(request));
	const struct throttle_key keys[] = {{THROTTLE_AUDIT, address}, {0}};

	return !throttle_take(request->server->throttle, keys, clock_monotonic_ns());
}

void audit_request(const struct request *request, const char *action, const struct error *refusal)
{
	if (!is_worth_an_entry(request, refusal))
		return;

	AUTO_FREE char *via = describe_credential(&request->credential);
	AUTO_FREE char *reason = describe_refusal(refusal);
	struct audit_entry entry = {
		.user_name = request->user.name,
		.via = via,
		.address = request_client_address(request),
		.action = action,
		.subject = request->subject,
		.refusal = reason,
	};

	if (!entry.subject && request->id)
		entry.subject = request->path;

	AUTO(error) struct error *error = catalog_add_audit(request->server->catalog, &entry);

	if (error)
		log_and_destroy(error_create(error->kind, error->remedy,
					     "The audit log misses a%s %s by %s from %s: %s",
					     refusal ? " refused" : "", action,
					     entry.user_name ? entry.user_name : "a stranger",
					     entry.address, error->message));
}

/* Without a program's arguments: a secret among them should be gone once the task is deleted. */
void audit_set_target(struct request *request, const struct task_spec *spec)
{
	text_replace(&request->subject, spec->command.count ? text_copy(spec->command.items[0])
							    : task_spec_describe_target(spec));
}

struct error *audit_set_launch(struct request *request, int64_t task_id)
{
	AUTO(task) struct task task = {0};
	struct buffer text = {0};

	TRY(catalog_get_task(request->server->catalog, task_id, &task));
	audit_set_target(request, &task.spec);
	buffer_format(&text, "task %" PRId64 " (%s): %s", task.id, task.name, request->subject);
	for (size_t i = 0; i < task.nodes.count; i++) {
		const char *account = launch_policy_account(&request->server->policy,
							    &request->user, task.nodes.items[i]);

		buffer_format(&text, "%s on %s as %s", i ? "," : "", task.node_names.items[i],
			      account ? account : "no account");
	}
	text_replace(&request->subject, buffer_take(&text));
	return NULL;
}
