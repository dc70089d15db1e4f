/* Finding a zone's file by its name. */
#include <string.h>
#include <strings.h>

#include "core/base/file.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/calendar/time_zone.h"

#define DEFAULT_FOLDER "/usr/share/zoneinfo"
#define FOLDER_MARK "/zoneinfo/"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-"

enum {
	NAME_LIMIT_BYTES = 64,
	FILE_LIMIT_BYTES = 1 << 20
};

static bool read_database_file(const char *name, struct buffer *out)
{
	const char *folder = getenv("TZDIR");
	AUTO_FREE char *path = path_join(folder && folder[0] ? folder : DEFAULT_FOLDER, name);
	AUTO_FD int fd = file_open_regular(path);

	if (fd < 0)
		return false;

	AUTO(error) struct error *error = file_read_fd(fd, path, FILE_LIMIT_BYTES, out);

	return !error;
}

/* Without dots or a leading slash, a name cannot lead out of the database's folder. */
static bool could_be_zone(const char *name)
{
	size_t length = strlen(name);

	return name[0] != '/' && length <= NAME_LIMIT_BYTES &&
	       strspn(name, NAME_CHARACTERS) == length && !text_equals(name, "localtime") &&
	       !text_equals(name, "posixrules");
}

/*
 * The index has lines "Z NAME ..." and "L TARGET NAME". It also knows the old names, such as
 * Asia/Calcutta, which browsers still report and for which some systems have no file.
 */
static char *read_by_index(const char *name, struct buffer *out)
{
	AUTO(buffer) struct buffer index = {0};

	if (!read_database_file("tzdata.zi", &index))
		return NULL;

	char *rest = index.bytes;

	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *kind = strsep(&line, " ");
		const char *target = strsep(&line, " ");
		const char *listed = text_equals(kind, "Z") ? target : NULL;

		if (text_equals(kind, "L"))
			listed = line;
		if (listed && strcasecmp(listed, name) == 0)
			return read_database_file(target, out) ? text_copy(listed) : NULL;
	}
	return NULL;
}

struct error *time_zone_load(const char *name, struct time_zone **out)
{
	AUTO(buffer) struct buffer bytes = {0};
	AUTO_FREE char *spelling = NULL;

	if (strcasecmp(name, "UTC") == 0)
		return time_zone_parse("UTC", NULL, out);
	if (could_be_zone(name))
		spelling = read_database_file(name, &bytes) ? text_copy(name)
							    : read_by_index(name, &bytes);
	if (spelling)
		return time_zone_parse(spelling, &bytes, out);
	return error_create(
		ERROR_INVALID,
		"Give a name such as Europe/Berlin, or UTC. All but UTC need the tzdata "
		"package on the server.",
		"There is no time zone \"%.80s\"", name);
}

/* TZ and /etc/localtime may give a zone by the path of its file. */
static char *loadable_name(const char *setting)
{
	const char *mark = setting ? strstr(setting, FOLDER_MARK) : NULL;
	AUTO(time_zone) struct time_zone *zone = NULL;

	if (!setting)
		return NULL;
	error_destroy(time_zone_load(mark ? mark + strlen(FOLDER_MARK) : setting, &zone));
	return zone ? text_copy(time_zone_name(zone)) : NULL;
}

char *time_zone_system_name(void)
{
	const char *variable = getenv("TZ");
	AUTO_FREE char *linked = realpath("/etc/localtime", NULL);
	AUTO_FREE char *written = file_read_setting("/etc/timezone");
	char *name = loadable_name(variable ? variable + (variable[0] == ':') : linked);

	if (!name && !variable)
		name = loadable_name(written);
	return name ? name : text_copy("UTC");
}
