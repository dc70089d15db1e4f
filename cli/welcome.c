#include "cli/welcome.h"

#include <stdio.h>
#include <sys/stat.h>

#include "cli/serving.h"
#include "web/http.h"

#define EXPIRY_NOTICE_S ((time_t)14 * 24 * 60 * 60)

PRINTF_LIKE(1, 2) static void warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *message = text_vformat(format, arguments);
	va_end(arguments);

	AUTO_FREE char *printable = text_printable(message);

	fprintf(stderr, "Warning: %s\n", printable);
}

static void warn_if_shared(const char *folder)
{
	struct stat status;

	if (stat(folder, &status) == 0 && (status.st_mode & S_IWOTH))
		warn("anyone on this machine can write to %s, and so take the server over. Give "
		     "--data a folder of its own.",
		     folder);
}

static char *format_time(time_t when)
{
	char text[sizeof("YYYYYY-MM-DD HH:MM UTC")] = "";
	struct tm parts;

	if (gmtime_r(&when, &parts))
		strftime(text, sizeof(text), "%Y-%m-%d %H:%M UTC", &parts);
	return text_copy(text);
}

static void warn_about_certificate(const struct site *site)
{
	const struct certificate *certificate = &site->certificate;
	AUTO_FREE char *from = format_time(certificate->valid_from);
	AUTO_FREE char *until = format_time(certificate->valid_until);
	const char *host = site->is_behind_proxy ? NULL : site->public_url.host;
	time_t now = time(NULL);

	if (now > certificate->valid_until)
		warn("the certificate expired on %s, so browsers will refuse it. Renew it.", until);
	else if (now + EXPIRY_NOTICE_S > certificate->valid_until)
		warn("the certificate expires on %s. Renew it.", until);
	if (now < certificate->valid_from)
		warn("the certificate is not valid before %s. Check this machine's clock.", from);
	if (host && !certificate_covers(certificate, host))
		warn("the certificate is not for %s, the host of --public-url, so browsers will "
		     "refuse it.",
		     host);
}

static void warn_about_proxy(const struct site *site)
{
	const struct base_url *url = &site->public_url;

	if (site->is_behind_proxy && !url->host)
		warn("without --public-url, the links below do not lead through the proxy.");
	if (url->host && !url->is_https && !host_is_loopback(url->host))
		warn("--public-url starts with http://, so passwords cross the network "
		     "unencrypted.");
	if (url->is_https && !site->has_tls && !site->is_behind_proxy)
		warn("--public-url starts with https://, but this server speaks plain HTTP. Add "
		     "--tls, or --behind-proxy if a proxy provides it.");
	if (site->is_behind_proxy && !site->listener.is_loopback)
		warn("let only the proxy reach port %u. Others could pass it by, and claim any "
		     "address.",
		     site->listener.port);
}

static void print_certificate(const struct site *site)
{
	printf("\n%s\n  SHA-256 fingerprint: %s\n  Pin: %s\n",
	       site->is_self_signed
		       ? "It signed its own certificate, so browsers warn at first. Compare:"
		       : "Its certificate:",
	       site->certificate.fingerprint, site->certificate.pin);
}

void welcome_print(const struct server *server)
{
	const struct site *site = &server->site;
	AUTO_FREE char *url = site_url(site);
	AUTO_FREE char *folder = text_printable(server->data_folder);

	warn_if_shared(server->data_folder);
	if (server->connection_limit < TEAM_CONNECTIONS)
		warn("the limit on open files leaves room for only %u "
		     "connections. " RAISE_OPEN_FILES_REMEDY,
		     server->connection_limit);
	warn_about_proxy(site);
	if (site->has_tls)
		warn_about_certificate(site);
	printf("Perfboard " PERFBOARD_VERSION " is serving at %s\n", url);
	if (site->public_url.host || site->listener.is_wildcard)
		printf("It listens on %s:%u.\n", site->listener.host, site->listener.port);
	printf("Its data is in %s.%s\n", folder, isatty(STDIN_FILENO) ? " Ctrl-C stops it." : "");
	if (site->has_tls)
		print_certificate(site);
	if (site->listener.is_loopback && !site->public_url.host && !site->is_behind_proxy)
		serving_print_tunnel(server, stdout);
	if (server->setup_token)
		printf("\nOpen this one-time link to create the admin:\n  %s#/setup?token=%s\n",
		       url, server->setup_token);
	fflush(stdout);
}
