/* How a server is reached: its sockets, its certificate and its public address. */
#pragma once

#include "web/agent_socket.h"
#include "web/base_url.h"
#include "web/certificate.h"
#include "web/listener.h"

/* What is not wanted is NULL or false. */
struct site_settings {
	const char *address; /* for listener_open() */
	const char *public_url;
	bool has_tls;
	const char *certificate_path; /* with TLS but without this, a certificate is generated */
	const char *key_path;	      /* NULL if the key is in the certificate's file */
	bool is_behind_proxy;
	const char *agent_socket;
};

struct site {
	struct listener listener;
	struct agent_socket agent_socket;
	struct base_url public_url; /* without a host, none was configured */
	struct certificate certificate;
	bool has_tls;
	bool is_self_signed;
	bool is_behind_proxy;
};

/* Checks the settings, and listens. */
struct error *site_open(const struct site_settings *settings, struct site *site);

/* Gets the generated certificate, if the site is to have one. */
struct error *site_certify(struct site *site, const char *data_folder);

void site_deinit(struct site *site);

/*
 * What agents should pin, or NULL. They need none for a certificate that an authority vouches for,
 * whose key may change with each renewal; and behind a proxy they see the proxy's.
 */
const char *site_pin(const struct site *site);

/* The public URL, or else the best guess at one, with its final slash. The caller frees it. */
char *site_url(const struct site *site);
