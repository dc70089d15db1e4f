/* Disk use, retention, and pinning or deleting one run. */
#include <inttypes.h>
#include <math.h>

#include "core/base/quantity.h"
#include "store/data_folder.h"
#include "web/handlers.h"
#include "web/task_json.h"

#define MEGABYTE (1024.0 * 1024)
#define AGE_FIELD "max_age_days"
#define SIZE_FIELD "max_size_mb"
#define OVER_LIMIT_REMEDY                                                                          \
	"Other runs are removed as soon as they end. Unpin some, or raise the limit."

/* A disk is nearly full below the first, or below both of the others. */
#define LITTLE_ROOM_BYTES (1LL << 30)
#define AMPLE_ROOM_BYTES (20LL << 30)
#define LITTLE_ROOM_SHARE 0.05

enum {
	LONGEST_AGE_DAYS = 36500,
	LARGEST_SIZE_MB = 1 << 30,
	PREVIEWED_RUNS = 100
};

static const struct quantity_unit day_units[] = {
	{"", 1}, {"d", 1}, {"day", 1}, {"days", 1}, {"w", 7}, {"week", 7}, {"weeks", 7}, {NULL, 0},
};

/* Null and blank text give zero. What is not a number above zero gives -1. */
static double read_amount(const json_t *value, const struct quantity_unit *units)
{
	AUTO_FREE char *text = json_is_string(value) ? text_trim(json_string_value(value)) : NULL;
	double amount = json_number_value(value);

	if (json_is_null(value) || text_equals(text, ""))
		return 0;
	if (text && !quantity_parse(text, units, &amount))
		return -1;
	return amount > 0 ? amount : -1;
}

static struct error *set_age(struct retention *retention, const json_t *value)
{
	double days = read_amount(value, day_units);

	if (days < 0 || days > LONGEST_AGE_DAYS || days != floor(days))
		return error_create(
			ERROR_INVALID, "Give one such as 90, or leave it blank for no limit.",
			"The age limit is a whole number of days, from 1 to %d", LONGEST_AGE_DAYS);
	retention->max_age_days = (int64_t)days;
	return NULL;
}

static struct error *set_size(struct retention *retention, const json_t *value)
{
	double megabytes = read_amount(value, quantity_megabyte_units);

	if (megabytes < 0 || megabytes > LARGEST_SIZE_MB)
		return error_create(
			ERROR_INVALID,
			"Give one such as 500 MB or 20 GB, or leave it blank for no limit.",
			"The size limit is a size above zero, of up to 1024 TB");
	retention->max_size_bytes = (int64_t)ceil(megabytes * MEGABYTE);
	return NULL;
}

static struct error *set_rule(struct retention *retention, const char *field, const json_t *value)
{
	if (text_equals(field, AGE_FIELD))
		return set_age(retention, value);
	if (text_equals(field, SIZE_FIELD))
		return set_size(retention, value);
	return error_create(ERROR_INVALID, "Send any of: " AGE_FIELD ", " SIZE_FIELD ".",
			    "Retention has no field \"%.80s\"", field);
}

static json_t *retention_to_json(const struct retention *retention)
{
	int64_t days = retention->max_age_days;
	double megabytes = (double)retention->max_size_bytes / MEGABYTE;

	return json_pack("{s:o, s:o}", AGE_FIELD, days ? json_integer(days) : json_null(),
			 SIZE_FIELD, megabytes > 0 ? json_quantity(megabytes) : json_null());
}

static void add_warning(json_t *json, const char *kind, const char *message, const char *remedy)
{
	json_array_append_new(
		json_object_get(json, "warnings"),
		json_pack("{s:s, s:s, s:s}", "kind", kind, "message", message, "remedy", remedy));
}

static void set_use(json_t *json, const struct disk_use *use)
{
	json_set_integer(json, "runs", use->run_count);
	json_set_integer(json, "bytes", use->bytes);
	json_set_integer(json, "pinned_runs", use->pinned_count);
	json_set_integer(json, "pinned_bytes", use->pinned_bytes);
}

static void add_projects(json_t *json, const struct disk_use_list *list, struct disk_use *total)
{
	json_t *projects = json_array();

	VECTOR_EACH(use, &list->projects) {
		json_t *project = json_object();

		json_set_text(project, "name", use->project_name);
		set_use(project, use);
		json_array_append_new(projects, project);
		total->run_count += use->run_count;
		total->bytes += use->bytes;
		total->pinned_count += use->pinned_count;
		total->pinned_bytes += use->pinned_bytes;
	}
	json_object_set_new(json, "projects", projects);
}

static void add_disk(json_t *json, const char *folder)
{
	struct folder_space space = data_folder_space(folder);
	bool is_known = space.disk_bytes > 0;
	bool is_small_share =
		(double)space.free_bytes < LITTLE_ROOM_SHARE * (double)space.disk_bytes;

	json_set_integer(json, "catalog_bytes", space.catalog_bytes);
	json_object_set_new(json, "free_bytes",
			    is_known ? json_integer(space.free_bytes) : json_null());
	json_object_set_new(json, "disk_bytes",
			    is_known ? json_integer(space.disk_bytes) : json_null());
	if (is_known && space.free_bytes < (is_small_share ? AMPLE_ROOM_BYTES : LITTLE_ROOM_BYTES))
		add_warning(
			json, "disk-nearly-full", "The server's disk is nearly full",
			"Runs fail once it is full. Free some space, delete runs, or set a size "
			"limit.");
}

static struct error *warn_of_limit(json_t *json, struct catalog *catalog,
				   const struct retention *retention, const struct disk_use *total)
{
	int64_t limit_bytes = retention->max_size_bytes;
	AUTO(retention_plan) struct retention_plan plan = {0};

	if (!limit_bytes || total->bytes <= limit_bytes)
		return NULL;
	if (total->pinned_bytes > limit_bytes) {
		add_warning(json, "pinned-over-limit", "Pinned runs alone exceed the size limit",
			    OVER_LIMIT_REMEDY);
		return NULL;
	}
	TRY(catalog_plan_retention(catalog, retention, 0, &plan));
	if (plan.kept_bytes > limit_bytes)
		add_warning(json, "spared-over-limit",
			    "Pinned runs and the latest of scheduled tasks exceed the size limit",
			    OVER_LIMIT_REMEDY);
	return NULL;
}

struct error *api_get_storage(struct request *request, json_t **out)
{
	struct server *server = request->server;
	AUTO(disk_use_list) struct disk_use_list list = {0};
	struct retention retention = {0};
	struct disk_use total = {0};

	TRY(housekeeper_measure(server->housekeeper, &total.bytes));
	TRY(catalog_get_disk_use(server->catalog, &list));
	TRY(catalog_get_retention(server->catalog, &retention));

	AUTO_JSON json_t *json =
		json_pack("{s:o, s:I, s:[]}", "retention", retention_to_json(&retention),
			  "unfinished_bytes", (json_int_t)total.bytes, "warnings");

	add_projects(json, &list, &total);
	set_use(json, &total);
	add_disk(json, server->data_folder);
	if (retention_is_age_held(&retention))
		add_warning(json, "age-limit-held",
			    "The age limit is on hold, since the server's date moved ahead by over "
			    "a week at once",
			    "If the date is right, an admin saves the limits again under Admin / "
			    "Storage.");
	TRY(warn_of_limit(json, server->catalog, &retention, &total));
	*out = TAKE(json);
	return NULL;
}

struct error *api_set_retention(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;
	struct retention retention = {0};
	const char *field;
	json_t *value;

	TRY(request_json(request, &body));
	TRY(catalog_get_retention(request->server->catalog, &retention));
	json_object_foreach(body, field, value)
		TRY(error_with_field(set_rule(&retention, field, value), field));
	TRY(catalog_set_retention(request->server->catalog, &retention));
	housekeeper_sweep_soon(request->server->housekeeper);
	*out = retention_to_json(&retention);

	AUTO_FREE char *rules = json_dumps(*out, 0);

	request_set_subject(request, "%s", rules);
	return NULL;
}

static json_t *expired_run_to_json(const struct expired_run *run)
{
	json_t *json = json_object();

	json_set_integer(json, "id", run->id);
	json_set_integer(json, "task", run->task_id);
	json_set_text(json, "name", run->task_name);
	json_set_integer(json, "number", run->number);
	json_set_integer(json, "ended_at", run->ended_at);
	json_set_integer(json, "size_bytes", run->bytes);
	json_set_text(json, "reason", run->is_too_old ? "age" : "size");
	return json;
}

static json_t *plan_to_json(const struct retention_plan *plan)
{
	json_t *json = json_object();
	json_t *oldest = json_array();
	int64_t bytes = 0;
	int64_t task_count = 0;

	VECTOR_EACH(run, &plan->runs) {
		bytes += run->bytes;
		task_count += run->takes_task;
		if (json_array_size(oldest) < PREVIEWED_RUNS)
			json_array_append_new(oldest, expired_run_to_json(run));
	}
	json_set_integer(json, "runs", (int64_t)plan->runs.count);
	json_set_integer(json, "tasks", task_count);
	json_set_integer(json, "bytes", bytes);
	json_set_integer(json, "kept_bytes", plan->kept_bytes);
	json_object_set_new(json, "oldest", oldest);
	json_object_set_new(json, "warnings", json_array());
	return json;
}

struct error *api_preview_retention(struct request *request, json_t **out)
{
	static const char *const fields[] = {AGE_FIELD, SIZE_FIELD};
	AUTO(retention_plan) struct retention_plan plan = {0};
	struct retention retention = {0};
	int64_t unfinished_bytes = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
		AUTO_JSON json_t *value = json_text(request_parameter(request, fields[i]));

		TRY(error_with_field(set_rule(&retention, fields[i], value), fields[i]));
	}
	TRY(housekeeper_measure(request->server->housekeeper, &unfinished_bytes));
	TRY(catalog_plan_retention(request->server->catalog, &retention, unfinished_bytes, &plan));
	*out = plan_to_json(&plan);
	json_object_set_new(*out, "retention", retention_to_json(&retention));
	if (retention.max_size_bytes && plan.kept_bytes > retention.max_size_bytes)
		add_warning(*out, "spared-over-limit",
			    "The runs that are spared exceed this size limit by themselves",
			    "Every other run would be removed as soon as it ends.");
	return NULL;
}

static struct error *set_pinned(struct request *request, bool is_pinned, json_t **out)
{
	TRY(catalog_pin_run(request->server->catalog, request->run->id, is_pinned));
	request->run->is_pinned = is_pinned;
	*out = run_to_json(request, &request->task, request->run);
	return NULL;
}

struct error *api_pin_run(struct request *request, json_t **out)
{
	return set_pinned(request, true, out);
}

struct error *api_unpin_run(struct request *request, json_t **out)
{
	return set_pinned(request, false, out);
}

struct error *api_delete_run(struct request *request, json_t **out)
{
	bool took_task = false;

	TRY(housekeeper_delete_run(request->server->housekeeper, request->run->id, &took_task));
	*out = json_pack("{s:b}", "task_deleted", took_task);
	return NULL;
}
