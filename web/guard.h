/* Every check of who is asking and from where. Handlers make none of their own. */
#pragma once

#include "web/request.h"

/* Who may use a route. */
enum access {
	ACCESS_NOBODY, /* so that a route which says nothing is closed */
	ACCESS_ANYONE,
	ACCESS_SETUP_LINK, /* the bearer of the first-admin link, while there is no admin */
	ACCESS_VIEW_LINK,  /* the bearer of a link of `perfboard view`, which this uses up */
	ACCESS_JOIN_TOKEN, /* the bearer of a node's join token */
	ACCESS_NODE,	   /* an agent, with its node's secret */
	ACCESS_LINK,	   /* the bearer of an invitation or a reset link */
	ACCESS_VIEWER,
	ACCESS_MEMBER,
	ACCESS_OWNER, /* a member who owns what the path names, or an admin */
	ACCESS_ADMIN,
	ACCESS_COUNT
};

/* Finds out who is asking, and checks their role and that no other site is making them ask. */
struct error *guard_access(struct request *request, enum access access);

/* Checks once more a user who was let in to change something. */
struct error *guard_again(struct request *request, enum access access);

/* The rest of ACCESS_OWNER, once what the path names is loaded. */
struct error *guard_ownership(const struct request *request);

bool user_manages(const struct user *user, int64_t owner_id);
bool user_can_manage(const struct user *user, const struct task *task);
bool user_can_revoke(const struct user *user, const struct credential *credential);

/* What a session must send as X-CSRF-Token. The caller frees it. */
char *session_csrf_token(const char *session_secret);
