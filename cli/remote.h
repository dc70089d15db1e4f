/* A server that a command talks to as a user, named by flags or by the environment. */
#pragma once

#include <signal.h>

#include "agent/remote/http_client.h"
#include "cli/flags.h"

struct remote_flags {
	const char *server;
	const char *token;
	const char *token_file;
	const char *pin;
	const char *ca_file;
	struct flag table[6]; /* for a usage's `more_flags` */
};

void remote_flags_init(struct remote_flags *flags);

/* From the flag or else the environment; NULL if neither names one. */
const char *remote_flags_server(const struct remote_flags *flags);

struct remote {
	struct endpoint endpoint;
	struct http_client *client;
	char *token;
	int signals; /* readable once the user interrupts; see signals.h */
	sigset_t earlier_mask;
};

/* Takes over the signals that end a process, until it is destroyed. It does not connect yet. */
struct error *remote_create(const struct remote_flags *flags, const char *address,
			    struct remote **out);
void remote_destroy(struct remote *remote);
DEFINE_AUTO_DESTROY(remote)

enum remote_manner {
	REMOTE_ONCE,	       /* for what must not happen twice */
	REMOTE_TO_THE_END,     /* the same, and an interrupt waits for the answer */
	REMOTE_THROUGH_OUTAGE, /* sent again for up to REMOTE_OUTAGE_LIMIT_S */
};

#define REMOTE_OUTAGE_LIMIT_S 120

/* The caller owns *out, unless that is NULL. No error is ERROR_INVALID, which is for usage. */
struct error *remote_send(struct remote *remote, struct http_request request,
			  enum remote_manner manner, json_t **out);

/* Sleeps, and returns early with true if the user has interrupted. The signal stays pending. */
bool remote_pause(const struct remote *remote, int milliseconds);

/* Writes a run's file to `path`, which is replaced only once all of it is there. */
struct error *remote_download(struct remote *remote, int64_t run_id, const char *path);

/* Adds NAME=VALUE to the query, escaped, unless `value` is NULL. */
void remote_add_parameter(struct buffer *path, const char *name, const char *value);
