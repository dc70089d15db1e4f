#include "web/node_json.h"

static const char *state_name(const struct node *node, bool is_online)
{
	if (node->is_revoked)
		return "revoked";
	if (!node->has_joined)
		return "waiting";
	return is_online ? "online" : "offline";
}

static void add_about(json_t *json, const json_t *about)
{
	static const char *const members[][2] = {
		{"version", "version"},	      {"machine", "machine"},
		{"agent_account", "account"}, {"limits", "limits"},
		{"can_sample", "can_sample"}, {"can_sample_kernel", "can_sample_kernel"},
		{"has_pmu", "has_pmu"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(members); i++) {
		json_t *value = json_object_get(about, members[i][1]);

		json_object_set(json, members[i][0], value ? value : json_null());
	}
}

json_t *node_to_json(const struct request *request, struct node *node)
{
	const struct launch_policy *policy = &request->server->policy;
	bool is_online = scheduler_refresh_node(request->server->scheduler, node);
	AUTO(error) struct error *refusal = launch_policy_check(policy, &request->user, node);
	json_t *json = json_object();

	json_set_integer(json, "id", node->id);
	json_set_text(json, "name", node->name);
	json_set_text(json, "state", state_name(node, is_online));
	json_set_bool(json, "is_built_in", node->id == LOCAL_NODE_ID);
	json_object_set_new(json, "last_seen_at",
			    node->last_seen_at ? json_integer(node->last_seen_at) : json_null());
	json_object_set_new(json, "token_expires_at",
			    node->token_expires_at ? json_integer(node->token_expires_at)
						   : json_null());
	add_about(json, node->about);
	json_set_integer(json, "running", node->running_count);
	json_set_integer(json, "queued", node->queued_count);
	json_set_text(json, "account", launch_policy_account(policy, &request->user, node->id));
	json_object_set_new(json, "refusal", refusal ? error_to_json(refusal) : json_null());
	return json;
}

struct error *node_describe(const struct request *request, int64_t id, json_t **out)
{
	AUTO(node) struct node node = {0};

	TRY(catalog_get_node(request->server->catalog, id, &node));
	*out = node_to_json(request, &node);
	return NULL;
}
