#include "web/guard.h"

#include "web/arrival.h"
#include "web/attempts.h"
#include "web/identity.h"
#include "web/node_access.h"
#include "web/secret.h"

static struct error *check_setup_link(const struct request *request)
{
	bool has_admin = false;

	TRY(catalog_has_admin(request->server->catalog, &has_admin));
	if (has_admin)
		return error_create(
			ERROR_UNAUTHENTICATED, "Log in instead.",
			"This server already has an admin, so the link no longer works");
	if (!secret_equals(request_bearer_token(request), request->server->setup_token))
		return error_create(ERROR_UNAUTHENTICATED,
				    "Open the whole link that the server printed when it last "
				    "started.",
				    "This is not the server's first-admin link");
	return NULL;
}

char *session_csrf_token(const char *session_secret)
{
	return secret_digest("csrf", session_secret);
}

/* SameSite is not enough: to a browser, every port of localhost is the same site. */
static struct error *check_not_forged(const struct request *request)
{
	TRY(arrival_check_origin(request));
	if (!request->session_secret)
		return NULL;

	AUTO_FREE char *expected = session_csrf_token(request->session_secret);

	if (!secret_equals(request_header(request, "X-CSRF-Token"), expected))
		return error_create(ERROR_FORBIDDEN,
				    "Reload the page. A script sends the csrf_token of its session "
				    "as X-CSRF-Token.",
				    "The request lacks the session's CSRF token");
	return NULL;
}

static struct error *check_role(const struct user *user, enum access access)
{
	enum role needed = ROLE_ADMIN;

	if (access == ACCESS_NOBODY)
		return error_create(ERROR_FORBIDDEN, NULL, "This route is closed");
	if (access == ACCESS_VIEWER)
		needed = ROLE_VIEWER;
	else if (access == ACCESS_MEMBER || access == ACCESS_OWNER)
		needed = ROLE_MEMBER;
	if (user->role >= needed)
		return NULL;
	return error_create(ERROR_FORBIDDEN, "Ask an admin for that role.",
			    "This needs the %s role, and %s is a %s", role_names[needed],
			    user->name, role_names[user->role]);
}

struct error *guard_access(struct request *request, enum access access)
{
	if (access == ACCESS_SETUP_LINK) {
		TRY(attempt_count_secret(request, check_setup_link(request)));
	} else if (access == ACCESS_LINK) {
		TRY(attempt_count_secret(request, identify_link(request)));
	} else if (access == ACCESS_VIEW_LINK) {
		TRY(identify_in_view(request, CREDENTIAL_VIEW_LINK));
	} else if (access == ACCESS_JOIN_TOKEN) {
		TRY(attempt_count_secret(request,
					 node_identify_by_token(request->server->catalog,
								request_bearer_token(request),
								&request->node_id)));
	} else if (access == ACCESS_NODE) {
		TRY(node_identify_by_secret(request->server->catalog, request_bearer_token(request),
					    &request->node_id));
	} else if (access != ACCESS_ANYONE) {
		TRY(request->server->viewed_count ? identify_in_view(request, CREDENTIAL_TOKEN)
						  : identify_user(request));
		TRY(check_role(&request->user, access));
	}
	return text_equals(request->method, "GET") ? NULL : check_not_forged(request);
}

struct error *guard_again(struct request *request, enum access access)
{
	if (!request->user.id || request->server->viewed_count ||
	    text_equals(request->method, "GET"))
		return NULL;
	return guard_access(request, access);
}

bool user_manages(const struct user *user, int64_t owner_id)
{
	return user->role == ROLE_ADMIN || (user->role == ROLE_MEMBER && user->id == owner_id);
}

bool user_can_manage(const struct user *user, const struct task *task)
{
	return user_manages(user, task->owner_id);
}

static struct error *check_owner(const struct user *user, const char *noun, int64_t owner_id,
				 const char *owner_name)
{
	if (user_manages(user, owner_id))
		return NULL;
	return error_create(ERROR_FORBIDDEN, "Ask them or an admin.",
			    "This is for the %s's owner, %s", noun,
			    owner_name ? owner_name : "who has been deleted");
}

bool user_can_revoke(const struct user *user, const struct credential *credential)
{
	return user->role == ROLE_ADMIN || user->id == credential->user_id;
}

struct error *guard_ownership(const struct request *request)
{
	const struct user *user = &request->user;
	const struct project *project = &request->project;
	const struct task_template *saved = &request->saved_template;

	if (project->id)
		return check_owner(user, "project", project->owner_id, project->owner_name);
	if (saved->id)
		return check_owner(user, "template", saved->owner_id, saved->owner_name);
	return check_owner(user, "task", request->task.owner_id, request->task.owner_name);
}
