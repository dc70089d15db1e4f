/* The machines that tasks run on: their state, their processes and what they can measure. */
#include "core/profile/node_protocol.h"
#include "store/catalog_nodes.h"
#include "web/handlers.h"

struct error *api_list_nodes(struct request *request, json_t **out)
{
	struct server *server = request->server;
	AUTO(node) struct node node = {0};

	TRY(catalog_get_node(server->catalog, LOCAL_NODE_ID, &node));
	*out = json_pack("{s:[{s:i, s:o, s:s}]}", "nodes", "id", LOCAL_NODE_ID, "name",
			 json_text(node.name), "state",
			 scheduler_is_connected(server->scheduler) ? "online" : "offline");
	return NULL;
}

struct error *api_list_processes(struct request *request, json_t **out)
{
	return scheduler_ask(request->server->scheduler, &request->user, NODE_PROCESSES, out);
}

struct error *api_doctor(struct request *request, json_t **out)
{
	struct server *server = request->server;
	AUTO(error) struct error *refusal = launch_policy_check(&server->policy, &request->user);

	if (!refusal)
		return scheduler_ask(server->scheduler, &request->user, NODE_DOCTOR, out);

	/* Someone who cannot launch can measure nothing, and the form should say why. */
	json_t *problem = json_pack("{s:s, s:o, s:o, s:n}", "kind", "cannot-launch", "message",
				    json_text(refusal->message), "remedy",
				    json_text(refusal->remedy), "command");

	*out = json_pack("{s:n, s:o, s:b, s:b, s:n, s:[o], s:[]}", "machine", "account",
			 json_text(launch_policy_account(&server->policy, &request->user)),
			 "can_sample", false, "can_sample_kernel", false, "has_pmu", "problems",
			 problem, "checks");
	return NULL;
}
