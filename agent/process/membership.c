#include "agent/process/membership.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#define HEX_DIGITS "0123456789abcdef"

enum {
	HASH_LENGTH = 64
};

bool container_id_is_hash(const char *id)
{
	return strspn(id, HEX_DIGITS) == HASH_LENGTH && !id[HASH_LENGTH];
}

/* What lies between a prefix and a suffix, or NULL if there is nothing or either is missing. */
static char *between(const char *text, const char *prefix, const char *suffix)
{
	size_t frame = strlen(prefix) + strlen(suffix);

	if (strlen(text) <= frame || !text_starts_with(text, prefix) ||
	    !text_ends_with(text, suffix))
		return NULL;
	return memory_copy(text + strlen(prefix), strlen(text) - frame);
}

/* From ID, RUNTIME-ID, RUNTIME-ID.scope or SLICE:RUNTIME:ID. */
static char *find_hash(const char *part)
{
	size_t length = strlen(part) - (text_ends_with(part, ".scope") ? strlen(".scope") : 0);

	/* A container's monitor runs beside it, under the same id. */
	if (length < HASH_LENGTH || strstr(part, "-conmon-"))
		return NULL;

	const char *hash = part + length - HASH_LENGTH;

	if (strspn(hash, HEX_DIGITS) != HASH_LENGTH || (hash > part && !strchr("-:", hash[-1])))
		return NULL;
	return memory_copy(hash, HASH_LENGTH);
}

/* In a unit's name, systemd spells a dash as \x2d. */
static char *unescape(const char *text)
{
	struct buffer plain = {0};

	while (*text) {
		if (text_starts_with(text, "\\x") && strspn(text + 2, HEX_DIGITS) >= 2) {
			const char digits[] = {text[2], text[3], 0};

			buffer_append_byte(&plain, (char)strtol(digits, NULL, 16));
			text += strlen("\\x2d");
		} else {
			buffer_append_byte(&plain, *text++);
		}
	}
	return buffer_take(&plain);
}

static char *find_machine(const char *part, const char *next)
{
	AUTO_FREE char *name = between(part, "systemd-nspawn@", ".service");

	if (!name)
		name = between(part, "machine-", ".scope");
	/* Virtual machines register in the same way. */
	if (!name || text_starts_with(name, "qemu\\x2d") || text_equals(next, "supervisor"))
		return NULL;
	return unescape(name);
}

static char *find_container(const struct text_list *parts)
{
	char *id = NULL;

	for (size_t i = 0; !id && i < parts->count; i++) {
		const char *part = parts->items[i];
		const char *next = parts->items[i + 1];

		if (text_equals(part, "lxc") || text_equals(part, "lxc.payload"))
			return text_copy(next);
		id = between(part, "lxc.payload.", "");
		if (!id)
			id = find_hash(part);
		if (!id)
			id = find_machine(part, next);
	}
	return id;
}

/* The unit that follows any slices from *position on, which is moved past it. */
static char *find_unit(const struct text_list *parts, size_t *position)
{
	static const char *const types[] = {".service", ".scope", ".socket", ".mount", ".swap"};

	while (*position < parts->count && text_ends_with(parts->items[*position], ".slice"))
		++*position;
	if (*position == parts->count)
		return NULL;

	const char *part = parts->items[(*position)++];

	for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
		/* An underscore guards a name that could be taken for a controller's file. */
		if (text_ends_with(part, types[i]))
			return text_copy(part + (part[0] == '_'));
	}
	return NULL;
}

static void find_units(const struct text_list *parts, struct membership *out)
{
	size_t position = 0;

	out->system_unit = find_unit(parts, &position);

	AUTO_FREE char *uid =
		out->system_unit ? between(out->system_unit, "user@", ".service") : NULL;

	if (uid) {
		out->manager_uid = strtol(uid, NULL, 10);
		out->user_unit = find_unit(parts, &position);
	}
}

static void learn_from_path(const char *path, bool has_units, struct membership *out)
{
	AUTO(text_list) struct text_list parts = {0};
	AUTO_FREE char *copy = text_copy(path);
	char *rest = copy;

	/* Dots lead out of the reader's cgroup namespace. */
	for (const char *part; (part = strsep(&rest, "/"));) {
		if (part[0] && !text_equals(part, ".."))
			text_list_add(&parts, part);
	}
	if (!out->cgroup || text_equals(out->cgroup, "/"))
		text_replace(&out->cgroup, text_copy(path));
	if (!out->container_id)
		out->container_id = find_container(&parts);
	if (has_units && !out->system_unit)
		find_units(&parts, out);
}

/* Lines are ID:CONTROLLERS:PATH. Takes those of one hierarchy, or all if `wanted` is NULL. */
static void learn_from_lines(const char *text, const char *wanted, struct membership *out)
{
	AUTO_FREE char *copy = text_copy(text);
	char *rest = copy;

	for (char *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");

		const char *controllers = strsep(&line, ":");

		if (line && (!wanted || text_equals(controllers, wanted)))
			learn_from_path(line, wanted != NULL, out);
	}
}

void membership_parse(const char *text, struct membership *out)
{
	*out = (struct membership){.manager_uid = -1};
	learn_from_lines(text, "", out);
	learn_from_lines(text, "name=systemd", out);
	if (!out->container_id)
		learn_from_lines(text, NULL, out);
}

void membership_deinit(struct membership *membership)
{
	free(membership->cgroup);
	free(membership->container_id);
	free(membership->system_unit);
	free(membership->user_unit);
	*membership = (struct membership){0};
}
