/* Adding, renaming, revoking and deleting nodes. */
#include "web/arrival.h"
#include "web/handlers.h"
#include "web/node_access.h"
#include "web/node_json.h"

/* Finds the node in the path, and names it for the audit log. */
static struct error *name_subject(struct request *request)
{
	AUTO(node) struct node node = {0};

	TRY(catalog_get_node(request->server->catalog, request->node_id, &node));
	request_set_subject(request, "node %s", node.name);
	return NULL;
}

static struct error *read_name(const struct request *request, char **name)
{
	AUTO_JSON json_t *body = NULL;

	if (!request->body.size)
		return NULL;
	TRY(request_json(request, &body));

	const json_t *value = json_object_get(body, "name");

	if (value && !json_is_null(value) && !json_is_string(value))
		return error_with_field(
			error_create(ERROR_INVALID, "Put it in quotes.", "The name is not text"),
			"name");
	return node_name_read(json_string_value(value), name);
}

struct error *api_invite_node(struct request *request, json_t **out)
{
	const char *pin = request->server->certificate_pin;
	AUTO_FREE char *url = server_public_url(request);
	AUTO_FREE char *token = NULL;
	json_t *node = NULL;
	int64_t expires_at = 0;

	TRY(name_subject(request));
	TRY(node_issue_token(request->server->catalog, request->node_id, &token, &expires_at));
	TRY(node_describe(request, request->node_id, &node));

	AUTO_FREE char *command = node_join_command(url, token, pin);

	*out = json_pack("{s:o, s:s, s:I, s:o, s:o, s:o}", "node", node, "token", token,
			 "expires_at", (json_int_t)expires_at, "server", json_text(url), "pin",
			 json_text(pin), "command", json_text(command));
	return NULL;
}

struct error *api_add_node(struct request *request, json_t **out)
{
	AUTO_FREE char *name = NULL;

	TRY(read_name(request, &name));
	TRY(catalog_add_node(request->server->catalog, name, &request->node_id));
	return api_invite_node(request, out);
}

struct error *api_rename_node(struct request *request, json_t **out)
{
	AUTO_FREE char *name = NULL;

	TRY(name_subject(request));
	TRY(read_name(request, &name));
	if (!name)
		return error_with_field(
			error_create(ERROR_INVALID, "Give its new name.", "A node needs a name"),
			"name");
	TRY(catalog_rename_node(request->server->catalog, request->node_id, name));
	request_set_subject(request, "%s, to %s", request->subject, name);
	return node_describe(request, request->node_id, out);
}

struct error *api_revoke_node(struct request *request, json_t **out)
{
	TRY(name_subject(request));
	TRY(node_check_is_joinable(request->node_id));
	TRY(scheduler_revoke_node(request->server->scheduler, request->node_id));
	return node_describe(request, request->node_id, out);
}

struct error *api_delete_node(struct request *request, json_t **out)
{
	(void)out;
	TRY(name_subject(request));
	TRY(node_check_is_joinable(request->node_id));
	TRY(catalog_remove_node(request->server->catalog, request->node_id));
	/* This ends its agent's poll. */
	return scheduler_revoke_node(request->server->scheduler, request->node_id);
}
