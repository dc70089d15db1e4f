/* The machines that tasks run on: their state, their processes and what they can measure. */
#include "core/profile/node_protocol.h"
#include "web/handlers.h"
#include "web/node_choice.h"
#include "web/node_json.h"

struct error *api_list_nodes(struct request *request, json_t **out)
{
	bool has_local_node = scheduler_has_local_node(request->server->scheduler);
	AUTO(node_list) struct node_list list = {0};

	TRY(catalog_list_nodes(request->server->catalog, &list));

	json_t *nodes = json_array();

	VECTOR_EACH(node, &list.nodes) {
		if (has_local_node || node->id != LOCAL_NODE_ID)
			json_array_append_new(nodes, node_to_json(request, node));
	}
	*out = json_pack("{s:o}", "nodes", nodes);
	return NULL;
}

struct error *api_get_node(struct request *request, json_t **out)
{
	return node_describe(request, request->node_id, out);
}

static struct error *ask_node(struct request *request, const char *question, json_t **out)
{
	int64_t id = 0;

	TRY(request_node_or_default(request, &id));
	return scheduler_ask(request->server->scheduler, &request->user, id, question, out);
}

struct error *api_list_processes(struct request *request, json_t **out)
{
	return ask_node(request, NODE_PROCESSES, out);
}

struct error *api_list_events(struct request *request, json_t **out)
{
	return ask_node(request, NODE_EVENTS, out);
}

struct error *api_doctor(struct request *request, json_t **out)
{
	struct server *server = request->server;
	AUTO(node) struct node node = {0};
	int64_t id = 0;

	TRY(request_node_or_default(request, &id));
	TRY(catalog_get_node(server->catalog, id, &node));

	AUTO(error) struct error *refusal =
		launch_policy_check(&server->policy, &request->user, &node);

	if (!refusal)
		return scheduler_ask(server->scheduler, &request->user, id, NODE_DOCTOR, out);

	/* Someone who cannot launch can measure nothing, and the form should say why. */
	json_t *problem = json_pack("{s:s, s:o, s:o, s:n}", "kind", "cannot-launch", "message",
				    json_text(refusal->message), "remedy",
				    json_text(refusal->remedy), "command");

	*out = json_pack("{s:n, s:o, s:b, s:b, s:n, s:[o], s:[]}", "machine", "account",
			 json_text(launch_policy_account(&server->policy, &request->user, id)),
			 "can_sample", false, "can_sample_kernel", false, "has_pmu", "problems",
			 problem, "checks");
	return NULL;
}
