#include "agent/analyses/triage/cgroup_place.h"

#include <string.h>

#include "core/base/text.h"

/* The words of a line of mountinfo, before and after its lone dash. */
enum {
	WORD_ROOT = 3,
	WORD_MOUNT_POINT,
	WORDS_BEFORE
};

enum {
	WORD_TYPE,
	WORD_OPTIONS = 2,
	WORDS_AFTER
};

static bool list_has(const char *list, const char *name)
{
	AUTO_FREE char *framed_list = text_format(",%s,", list);
	AUTO_FREE char *framed_name = text_format(",%s,", name);

	return strstr(framed_list, framed_name);
}

/* Lines are ID:CONTROLLERS:PATH. What no hierarchy of version 1 has is left to version 2. */
static char *find_path(const char *cgroups, const char *controller, bool *is_version_2)
{
	AUTO_FREE char *copy = text_copy(cgroups);
	const char *unified = NULL;
	char *rest = copy;

	for (char *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");

		const char *controllers = strsep(&line, ":");

		if (line && list_has(controllers, controller))
			return text_copy(line);
		if (line && !controllers[0])
			unified = line;
	}
	*is_version_2 = true;
	return text_copy(unified);
}

/* The kernel spells spaces and backslashes in octal. */
static void unescape(char *text)
{
	char *end = text;

	for (const char *at = text; *at; end++) {
		if (at[0] == '\\' && strspn(at + 1, "01234567") >= 3) {
			*end = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
			at += strlen("\\040");
		} else {
			*end = *at++;
		}
	}
	*end = 0;
}

static bool split_words(char *text, char **words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		words[i] = strsep(&text, " ");
	return words[count - 1];
}

/* What is left of `path` below `root`, or NULL. A container's mount may start far down. */
static const char *path_below(const char *path, const char *root)
{
	size_t length = text_equals(root, "/") ? 0 : strlen(root);

	if (strncmp(path, root, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	/* Dots lead out of our cgroup namespace. */
	if (text_starts_with(path + length, "/../") || text_equals(path + length, "/.."))
		return NULL;
	return text_equals(path + length, "/") ? "" : path + length;
}

static void try_mount(char *line, const char *path, const char *controller,
		      struct cgroup_place *place)
{
	char *dash = strstr(line, " - cgroup");
	char *before[WORDS_BEFORE];
	char *after[WORDS_AFTER];

	if (!dash || !split_words(dash + strlen(" - "), after, WORDS_AFTER) ||
	    !split_words(line, before, WORDS_BEFORE))
		return;
	if (place->is_version_2 ? !text_equals(after[WORD_TYPE], "cgroup2")
				: !list_has(after[WORD_OPTIONS], controller))
		return;
	unescape(before[WORD_ROOT]);
	unescape(before[WORD_MOUNT_POINT]);

	const char *below = path_below(path, before[WORD_ROOT]);

	/* The mount that shows most ancestors is best. */
	if (!below ||
	    (place->folder && strlen(below) < strlen(place->folder) - place->mount_length))
		return;
	text_replace(&place->folder, text_format("%s%s", before[WORD_MOUNT_POINT], below));
	place->mount_length = strlen(before[WORD_MOUNT_POINT]);
}

bool cgroup_place_find(const char *cgroups, const char *mounts, const char *controller,
		       struct cgroup_place *out)
{
	*out = (struct cgroup_place){0};

	AUTO_FREE char *path = find_path(cgroups, controller, &out->is_version_2);
	AUTO_FREE char *copy = text_copy(mounts);
	char *rest = copy;

	for (char *line; path && (line = strsep(&rest, "\n"));)
		try_mount(line, path, controller, out);
	return out->folder;
}

bool cgroup_place_go_up(struct cgroup_place *place)
{
	char *slash = strrchr(place->folder + place->mount_length, '/');

	if (slash)
		*slash = 0;
	return slash;
}

void cgroup_place_deinit(struct cgroup_place *place)
{
	text_replace(&place->folder, NULL);
}
