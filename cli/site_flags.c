#include "cli/site_flags.h"

void site_flags_init(struct site_flags *flags)
{
	struct site_settings *settings = &flags->settings;

	*flags = (struct site_flags){
		.settings = {.address = "127.0.0.1:7373"},
		.table =
			{
				{"listen", 0, "HOST:PORT",
				 "Default: 127.0.0.1:7373. Any but a loopback address needs TLS or "
				 "a proxy. "
				 "Port 0 picks a free one.",
				 &settings->address},
				{"tls", 0, NULL,
				 "Speak HTTPS, with a certificate that is generated and kept in "
				 "the data "
				 "folder.",
				 &flags->tls},
				{"tls-cert", 0, "FILE",
				 "Speak HTTPS with this certificate and its chain.",
				 &settings->certificate_path},
				{"tls-key", 0, "FILE",
				 "Its private key, if that is not in the same file.",
				 &settings->key_path},
				{"behind-proxy", 0, NULL,
				 "A proxy in front provides HTTPS. Its X-Forwarded headers are "
				 "believed.",
				 &flags->behind_proxy},
				{"public-url", 0, "URL",
				 "The address that people and agents use, with any sub-path. Links "
				 "are made "
				 "from it.",
				 &settings->public_url},
				{"agent-socket", 0, "PATH",
				 "Also listen on this Unix socket, for agents on this machine "
				 "only.",
				 &settings->agent_socket},
			},
	};
}

void site_flags_deinit(struct site_flags *flags)
{
	text_list_deinit(&flags->paths);
}

static void expand_path(struct site_flags *flags, const char **path)
{
	if (!*path)
		return;
	text_list_adopt(&flags->paths, flag_path(*path));
	*path = flags->paths.items[flags->paths.count - 1];
}

struct error *site_flags_finish(struct site_flags *flags, const struct usage *usage)
{
	struct site_settings *settings = &flags->settings;

	if (settings->key_path && !settings->certificate_path)
		return usage_error(usage, "--tls-key needs --tls-cert");
	settings->has_tls = flags->tls || settings->certificate_path;
	settings->is_behind_proxy = flags->behind_proxy != NULL;
	expand_path(flags, &settings->certificate_path);
	expand_path(flags, &settings->key_path);
	expand_path(flags, &settings->agent_socket);
	return NULL;
}
