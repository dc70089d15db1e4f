/* What makes an agent a node of one server, and how it comes by that. */
#pragma once

#include "agent/remote/endpoint.h"

struct identity {
	char *path; /* of its file */
	struct endpoint server;
	char *secret;
	char *name;
	char *token;	  /* the spent one that it joined with, or NULL */
	bool is_unproven; /* `server` is new and has not answered yet, so it is not in the file */
};

/* The agent's flags, each NULL if it was not given. */
struct identity_request {
	const char *server;
	const char *pin;
	const char *ca_file;
	const char *token;
	const char *name;
	bool may_wait; /* a new address need not answer yet, since the agent stays to try it */
};

/*
 * Reads the identity in a claimed state folder, with the requested changes; or joins, if the token
 * is new. A failure leaves the stored identity as it was. A token that the server refuses is
 * ERROR_UNAUTHENTICATED.
 */
struct error *identity_establish(const char *folder, const struct identity_request *request,
				 struct identity *out);

/* Stores an identity that was unproven, now that its server has answered. */
struct error *identity_confirm(struct identity *identity);

/* Takes the name that the server now has for the node, and stores it. */
struct error *identity_rename(struct identity *identity, const char *name);

void identity_deinit(struct identity *identity);
DEFINE_AUTO_DEINIT(identity)

/* 64 random hexadecimal digits. The caller frees them. */
char *identity_draw_secret(void);
