#include "cli/server_run.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/scratch_run.h"
#include "core/profile/run_labels.h"
#include "store/run_file.h"

#define ID_PREFIX "run:"
#define LATEST_PREFIX "latest:"
#define LINK_MARK "#/runs/"
#define DIGITS "0123456789"

enum {
	/* How far back "latest" looks for a run that finished. */
	LATEST_LIMIT = 100,
	ID_LIMIT_DIGITS = 18
};

enum operand_kind server_run_kind(const char *operand, const struct remote_flags *flags)
{
	AUTO_FREE char *path = flag_path(operand);
	AUTO_FREE char *text = text_trim(operand);

	if (access(path, F_OK) == 0)
		return OPERAND_FILE;
	if (text_starts_with(text, LATEST_PREFIX))
		return OPERAND_LATEST;
	if (!strncasecmp(text, "http://", strlen("http://")) ||
	    !strncasecmp(text, "https://", strlen("https://")))
		return OPERAND_LINK;

	bool is_number = text[0] && !text[strspn(text, DIGITS)];

	return text_starts_with(text, ID_PREFIX) || (is_number && remote_flags_server(flags))
		       ? OPERAND_ID
		       : OPERAND_FILE;
}

void server_run_deinit(struct server_run *found)
{
	json_decref(TAKE(found->run));
	profile_destroy(TAKE(found->profile));
}

static struct error *fetch_profile(struct remote *remote, json_t *run, struct server_run *out)
{
	AUTO(scratch_run) struct scratch_run scratch = {0};
	int64_t id = json_get_integer(run, "id");

	TRY(scratch_run_init(&scratch, id));
	out->run = json_incref(run);
	TRY(remote_download(remote, id, scratch.path));
	return run_file_load(scratch.path, &out->profile);
}

static struct error *read_id(const char *operand, enum operand_kind kind, int64_t *id)
{
	const char *mark = kind == OPERAND_LINK ? LINK_MARK : ID_PREFIX;
	const char *found = strstr(operand, mark);
	const char *digits = found ? found + strlen(mark) : operand;
	size_t count = strspn(digits, DIGITS);

	if (!count || count > ID_LIMIT_DIGITS || !strchr("/?", digits[count]))
		return error_create(ERROR_INVALID,
				    "Give run:ID, or a link that ends in " LINK_MARK "ID.",
				    "%.200s does not name a run", operand);
	*id = strtoll(digits, NULL, 10);
	return NULL;
}

static bool is_address_of(const char *address, const struct endpoint *server)
{
	AUTO(endpoint) struct endpoint parsed = {0};
	AUTO(error) struct error *error =
		endpoint_parse(address ? address : "", NULL, NULL, &parsed);

	return !error && strcasecmp(parsed.url, server->url) == 0;
}

/* The token goes only to the server that it is for, which may have a public name besides. */
static struct error *check_link(struct remote *remote, const char *link)
{
	AUTO(endpoint) struct endpoint linked = {0};
	AUTO_JSON json_t *found = NULL;

	if (is_address_of(link, &remote->endpoint))
		return NULL;
	TRY(endpoint_parse(link, NULL, NULL, &linked));
	TRY(remote_send(remote, (struct http_request){.path = "runs?limit=1"}, REMOTE_ONCE,
			&found));
	if (is_address_of(json_get_text(json_array_get(json_object_get(found, "runs"), 0), "url"),
			  &linked))
		return NULL;
	return error_create(ERROR_INVALID, "Give that one as --server, with a token for it.",
			    "The link is to %s, but the server is %s", linked.url,
			    remote->endpoint.url);
}

static struct error *load_by_id(struct remote *remote, const char *operand, enum operand_kind kind,
				struct server_run *out)
{
	AUTO_JSON json_t *run = NULL;
	int64_t id = 0;

	TRY(read_id(operand, kind, &id));
	if (kind == OPERAND_LINK)
		TRY(check_link(remote, operand));

	AUTO_FREE char *path = text_format("runs/%" PRId64, id);
	AUTO_FREE char *absence = text_format("There is no run %" PRId64, id);
	struct error *error =
		remote_send(remote, (struct http_request){.path = path}, REMOTE_ONCE, &run);

	/* A wrong address is "not found" too, and must not pass for a missing run. */
	out->is_missing = error && text_equals(error->message, absence);
	return error ? error : fetch_profile(remote, run, out);
}

static struct error *compose_search(const char *selector, struct buffer *path)
{
	AUTO(text_list) struct text_list labels = {0};
	AUTO_FREE char *lines = text_copy(selector);
	const char *first = lines;

	run_labels_split_at_commas(lines);

	size_t series_size = lines[strcspn(lines, "\n=")] == '=' ? 0 : strcspn(lines, "\n");
	AUTO_FREE char *series = text_format("%.*s", (int)series_size, first);

	/* In a script, that is a variable that was not set. */
	if (!lines[0] || lines[0] == '\n')
		return error_create(ERROR_INVALID,
				    "Write a series, labels or both: latest:nightly,branch=main.",
				    "latest: is not followed by a series or a label");
	TRY(run_labels_add(&labels, lines + series_size));
	buffer_format(path, "runs?state=done&limit=%d", LATEST_LIMIT);
	remote_add_parameter(path, "series", series_size ? series : NULL);
	VECTOR_EACH(label, &labels)
		remote_add_parameter(path, "label", *label);
	return NULL;
}

static bool is_whole(const json_t *run)
{
	return text_equals(json_get_text(run, "ending"), ending_names[ENDING_TARGET_GONE]) ||
	       json_get_integer(run, "finished_executions") >= json_get_integer(run, "repeat");
}

static bool is_same_recording(const struct profile *one, const struct profile *other)
{
	const json_t *fact = json_object_get(one->facts, "run");

	return other && json_get_integer(fact, "started_at") &&
	       json_equal(fact, json_object_get(other->facts, "run")) &&
	       one->samples.count == other->samples.count;
}

static struct error *load_latest(struct remote *remote, const char *selector,
				 const struct profile *other, struct server_run *out)
{
	AUTO(buffer) struct buffer path = {0};
	AUTO_JSON json_t *found = NULL;
	size_t index;
	json_t *run;

	TRY(compose_search(selector, &path));
	TRY(remote_send(remote, (struct http_request){.path = path.bytes}, REMOTE_ONCE, &found));
	json_array_foreach(json_object_get(found, "runs"), index, run) {
		const char *reason = "it did not end well";

		if (is_whole(run) && json_get_bool(run, "has_data")) {
			TRY(fetch_profile(remote, run, out));
			if (!is_same_recording(out->profile, other))
				return NULL;
			server_run_deinit(out);
			reason = "it is the other side of the comparison";
		}
		fprintf(stderr, "Passed over run %" PRId64 ": %s.\n", json_get_integer(run, "id"),
			reason);
	}
	out->is_missing = true;
	return error_create(ERROR_NOT_FOUND,
			    "Check the names, or add one: `perfboard submit --series NAME --label "
			    "KEY=VALUE FILE`.",
			    "The server has no %sfinished run for %s", index ? "other " : "",
			    selector);
}

struct error *server_run_load(const char *operand, const struct remote_flags *flags,
			      const struct profile *other, struct server_run *out)
{
	enum operand_kind kind = server_run_kind(operand, flags);
	AUTO_FREE char *text = text_trim(operand);
	AUTO(remote) struct remote *remote = NULL;
	const char *address = remote_flags_server(flags);

	TRY(remote_create(flags, !address && kind == OPERAND_LINK ? text : address, &remote));
	if (kind == OPERAND_LATEST)
		return load_latest(remote, text + strlen(LATEST_PREFIX), other, out);
	return load_by_id(remote, text, kind, out);
}

char *server_run_title(const json_t *run)
{
	const char *name = json_get_text(run, "name");
	struct buffer title = {0};
	const char *key;
	json_t *value;

	buffer_format(&title, "run %" PRId64 " (%s", json_get_integer(run, "id"), name ? name : "");
	json_object_foreach(json_object_get(run, "labels"), key, value) {
		if (json_is_string(value))
			buffer_format(&title, ", %s=%s", key, json_string_value(value));
	}
	buffer_append_byte(&title, ')');
	return buffer_take(&title);
}
