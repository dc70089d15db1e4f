#include "cli/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "agent/process/signals.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/path.h"

#define TOKEN_REMEDY                                                                               \
	"Make one in the dashboard or with `perfboard token create USER`, and put it in "          \
	"PERFBOARD_TOKEN."

enum {
	TOKEN_FILE_LIMIT_BYTES = 4096,
	RETRY_MS = 1000
};

void remote_flags_init(struct remote_flags *flags)
{
	*flags = (struct remote_flags){
		.table = {
			{"server", 0, "URL", "The dashboard's address. Default: $PERFBOARD_SERVER.",
			 &flags->server},
			{"token", 0, "TOKEN",
			 "Your API token. Default: $PERFBOARD_TOKEN, which others cannot read as "
			 "they can a command line.",
			 &flags->token},
			{"token-file", 0, "FILE",
			 "A file that holds it. Default: $PERFBOARD_TOKEN_FILE.",
			 &flags->token_file},
			{"pin", 0, "PIN",
			 "The pin of the server's own certificate. Default: $PERFBOARD_PIN.",
			 &flags->pin},
			{"ca-file", 0, "FILE",
			 "Or the authority that signed it. Default: $PERFBOARD_CA_FILE, or else "
			 "the system's.",
			 &flags->ca_file},
		}};
}

/* CI systems set a variable that has no value to nothing. */
static const char *flag_or_variable(const char *flag, const char *variable)
{
	const char *value = flag ? flag : getenv(variable);

	return value && value[strspn(value, " \t\r\n")] ? value : NULL;
}

const char *remote_flags_server(const struct remote_flags *flags)
{
	return flag_or_variable(flags->server, "PERFBOARD_SERVER");
}

/* A token is ASCII, so of UTF-16, which PowerShell writes, it is every other byte. */
static struct error *read_token_file(const char *typed, char **out)
{
	AUTO_FREE char *cleaned = path_from_input(typed);
	AUTO_FREE char *path = flag_path(cleaned);
	AUTO(buffer) struct buffer bytes = {0};
	AUTO(buffer) struct buffer text = {0};

	TRY(file_read(path, TOKEN_FILE_LIMIT_BYTES, &bytes));

	bool is_wide = text_starts_with(buffer_text(&bytes), "\xff\xfe") ||
		       text_starts_with(buffer_text(&bytes), "\xfe\xff");

	for (size_t i = is_wide ? 2 : 0; i < bytes.size; i++) {
		if (bytes.bytes[i])
			buffer_append_byte(&text, bytes.bytes[i]);
	}
	*out = path_from_input(buffer_text(&text));
	if (!(*out)[0])
		return error_create(ERROR_INVALID, TOKEN_REMEDY, "%s holds no token", path);
	return NULL;
}

static struct error *find_token(const struct remote_flags *flags, char **out)
{
	const char *token =
		flags->token_file ? NULL : flag_or_variable(flags->token, "PERFBOARD_TOKEN");
	const char *file = flag_or_variable(flags->token_file, "PERFBOARD_TOKEN_FILE");

	if (flags->token && flags->token_file)
		return error_create(ERROR_INVALID, "Leave one out.",
				    "Both --token and --token-file are given");
	if (!token && !file)
		return error_create(ERROR_INVALID, TOKEN_REMEDY, "The server needs a token");
	if (!token)
		return read_token_file(file, out);
	*out = path_from_input(token);
	return NULL;
}

struct error *remote_create(const struct remote_flags *flags, const char *address,
			    struct remote **out)
{
	AUTO(remote) struct remote *remote = NEW(struct remote);

	remote->signals = -1;
	if (!address)
		return error_create(ERROR_INVALID,
				    "Give its address with --server, or in PERFBOARD_SERVER.",
				    "No server is named");
	TRY(endpoint_parse(address, flag_or_variable(flags->pin, "PERFBOARD_PIN"),
			   flag_or_variable(flags->ca_file, "PERFBOARD_CA_FILE"),
			   &remote->endpoint));
	TRY(find_token(flags, &remote->token));
	TRY(http_client_create(&remote->endpoint, &remote->client));
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, NULL, &remote->earlier_mask);
	remote->signals = signals_open();
	*out = TAKE(remote);
	return NULL;
}

void remote_destroy(struct remote *remote)
{
	if (!remote)
		return;
	http_client_destroy(remote->client);
	endpoint_deinit(&remote->endpoint);
	free(remote->token);
	/* An interrupt that nobody has read ends the process here, with nothing left behind. */
	if (remote->signals >= 0) {
		fflush(stdout);
		signal(SIGPIPE, SIG_DFL);
		sigprocmask(SIG_SETMASK, &remote->earlier_mask, NULL);
	}
	fd_close(&remote->signals);
	free(remote);
}

bool remote_pause(const struct remote *remote, int milliseconds)
{
	return poll(&(struct pollfd){remote->signals, POLLIN, 0}, 1, milliseconds) > 0;
}

static struct error *send_once(struct remote *remote, const struct http_request *request,
			       json_t **out)
{
	AUTO(http_response) struct http_response response = {0};
	const int *download_fd = request->download_fd;

	if (download_fd &&
	    (ftruncate(*download_fd, 0) != 0 || lseek(*download_fd, 0, SEEK_SET) < 0))
		return error_from_errno(errno, "Check the disk.", "Cannot write the run file");

	struct error *error = http_client_send(remote->client, request, &response);

	if (error && error->kind == ERROR_INVALID)
		error->kind = ERROR_FAILED;
	if (error && error->kind == ERROR_UNAUTHENTICATED)
		error_with_remedy(error, TOKEN_REMEDY);
	if (!error && out)
		*out = TAKE(response.json);
	return error;
}

struct error *remote_send(struct remote *remote, struct http_request request,
			  enum remote_manner manner, json_t **out)
{
	int64_t deadline_ns = 0;

	request.bearer = remote->token;
	request.cancel_fd = manner == REMOTE_TO_THE_END ? NULL : &remote->signals;
	for (;;) {
		AUTO(error) struct error *error = send_once(remote, &request, out);

		if (!error && deadline_ns)
			fputs("The server answers again.\n", stderr);
		if (!error || error->kind != ERROR_BUSY || manner != REMOTE_THROUGH_OUTAGE ||
		    remote_pause(remote, 0) || (deadline_ns && clock_monotonic_ns() > deadline_ns))
			return TAKE(error);
		if (!deadline_ns) {
			AUTO_FREE char *message = text_printable(error->message);

			fprintf(stderr, "%s%s. Trying again for up to %d s.\n",
				isatty(STDERR_FILENO) ? "\r\033[K" : "", message,
				REMOTE_OUTAGE_LIMIT_S);
			deadline_ns = clock_monotonic_ns() + REMOTE_OUTAGE_LIMIT_S * NS_PER_S;
		}
		remote_pause(remote, RETRY_MS);
	}
}

struct error *remote_download(struct remote *remote, int64_t run_id, const char *path)
{
	AUTO_FREE char *route = text_format("runs/%" PRId64 "/file", run_id);
	AUTO_FREE char *draft = text_format("%s.%d.new", path, getpid());
	AUTO_FREE char *stale_journal = text_format("%s-journal", path);
	AUTO_FD int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0)
		return error_from_errno(errno, "Choose a folder that exists and can be written to.",
					"Cannot create %s", path);

	struct error *error =
		remote_send(remote, (struct http_request){.path = route, .download_fd = &fd},
			    REMOTE_THROUGH_OUTAGE, NULL);

	if (!error)
		unlink(stale_journal);
	if (!error && rename(draft, path) != 0)
		error = error_from_errno(errno, "Choose another file name.", "Cannot create %s",
					 path);
	unlink(draft);
	return error;
}

void remote_add_parameter(struct buffer *path, const char *name, const char *value)
{
	AUTO_FREE char *escaped = value ? http_escape(value) : NULL;

	if (escaped)
		buffer_format(path, "%c%s=%s", strchr(buffer_text(path), '?') ? '&' : '?', name,
			      escaped);
}
