#include "web/plain_http.h"

#include <ctype.h>
#include <string.h>
#include <sys/socket.h>

#include "core/base/json.h"
#include "core/base/memory.h"

enum {
	HEAD_BYTES = 8192
};

static char *secure_url(const struct site *site, const char *head)
{
	const char *line = strcasestr(head, "\r\nHost:");
	AUTO(base_url) struct base_url asked = {0};

	if (line && !site->public_url.host) {
		const char *value = line + strlen("\r\nHost:");
		AUTO_FREE char *host = memory_copy(value, strcspn(value, "\r\n/"));

		error_destroy(base_url_parse(host, &asked));
	}
	return asked.host ? base_url_text(&asked) : site_url(site);
}

/* Only a browser is sent on. A script should learn that it has sent its token in the clear. */
static char *make_answer(const struct site *site, const char *head)
{
	AUTO_FREE char *url = secure_url(site, head);
	bool is_browser =
		text_starts_with(head, "GET ") && strcasestr(head, "\r\nAccept: text/html");
	AUTO(error) struct error *error = error_with_remedy(
		error_create(ERROR_INVALID, NULL, "This port speaks HTTPS, not plain HTTP"),
		"Use %s", url);
	AUTO_JSON json_t *json = error_to_json(error);
	AUTO_FREE char *body = json_dumps(json, JSON_COMPACT);

	if (is_browser || !body)
		return text_format("HTTP/1.1 307 Temporary Redirect\r\nLocation: %s\r\n"
				   "Content-Length: 0\r\nConnection: close\r\n\r\n",
				   url);
	return text_format("HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\n"
			   "Content-Length: %zu\r\nConnection: close\r\n\r\n%s",
			   strlen(body), body);
}

void plain_http_turn_away(const struct site *site, int fd)
{
	char head[HEAD_BYTES] = "";

	/* A method starts with a capital, and a TLS handshake with byte 22. */
	if (recv(fd, head, 1, MSG_PEEK | MSG_DONTWAIT) != 1 || !isupper((unsigned char)head[0]) ||
	    recv(fd, head, sizeof(head) - 1, MSG_DONTWAIT) <= 0)
		return;

	AUTO_FREE char *answer = make_answer(site, head);

	send(fd, answer, strlen(answer), MSG_DONTWAIT | MSG_NOSIGNAL);
	shutdown(fd, SHUT_RDWR);
}
