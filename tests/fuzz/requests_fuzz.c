/*
 * An admin's requests to a real server on loopback, which has no node and so can start nothing. An
 * input is "METHOD PATH", any headers, a blank line and the body. The server has the run that
 * $FUZZ_RUN names, twice.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>

#include "core/base/file.h"
#include "core/profile/conversion.h"
#include "tests/fuzz/fuzz.h"
#include "web/credentials.h"
#include "web/server.h"

enum {
	/* Requests change and delete things, so the server starts afresh now and then. */
	REQUESTS_PER_SERVER = 500,
	FILE_LIMIT_BYTES = 1 << 20,
	PIECE_BYTES = 1 << 16,
};

static struct {
	struct server *server;
	char *token;
	unsigned request_count;
} target;

/* The answer's status, or 0 if the library closed the connection without one. */
static long exchange(const struct buffer *request)
{
	const struct sockaddr_in address = {AF_INET,
					    htons((uint16_t)target.server->site.listener.port),
					    {htonl(INADDR_LOOPBACK)}};
	AUTO_FD int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	AUTO(buffer) struct buffer answer = {0};
	char piece[PIECE_BYTES];

	/* Closed connections would otherwise use up the ports. */
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
	/* libFuzzer's alarm may interrupt it, and it then goes on by itself. */
	if (connect(fd, (const struct sockaddr *)&address, sizeof(address)) != 0 && errno != EINTR)
		abort();
	file_write_all(fd, request->bytes, request->size);
	for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(fd, piece, sizeof(piece)))) > 0;)
		buffer_append(&answer, piece, (size_t)size);

	const char *status = strchr(buffer_text(&answer), ' ');
	long code = status ? strtol(status, NULL, 10) : 0;

	/* Nothing that a client sends is the server's fault. */
	if (code == 500) {
		fprintf(stderr, "%s\n", answer.bytes);
		abort();
	}
	return code;
}

static long send_request(const char *head, const void *body, size_t body_size)
{
	AUTO(buffer) struct buffer request = {0};
	int line_size = (int)strcspn(head, "\n");

	buffer_format(&request,
		      "%.*s HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %zu%s\r\n\r\n",
		      line_size, head, target.token, body_size, head + line_size);
	buffer_append(&request, body, body_size);
	return exchange(&request);
}

static void stop_server(void)
{
	server_destroy(TAKE(target.server));
	free(TAKE(target.token));
}

static void add_admin(void)
{
	const struct user_change start = {.sets_role = true, .role = ROLE_ADMIN};
	AUTO(credential) struct credential token = {.kind = CREDENTIAL_TOKEN};
	AUTO(user) struct user admin = {0};

	must_succeed(
		catalog_add_user(target.server->catalog, "admin", &start, USER_ALWAYS, &admin));
	must_succeed(credential_issue(target.server->catalog, &admin, &token, &target.token));
}

static void start_server(void)
{
	AUTO_FREE char *folder = fuzz_fresh_path("data");
	AUTO(buffer) struct buffer run = {0};
	const struct server_settings settings = {
		.data_folder = folder,
		.site.address = "127.0.0.1:0",
		.max_running = 1,
		.max_queued = 10,
		.lacks_local_node = true,
		.max_upload_bytes = FILE_LIMIT_BYTES,
		.max_run_memory_bytes = FUZZ_RUN_MEMORY_BYTES,
	};

	must_succeed(server_start(&settings, &target.server));
	add_admin();
	must_succeed(file_read(getenv("FUZZ_RUN") ?: "$FUZZ_RUN", FILE_LIMIT_BYTES, &run));
	for (int i = 0; i < 2; i++) {
		if (send_request("POST /api/v1/runs?series=nightly", run.bytes, run.size) != 200)
			abort();
	}
}

/* The server starts its own program as the converter, which here is this one. */
__attribute__((constructor)) static void refuse_to_convert(int argc, char **argv)
{
	if (argc > 1 && text_equals(argv[1], CONVERT_SUBCOMMAND))
		_exit(1);
}

/* The server would wait for the rest of a body that these announce, or for the next request. */
static bool changes_framing(const char *head)
{
	return strcasestr(head, "content-length") || strcasestr(head, "transfer-encoding") ||
	       strcasestr(head, "keep-alive") || strchr(head, '\r');
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const uint8_t *gap = memmem(bytes, size, "\n\n", 2);
	size_t head_size = gap ? (size_t)(gap - bytes) : size;
	size_t body_offset = gap ? head_size + 2 : size;
	AUTO_FREE char *head = strndup((const char *)bytes, head_size);

	if (changes_framing(head))
		return 0;
	if (!target.request_count) {
		signal(SIGPIPE, SIG_IGN);
		fuzz_folder();
		atexit(stop_server);
	}
	if (target.request_count++ % REQUESTS_PER_SERVER == 0) {
		stop_server();
		start_server();
	}
	send_request(head, bytes + body_offset, size - body_offset);
	return 0;
}
