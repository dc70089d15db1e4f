#include "cli/agent_config.h"

#include "agent/remote/journal.h"
#include "cli/config_file.h"
#include "core/base/buffer.h"

static struct error *store(const char *path, const char *name, const char *value)
{
	TRY(config_file_set(path, name, value));
	journal_say("Set `%s = %s` in %s.", name, value, path);
	return NULL;
}

static struct error *store_list(const char *path, const char *name, const struct text_list *list)
{
	AUTO(buffer) struct buffer value = {0};

	VECTOR_EACH(entry, list)
		buffer_format(&value, "%s%s", value.size ? ", " : "", *entry);
	return value.size ? store(path, name, value.bytes) : NULL;
}

struct error *agent_config_store_limits(const char *path, const struct node_limits *limits)
{
	TRY(store_list(path, "accounts", &limits->accounts));
	TRY(store_list(path, "program-dirs", &limits->program_dirs));
	return limits->allows_system ? store(path, "allow-system", "yes") : NULL;
}
