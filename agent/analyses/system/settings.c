#include "agent/analyses/system/settings.h"

#include <string.h>

#include "core/base/file.h"

char *setting_read(const char *folder, const char *file)
{
	AUTO_FREE char *path = text_format("%s/%s", folder, file);

	return file_read_setting(path);
}

void setting_set_text(json_t *json, const char *member, const char *folder, const char *file)
{
	AUTO_FREE char *text = setting_read(folder, file);
	char *choice = text ? strchr(text, '[') : NULL;

	if (choice)
		choice[strcspn(choice, "]")] = '\0';
	json_set_text(json, member, choice ? choice + 1 : text && *text ? text : NULL);
}

void setting_set_number(json_t *json, const char *member, const char *folder, const char *file,
			int64_t factor)
{
	AUTO_FREE char *text = setting_read(folder, file);
	char *end = text;
	int64_t number = text ? strtoll(text, &end, 10) : 0;

	json_object_set_new(json, member,
			    end == text ? json_null() : json_integer(number * factor));
}

void setting_set_switch(json_t *json, const char *member, const char *folder, const char *file)
{
	AUTO_FREE char *text = setting_read(folder, file);

	json_object_set_new(json, member,
			    text ? json_boolean(!text_equals(text, "0")) : json_null());
}

static int compare_naturally(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

void setting_list(const char *folder, const char *prefix, struct text_list *paths)
{
	AUTO(text_list) struct text_list names = {0};

	error_destroy(file_list_directory(folder, &names));
	VECTOR_SORT(&names, compare_naturally);
	VECTOR_EACH(name, &names) {
		if (text_starts_with(*name, prefix))
			text_list_adopt(paths, text_format("%s/%s", folder, *name));
	}
}
