/* Reading the audit log. */
#include <errno.h>

#include "core/base/csv.h"
#include "core/base/file.h"
#include "store/catalog_audit.h"
#include "store/data_folder.h"
#include "web/handlers.h"

enum {
	DEFAULT_LIMIT = 100,
	LARGEST_LIMIT = 1000,
	WRITE_AT_BYTES = 64 * 1024
};

static struct error *read_filter(const struct request *request, struct audit_filter *filter)
{
	static const char *const outcomes[AUDIT_OUTCOME_COUNT] = {"any", "done", "refused"};
	const char *typed = request_parameter(request, "outcome");
	int outcome = text_index(typed ? typed : "any", outcomes, AUDIT_OUTCOME_COUNT);

	if (outcome < 0)
		return error_with_field(error_create(ERROR_INVALID, "Choose done or refused.",
						     "There is no outcome \"%.80s\"", typed),
					"outcome");
	*filter = (struct audit_filter){
		.user_name = request_parameter(request, "user"),
		.action = request_parameter(request, "action"),
		.search = request_parameter(request, "search"),
		.outcome = (enum audit_outcome)outcome,
	};
	TRY(request_number(request, "since", INT64_MAX, &filter->since));
	TRY(request_number(request, "until", INT64_MAX, &filter->until));
	return request_number(request, "before", INT64_MAX, &filter->before_id);
}

struct page {
	json_t *entries;
	int64_t room;
	bool has_more;
};

static bool add_to_page(const struct audit_entry *entry, void *context)
{
	struct page *page = context;

	page->has_more = page->room-- == 0;
	if (page->has_more)
		return false;

	json_t *json = json_object();

	json_set_integer(json, "id", entry->id);
	json_set_integer(json, "at", entry->at);
	json_set_text(json, "user", entry->user_name);
	json_set_text(json, "via", entry->via);
	json_set_text(json, "address", entry->address);
	json_set_text(json, "action", entry->action);
	json_set_text(json, "subject", entry->subject);
	json_set_text(json, "refusal", entry->refusal);
	json_array_append_new(page->entries, json);
	return true;
}

struct error *api_list_audit(struct request *request, json_t **out)
{
	AUTO_JSON json_t *entries = json_array();
	AUTO(text_list) struct text_list actions = {0};
	struct page page = {entries, DEFAULT_LIMIT};
	struct audit_filter filter = {0};

	TRY(read_filter(request, &filter));
	TRY(request_number(request, "limit", LARGEST_LIMIT, &page.room));
	TRY(catalog_read_audit(request->server->catalog, &filter, add_to_page, &page));
	TRY(catalog_list_audit_actions(request->server->catalog, &actions));
	*out = json_pack("{s:O, s:b, s:o}", "entries", entries, "has_more", page.has_more,
			 "actions", json_text_list(&actions));
	return NULL;
}

/* The file goes by way of the disk, so a log of any length takes little memory. */
struct csv_file {
	int fd;
	struct buffer *pending;
	int failure; /* an errno */
};

static void write_pending(struct csv_file *file)
{
	if (!file->failure && !file_write_all(file->fd, file->pending->bytes, file->pending->size))
		file->failure = errno;
	buffer_set_size(file->pending, 0);
}

static bool add_to_file(const struct audit_entry *entry, void *context)
{
	struct csv_file *file = context;
	time_t seconds = entry->at / 1000;
	struct tm date = {0};
	char time[sizeof("2000-01-01 00:00:00")] = "";

	if (!gmtime_r(&seconds, &date) || !strftime(time, sizeof(time), "%F %T", &date))
		time[0] = '\0';

	const char *outcome = entry->refusal ? "refused" : "done";
	const char *const cells[] = {time,	    entry->user_name, entry->via, entry->address,
				     entry->action, entry->subject,   outcome,	  entry->refusal};

	csv_append_row(file->pending, cells, ARRAY_LENGTH(cells));
	if (file->pending->size >= WRITE_AT_BYTES)
		write_pending(file);
	return !file->failure;
}

struct error *api_download_audit(struct request *request, json_t **out)
{
	static const char *const titles[] = {"time (UTC)", "user",    "via",	 "address",
					     "action",	   "subject", "outcome", "reason"};
	AUTO(buffer) struct buffer pending = {0};
	AUTO_FREE char *path = NULL;
	AUTO_FD int fd = -1;
	struct audit_filter filter = {0};

	(void)out;
	TRY(read_filter(request, &filter));
	TRY(data_folder_create_draft(request->server->data_folder, &path, &fd));
	unlink(path);

	struct csv_file file = {fd, &pending};

	buffer_append_text(&pending, BYTE_ORDER_MARK);
	csv_append_row(&pending, titles, ARRAY_LENGTH(titles));
	TRY(catalog_read_audit(request->server->catalog, &filter, add_to_file, &file));
	write_pending(&file);
	if (file.failure)
		return error_from_errno(file.failure, "Check the server's disk, or filter the log.",
					"Cannot prepare the download");
	request_reply_with_file(request, fd_take(&fd), "text/csv; charset=utf-8",
				"perfboard-audit.csv");
	return NULL;
}
