/* What agents call; see docs/agent-protocol.md. */
#include "tasks/agent_link.h"
#include "web/guard.h"
#include "web/handlers.h"
#include "web/node_access.h"

struct error *api_agent_join(struct request *request, json_t **out)
{
	struct catalog *catalog = request->server->catalog;
	AUTO_JSON json_t *body = NULL;
	AUTO(node) struct node node = {0};

	TRY(request_json(request, &body));
	TRY(node_join(catalog, request->node_id, json_get_text(body, "secret"),
		      json_get_text(body, "name")));
	TRY(catalog_get_node(catalog, request->node_id, &node));
	request_set_subject(request, "node %s", node.name);
	*out = json_pack("{s:I, s:o}", "id", (json_int_t)node.id, "name", json_text(node.name));
	return NULL;
}

struct error *api_agent_poll(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;
	AUTO_JSON json_t *orders = NULL;
	AUTO(node) struct node node = {0};

	TRY(request_json(request, &body));
	TRY(agent_link_poll(request->server->scheduler, request->node_id, body, &orders));
	/* It may have been revoked while it waited, and orders hold tasks' environments. */
	TRY(guard_access(request, ACCESS_NODE));
	TRY(catalog_get_node(request->server->catalog, request->node_id, &node));
	*out = json_pack("{s:O, s:o}", "orders", orders, "name", json_text(node.name));
	return NULL;
}

struct error *api_agent_reply(struct request *request, json_t **out)
{
	json_t *reply = NULL;

	(void)out;
	TRY(request_json(request, &reply));
	agent_link_reply(request->server->scheduler, request->node_id, reply);
	return NULL;
}

struct error *api_agent_deliver(struct request *request, json_t **out)
{
	struct run_key key = {.id = request->id};
	bool is_wanted = false;

	TRY(request_required_number(request, "stamp", INT64_MAX, &key.stamp));
	TRY(agent_link_deliver(request->server->scheduler, request->node_id, key, &request->body,
			       &is_wanted));
	*out = json_pack("{s:b}", "is_wanted", is_wanted);
	return NULL;
}
