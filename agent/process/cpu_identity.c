#include "agent/process/cpu_identity.h"

#include <stdio.h>
#include <string.h>

enum field {
	VENDOR,
	FAMILY,
	MODEL,
	IMPLEMENTER,
	PART,
	VARIANT,
	REVISION,
	FIELD_COUNT
};

static const char *const field_names[FIELD_COUNT] = {"vendor_id",	"cpu family", "model",
						     "CPU implementer", "CPU part",   "CPU variant",
						     "CPU revision"};

/* Returns false if the CPUs differ. */
static bool read_fields(FILE *file, char **values)
{
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	bool is_uniform = true;

	while (getline(&line, &capacity, file) > 0) {
		char *rest = line;
		AUTO_FREE char *name = text_trim(strsep(&rest, ":"));
		int field = text_index(name, field_names, FIELD_COUNT);

		if (field < 0 || !rest)
			continue;

		char *value = text_trim(rest);

		is_uniform &= !values[field] || text_equals(values[field], value);
		text_replace(&values[field], value);
	}
	return is_uniform;
}

static char *id_of(char *const *values)
{
	if (values[VENDOR] && values[FAMILY] && values[MODEL])
		return text_format("%s-%s-%02lX", values[VENDOR], values[FAMILY],
				   strtoul(values[MODEL], NULL, 10));
	if (values[IMPLEMENTER] && values[PART])
		return text_format("arm-%02lX-%03lX", strtoul(values[IMPLEMENTER], NULL, 16),
				   strtoul(values[PART], NULL, 16));
	return NULL;
}

void cpu_identity_read(const char *path, struct text_list *identity)
{
	char *values[FIELD_COUNT] = {0};
	FILE *file = fopen(path, "re");

	if (!file)
		return;

	AUTO_FREE char *id = read_fields(file, values) ? id_of(values) : NULL;

	fclose(file);
	if (id)
		text_list_add(identity, id);
	if (id && values[VARIANT] && values[REVISION])
		text_list_adopt(identity,
				text_format("%s-r%lup%s", id, strtoul(values[VARIANT], NULL, 16),
					    values[REVISION]));
	for (size_t i = 0; i < FIELD_COUNT; i++)
		free(values[i]);
}
