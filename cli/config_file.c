#include "cli/config_file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/path.h"

#define CONFIG_LIMIT_BYTES (1U << 20)

struct config_reader {
	const char *path;
	const struct flag *flags;
	const bool *is_given;
	struct text_list *texts;
	bool skips_others; /* than `flags` */
};

/*
 * Returns NULL if quotes do not enclose all of it. A `#` inside a word or inside quotes starts no
 * comment.
 */
static char *read_value(const char *text)
{
	AUTO_FREE char *trimmed = text_trim(text);
	char *end = trimmed;

	if (trimmed[0] != '"' && trimmed[0] != '\'') {
		while (*end &&
		       !(*end == '#' && (end == trimmed || isblank((unsigned char)end[-1]))))
			end++;
		*end = '\0';
		return text_trim(trimmed);
	}
	end = strchr(trimmed + 1, trimmed[0]);

	const char *rest = end ? end + 1 + strspn(end + 1, " \t") : NULL;

	if (!rest || (rest[0] && rest[0] != '#'))
		return NULL;
	return memory_copy(trimmed + 1, (size_t)(end - trimmed - 1));
}

static struct error *unknown_setting(const struct flag *flags, const char *name)
{
	AUTO(buffer) struct buffer names = {0};

	for (const struct flag *flag = flags; flag->name; flag++)
		buffer_format(&names, "%s%s", names.size ? ", " : "", flag->name);
	return error_with_remedy(
		error_create(ERROR_INVALID, NULL, "there is no setting \"%.80s\"", name),
		"Write `name = value`, with one of: %s.", buffer_text(&names));
}

static const struct flag *find_flag(const struct flag *flags, const char *typed)
{
	AUTO_FREE char *name = text_copy(typed + strspn(typed, "-"));

	for (char *underscore = name; (underscore = strchr(underscore, '_'));)
		*underscore = '-';
	for (const struct flag *flag = flags; flag->name; flag++) {
		if (strcasecmp(flag->name, name) == 0)
			return flag;
	}
	return NULL;
}

static struct error *read_switch(const struct flag *flag, const char *value, bool *is_on)
{
	static const char *const words[][2] = {
		{"no", "yes"}, {"false", "true"}, {"off", "on"}, {"0", "1"}};

	for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
		*is_on = strcasecmp(value, words[i][1]) == 0;
		if (*is_on || strcasecmp(value, words[i][0]) == 0)
			return NULL;
	}
	return error_create(ERROR_INVALID, "Write yes or no.", "%s cannot be \"%.80s\"", flag->name,
			    value);
}

static const char *keep_value(const struct config_reader *reader, const struct flag *flag,
			      const char *value)
{
	static const char *const path_placeholders[] = {"FILE", "DIR", "PATH"};
	bool is_path = text_index(flag->placeholder, path_placeholders,
				  ARRAY_LENGTH(path_placeholders)) >= 0;
	AUTO_FREE char *folder = is_path && value[0] != '~' ? path_directory(reader->path) : NULL;

	text_list_adopt(reader->texts, path_join(folder, value));
	return reader->texts->items[reader->texts->count - 1];
}

static struct error *apply_setting(const struct config_reader *reader, const struct flag *flag,
				   const char *value)
{
	bool is_on = true;

	if (!flag->placeholder)
		TRY(read_switch(flag, value, &is_on));
	if (reader->is_given[flag - reader->flags] || !value[0])
		return NULL;
	if (is_on)
		flag_store(flag, flag->placeholder ? keep_value(reader, flag, value) : "");
	else if (flag->value)
		*flag->value = NULL;
	return NULL;
}

static struct error *apply_line(const struct config_reader *reader, const char *raw_line)
{
	AUTO_FREE char *line = text_trim(raw_line);
	size_t name_size = strcspn(line, "=#");
	bool has_value = line[name_size] == '=';
	AUTO_FREE char *spaced_name = memory_copy(line, name_size);
	AUTO_FREE char *name = text_trim(spaced_name);
	AUTO_FREE char *value = NULL;

	if (!name[0] && !has_value)
		return NULL;

	const struct flag *flag = find_flag(reader->flags, name);

	if (!flag)
		return reader->skips_others ? NULL : unknown_setting(reader->flags, name);
	if (!has_value && flag->placeholder)
		return error_with_remedy(
			error_create(ERROR_INVALID, NULL, "%s needs a value", flag->name),
			"Write `%s = %s`.", flag->name, flag->placeholder);
	value = read_value(has_value ? line + name_size + 1 : "yes");
	if (!value)
		return error_create(ERROR_INVALID, "Put quotes around the whole value, or none.",
				    "the quotes do not enclose the value");
	return apply_setting(reader, flag, value);
}

static const char *line_end_of(const struct buffer *content)
{
	return strchr(buffer_text(content), '\n') ? "\n" : "\r";
}

static struct error *apply_file(const struct config_reader *reader)
{
	const char *path = reader->path;
	AUTO(buffer) struct buffer content = {0};
	unsigned number = 1;

	TRY(error_with_remedy(file_read(path, CONFIG_LIMIT_BYTES, &content),
			      "Give --config a text file that this account can read."));
	if (strlen(buffer_text(&content)) != content.size)
		return error_create(ERROR_INVALID, "Save it as UTF-8.", "%s is not UTF-8 text",
				    path);

	const char *line_end = line_end_of(&content);

	for (char *rest = content.bytes, *line; (line = strsep(&rest, line_end)); number++) {
		struct error *error = apply_line(reader, line);

		if (error) {
			text_replace(&error->message,
				     text_format("%s, line %u: %s", path, number, error->message));
			return error;
		}
	}
	return NULL;
}

struct error *config_file_apply(const char *path, const struct flag *flags, const bool *is_given,
				struct text_list *texts)
{
	return apply_file(&(struct config_reader){path, flags, is_given, texts});
}

char *config_file_peek(const char *path, struct flag flag)
{
	AUTO(text_list) struct text_list texts = {0};
	const char *value = NULL;
	const bool is_given = false;

	flag.value = &value;
	error_destroy(apply_file(&(struct config_reader){path, (struct flag[]){flag, {0}},
							 &is_given, &texts, .skips_others = true}));
	return text_copy(value);
}

/* `prefix` is "#" for a commented example, and empty for a setting. */
static bool line_sets(const char *raw_line, const char *prefix, const char *name)
{
	AUTO_FREE char *line = text_trim(raw_line);

	if (!text_starts_with(line, prefix))
		return false;

	const char *rest = line + strlen(prefix);
	AUTO_FREE char *spaced = memory_copy(rest, strcspn(rest, "=#"));
	AUTO_FREE char *typed = text_trim(spaced);

	return find_flag((struct flag[]){{name}, {0}}, typed) != NULL;
}

static size_t find_line(const struct text_list *lines, const char *prefix, const char *name)
{
	size_t index = 0;

	while (index < lines->count && !line_sets(lines->items[index], prefix, name))
		index++;
	return index;
}

static struct error *replace_file(const char *given_path, const struct buffer *content)
{
	AUTO_FREE char *path = realpath(given_path, NULL);
	AUTO_FREE char *draft = text_format("%s.XXXXXX", path ? path : given_path);
	AUTO_FD int fd = mkostemp(draft, O_CLOEXEC);
	struct stat older;

	if (fd >= 0 && path && stat(path, &older) == 0 &&
	    fchown(fd, older.st_uid, older.st_gid) == 0 &&
	    fchmod(fd, older.st_mode & ACCESSPERMS) == 0 &&
	    file_write_all(fd, content->bytes, content->size) && fsync(fd) == 0 &&
	    rename(draft, path) == 0)
		return NULL;

	int code = errno;

	unlink(draft);
	return error_from_errno(code, "Make the change by hand.", "Cannot change %s", given_path);
}

struct error *config_file_set(const char *path, const char *name, const char *value)
{
	AUTO(buffer) struct buffer older = {0};
	AUTO(buffer) struct buffer newer = {0};
	AUTO(text_list) struct text_list lines = {0};

	if (strpbrk(value, "#\n\r"))
		return error_create(ERROR_INVALID, "Make the change by hand.",
				    "%s in %s cannot hold a # or a line break", name, path);
	TRY(file_read(path, CONFIG_LIMIT_BYTES, &older));

	const char *line_end = line_end_of(&older);

	for (char *rest = older.bytes; rest && rest[0];)
		text_list_add(&lines, strsep(&rest, line_end));

	size_t place = find_line(&lines, "", name);

	if (place == lines.count)
		place = find_line(&lines, "#", name);
	for (size_t i = 0; i <= lines.count; i++) {
		if (i == place)
			buffer_format(&newer, "%s = %s\n", name, value);
		else if (i < lines.count && !line_sets(lines.items[i], "", name))
			buffer_format(&newer, "%s\n", lines.items[i]);
	}
	return replace_file(path, &newer);
}
