#include "web/routes.h"

#include <inttypes.h>
#include <string.h>

#include "web/audit.h"
#include "web/fair_shares.h"
#include "web/guard.h"
#include "web/handlers.h"

#define API "/api/v1/"
#define TASK_ID "{task}"
#define RUN_ID "{run}"
#define PROJECT_ID "{project}"
#define TEMPLATE_ID "{template}"
#define NODE_ID "{node}"

struct route {
	const char *method;
	const char
		*path; /* its {task} or {run} is loaded for the handler; {id} and {node} are read */
	enum access access;
	handler *handle;
	const char *action; /* its name in the audit log; NULL to leave it out */
	enum body_kind body;
};

static handler api_list_routes;

static const struct route routes[] = {
	{"GET", "/healthz", ACCESS_ANYONE, api_health},
	{"GET", API "health", ACCESS_ANYONE, api_health},
	{"POST", API "login", ACCESS_ANYONE, api_login, "login"},
	{"POST", API "setup", ACCESS_SETUP_LINK, api_setup, "user.setup"},
	{"POST", API "view", ACCESS_VIEW_LINK, api_open_view},
	{"GET", API "session", ACCESS_VIEWER, api_session},
	{"POST", API "logout", ACCESS_VIEWER, api_logout, "logout"},
	{"POST", API "password", ACCESS_VIEWER, api_change_password, "password.change"},
	{"GET", API "sessions", ACCESS_VIEWER, api_list_sessions},
	{"DELETE", API "sessions/{id}", ACCESS_VIEWER, api_end_session, "session.end"},
	{"GET", API "tokens", ACCESS_VIEWER, api_list_tokens},
	{"POST", API "tokens", ACCESS_VIEWER, api_create_token, "token.create"},
	{"DELETE", API "tokens/{id}", ACCESS_VIEWER, api_revoke_token, "token.revoke"},
	{"GET", API "users", ACCESS_ADMIN, api_list_users},
	{"POST", API "users", ACCESS_ADMIN, api_create_user, "user.create"},
	{"GET", API "users/{id}", ACCESS_ADMIN, api_get_user},
	{"PATCH", API "users/{id}", ACCESS_ADMIN, api_change_user, "user.change"},
	{"DELETE", API "users/{id}", ACCESS_ADMIN, api_delete_user, "user.delete"},
	{"GET", API "users/{id}/sessions", ACCESS_ADMIN, api_list_user_sessions},
	{"GET", API "users/{id}/tokens", ACCESS_ADMIN, api_list_user_tokens},
	{"POST", API "users/{id}/reset-link", ACCESS_ADMIN, api_create_reset_link, "link.reset"},
	{"POST", API "invitations", ACCESS_ADMIN, api_create_invitation, "link.invite"},
	{"GET", API "links", ACCESS_ADMIN, api_list_links},
	{"DELETE", API "links/{id}", ACCESS_ADMIN, api_revoke_link, "link.revoke"},
	{"GET", API "link", ACCESS_LINK, api_get_link},
	{"POST", API "link/accept", ACCESS_LINK, api_accept_invitation, "user.accept"},
	{"POST", API "link/reset", ACCESS_LINK, api_reset_password, "password.reset"},
	{"GET", API "audit", ACCESS_ADMIN, api_list_audit},
	{"GET", API "audit/csv", ACCESS_ADMIN, api_download_audit, "audit.download"},
	{"GET", API "routes", ACCESS_VIEWER, api_list_routes},
	{"GET", API "openapi.json", ACCESS_VIEWER, api_describe},
	{"GET", API "task-options", ACCESS_VIEWER, api_task_options},
	{"GET", API "doctor", ACCESS_MEMBER, api_doctor},
	{"GET", API "events", ACCESS_MEMBER, api_list_events},
	{"GET", API "nodes", ACCESS_VIEWER, api_list_nodes},
	{"POST", API "nodes", ACCESS_ADMIN, api_add_node, "node.add"},
	{"GET", API "nodes/{node}", ACCESS_VIEWER, api_get_node},
	{"PATCH", API "nodes/{node}", ACCESS_ADMIN, api_rename_node, "node.rename"},
	{"DELETE", API "nodes/{node}", ACCESS_ADMIN, api_delete_node, "node.delete"},
	{"POST", API "nodes/{node}/token", ACCESS_ADMIN, api_invite_node, "node.invite"},
	{"POST", API "nodes/{node}/revoke", ACCESS_ADMIN, api_revoke_node, "node.revoke"},
	{"POST", API "agent/join", ACCESS_JOIN_TOKEN, api_agent_join, "node.join"},
	{"POST", API "agent/poll", ACCESS_NODE, api_agent_poll},
	{"POST", API "agent/replies", ACCESS_NODE, api_agent_reply, NULL, BODY_MESSAGE},
	{"POST", API "agent/runs/{id}", ACCESS_NODE, api_agent_deliver, NULL, BODY_MESSAGES},
	{"GET", API "processes", ACCESS_MEMBER, api_list_processes},
	{"GET", API "tasks", ACCESS_VIEWER, api_list_tasks},
	{"POST", API "tasks", ACCESS_MEMBER, api_create_task, "task.create"},
	{"GET", API "tasks/{task}", ACCESS_VIEWER, api_get_task},
	{"GET", API "tasks/{task}/trend", ACCESS_VIEWER, api_task_trend},
	{"POST", API "tasks/{task}/stop", ACCESS_OWNER, api_stop_task, "task.stop"},
	{"POST", API "tasks/{task}/run", ACCESS_OWNER, api_run_task, "task.run"},
	{"DELETE", API "tasks/{task}", ACCESS_OWNER, api_delete_task, "task.delete"},
	{"POST", API "examples", ACCESS_MEMBER, api_queue_examples, "task.create"},
	{"PATCH", API "tasks/{task}", ACCESS_OWNER, api_move_task, "task.move"},
	{"POST", API "tasks/{task}/schedule", ACCESS_OWNER, api_add_schedule, "schedule.create"},
	{"PATCH", API "tasks/{task}/schedule", ACCESS_OWNER, api_change_schedule,
	 "schedule.change"},
	{"DELETE", API "tasks/{task}/schedule", ACCESS_OWNER, api_remove_schedule,
	 "schedule.delete"},
	{"POST", API "tasks/{task}/schedule/pause", ACCESS_OWNER, api_pause_schedule,
	 "schedule.pause"},
	{"POST", API "tasks/{task}/schedule/resume", ACCESS_OWNER, api_resume_schedule,
	 "schedule.resume"},
	{"GET", API "schedules", ACCESS_VIEWER, api_list_schedules},
	{"GET", API "projects", ACCESS_VIEWER, api_list_projects},
	{"POST", API "projects", ACCESS_MEMBER, api_create_project, "project.create"},
	{"PATCH", API "projects/{project}", ACCESS_OWNER, api_rename_project, "project.rename"},
	{"DELETE", API "projects/{project}", ACCESS_OWNER, api_delete_project, "project.delete"},
	{"GET", API "templates", ACCESS_VIEWER, api_list_templates},
	{"POST", API "templates", ACCESS_MEMBER, api_create_template, "template.create"},
	{"GET", API "templates/{template}", ACCESS_VIEWER, api_get_template},
	{"PATCH", API "templates/{template}", ACCESS_OWNER, api_change_template, "template.change"},
	{"DELETE", API "templates/{template}", ACCESS_OWNER, api_delete_template,
	 "template.delete"},
	{"GET", API "storage", ACCESS_VIEWER, api_get_storage},
	{"GET", API "storage/preview", ACCESS_ADMIN, api_preview_retention},
	{"PATCH", API "storage/retention", ACCESS_ADMIN, api_set_retention, "retention.change"},
	{"POST", API "runs/{run}/pin", ACCESS_OWNER, api_pin_run, "run.pin"},
	{"POST", API "runs/{run}/unpin", ACCESS_OWNER, api_unpin_run, "run.unpin"},
	{"DELETE", API "runs/{run}", ACCESS_OWNER, api_delete_run, "run.delete"},
	{"GET", API "upload-options", ACCESS_MEMBER, api_upload_options},
	{"POST", API "runs", ACCESS_MEMBER, api_upload_run, "run.upload", BODY_FILE},
	{"GET", API "runs", ACCESS_VIEWER, api_find_runs},
	{"GET", API "runs/{run}/file", ACCESS_VIEWER, api_download_run, "run.download"},
	{"GET", API "runs/{run}/export", ACCESS_VIEWER, api_export_run, "run.export"},
	{"POST", API "runs/{run}/resolve", ACCESS_OWNER, api_resolve_run, "run.resolve", BODY_FILE},
	{"GET", API "runs/{run}", ACCESS_VIEWER, api_get_run},
	{"PATCH", API "runs/{run}", ACCESS_OWNER, api_change_run, "run.change"},
	{"GET", API "runs/{run}/output", ACCESS_OWNER, api_run_output},
	{"GET", API "runs/{run}/summary", ACCESS_VIEWER, api_run_summary},
	{"GET", API "runs/{run}/hotspot-task", ACCESS_VIEWER, api_run_hotspot_task},
	{"GET", API "runs/{run}/series", ACCESS_VIEWER, api_run_series},
	{"GET", API "runs/{run}/report", ACCESS_VIEWER, api_run_report},
	{"GET", API "runs/{run}/tree", ACCESS_VIEWER, api_run_tree},
	{"GET", API "runs/{run}/calls", ACCESS_VIEWER, api_run_calls},
	{"GET", API "runs/{run}/timeline", ACCESS_VIEWER, api_run_timeline},
	{"GET", API "runs/{run}/counters", ACCESS_VIEWER, api_run_counters},
	{"GET", API "runs/{run}/waits", ACCESS_VIEWER, api_run_waits},
	{"GET", API "runs/{run}/regions", ACCESS_VIEWER, api_run_regions},
	{"GET", API "runs/{run}/memory", ACCESS_VIEWER, api_run_memory},
	{"GET", API "runs/{run}/system", ACCESS_VIEWER, api_run_system},
	{"GET", API "runs/{run}/processes", ACCESS_VIEWER, api_run_processes},
	{"GET", API "compare/export", ACCESS_VIEWER, api_export_comparison},
	{"GET", API "compare/tree", ACCESS_VIEWER, api_compare_tree},
	{"GET", API "runs/{run}/source", ACCESS_VIEWER, api_run_source},
	{"GET", API "runs/{run}/assembly", ACCESS_VIEWER, api_run_assembly},
	{"GET", API "compare", ACCESS_VIEWER, api_compare},
	{"GET", API "compare/source", ACCESS_VIEWER, api_compare_source},
};

/* A view only reads runs: it has no node, no passwords and nothing to change. */
static bool is_offered(const struct server *server, const struct route *route)
{
	static const char *const servers_own[] = {API "nodes", API "storage", API "templates",
						  API "sessions", API "tokens"};

	if (route->access == ACCESS_VIEW_LINK)
		return server->viewed_count;
	if (!server->viewed_count)
		return true;
	if (route->handle == api_download_run)
		return false;
	for (size_t i = 0; i < ARRAY_LENGTH(servers_own); i++) {
		if (text_starts_with(route->path, servers_own[i]))
			return false;
	}
	return text_equals(route->method, "GET") &&
	       (route->access == ACCESS_ANYONE || route->access == ACCESS_VIEWER);
}

static struct error *api_list_routes(struct request *request, json_t **out)
{
	static const char *const access_names[ACCESS_COUNT] = {
		[ACCESS_NOBODY] = "nobody",
		[ACCESS_ANYONE] = "anyone",
		[ACCESS_SETUP_LINK] = "setup-link",
		[ACCESS_VIEWER] = "viewer",
		[ACCESS_MEMBER] = "member",
		[ACCESS_OWNER] = "owner",
		[ACCESS_JOIN_TOKEN] = "join-token",
		[ACCESS_NODE] = "node",
		[ACCESS_ADMIN] = "admin",
		[ACCESS_VIEW_LINK] = "view-link",
		[ACCESS_LINK] = "link",
	};
	json_t *list = json_array();

	for (const struct route *route = routes; route < routes + ARRAY_LENGTH(routes); route++) {
		if (is_offered(request->server, route))
			json_array_append_new(list, json_pack("{s:s, s:s, s:s}", "method",
							      route->method, "path", route->path,
							      "role", access_names[route->access]));
	}
	*out = json_pack("{s:o}", "routes", list);
	return NULL;
}

struct path_ids {
	int64_t id;
	int64_t node_id;
};

/* A trailing slash is allowed. */
static bool path_matches(const char *pattern, const char *path, struct path_ids *ids)
{
	size_t fixed = strcspn(pattern, "{");

	if (strncmp(pattern, path, fixed) != 0)
		return false;
	path += fixed;
	if (!pattern[fixed])
		return !path[0] || text_equals(path, "/");

	size_t length = strcspn(path, "/");
	AUTO_FREE char *segment = text_format("%.*s", (int)length, path);

	return parse_whole_number(segment, text_starts_with(pattern + fixed, NODE_ID)
						   ? &ids->node_id
						   : &ids->id) &&
	       path_matches(strchr(pattern, '}') + 1, path + length, ids);
}

bool routes_cover(const char *path)
{
	struct path_ids ids = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(routes); i++) {
		if (path_matches(routes[i].path, path, &ids))
			return true;
	}
	return text_equals(path, "/api") || text_starts_with(path, "/api/");
}

struct error *routes_admit(struct request *request, struct route_match *out)
{
	for (const struct route *route = routes; route < routes + ARRAY_LENGTH(routes); route++) {
		struct path_ids ids = {0};

		if (text_equals(route->method, request->method) &&
		    is_offered(request->server, route) &&
		    path_matches(route->path, request->path, &ids)) {
			*out = (struct route_match){route, route->body};
			request->id = ids.id;
			request->node_id = ids.node_id;
			TRY(guard_access(request, route->access));
			return fair_share_count_request(request);
		}
	}
	/* Which routes exist is for users to know. */
	TRY(guard_access(request, ACCESS_VIEWER));
	TRY(fair_share_count_request(request));
	return error_create(ERROR_NOT_FOUND, "GET " API "routes lists the routes.",
			    "There is no route %.20s %.200s", request->method, request->path);
}

static struct error *load_run(struct request *request, int64_t id)
{
	struct catalog *catalog = request->server->catalog;
	AUTO(run) struct run named = {0};

	TRY(catalog_get_run(catalog, id, &named));
	TRY(catalog_get_task_without_runs(catalog, named.task_id, &request->task));
	VECTOR_PUSH(&request->task.runs, named);
	named = (struct run){0};
	request->run = request->task.runs.items;
	return NULL;
}

static struct error *load_project(struct request *request)
{
	TRY(catalog_get_project(request->server->catalog, request->id, &request->project));
	request_set_subject(request, "project %" PRId64 " (%s)", request->id,
			    request->project.name);
	return NULL;
}

static struct error *load_template(struct request *request)
{
	struct task_template *saved = &request->saved_template;

	TRY(catalog_get_template(request->server->catalog, request->id, saved));
	request_set_subject(request, "template %" PRId64 " (%s)", request->id, saved->name);
	return NULL;
}

/* These read a run's samples, so their cost grows with the run. */
static bool is_query(const struct route *route)
{
	return text_equals(route->method, "GET") && route->access == ACCESS_VIEWER &&
	       (strstr(route->path, RUN_ID "/") || text_starts_with(route->path, API "compare"));
}

static struct error *handle_query(struct request *request, const struct route *route, json_t **out)
{
	struct gate *gate = NULL;

	TRY(fair_share_enter_query(request, &gate));

	struct error *error = route->handle(request, out);

	gate_leave(gate);
	return error;
}

struct error *routes_answer(struct request *request, const struct route_match *match, json_t **out)
{
	const struct route *route = match->route;

	/* A body can take long, and its sender may have been shut out meanwhile. */
	TRY(guard_again(request, route->access));
	if (strstr(route->path, TASK_ID))
		TRY(catalog_get_task(request->server->catalog, request->id, &request->task));
	if (strstr(route->path, RUN_ID))
		TRY(load_run(request, request->id));
	if (strstr(route->path, PROJECT_ID))
		TRY(load_project(request));
	if (strstr(route->path, TEMPLATE_ID))
		TRY(load_template(request));
	if (request->task.id)
		request_set_subject(request, "%s %" PRId64 " (%s)", request->run ? "run" : "task",
				    request->id, request->task.name);
	if (route->access == ACCESS_OWNER)
		TRY(guard_ownership(request));
	TRY(is_query(route) ? handle_query(request, route, out) : route->handle(request, out));
	if (!text_equals(route->method, "GET"))
		TRY(catalog_check_no_write_lost(request->server->catalog));
	if (!*out)
		*out = json_object();
	return NULL;
}

void routes_audit(const struct request *request, const struct route_match *match,
		  const struct error *refusal)
{
	if (match->route && match->route->action && !request->server->viewed_count)
		audit_request(request, match->route->action, refusal);
}
