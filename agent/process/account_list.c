#include "agent/process/account_list.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>

static bool is_number(const char *entry)
{
	return entry[0] && !entry[strspn(entry, "0123456789")];
}

bool account_entry_exists(const char *entry)
{
	if (entry[0] == '@')
		return getgrnam(entry + 1) != NULL;
	return is_number(entry) || getpwnam(entry) != NULL;
}

/* `name` is NULL where any name of that id will do. */
static bool names_directly(const struct text_list *list, uid_t uid, const char *name)
{
	VECTOR_EACH(entry, list) {
		const struct passwd *found = (*entry)[0] == '@' ? NULL : getpwnam(*entry);

		if (found && found->pw_uid == uid && (!name || text_equals(found->pw_name, name)))
			return true;
		if (!found && is_number(*entry) && strtoull(*entry, NULL, 10) == uid)
			return true;
	}
	return false;
}

static bool names_by_group(const struct text_list *list, const char *name, gid_t gid)
{
	AUTO_VECTOR struct number_list groups = {0};

	VECTOR_EACH(entry, list) {
		if ((*entry)[0] != '@')
			continue;
		if (!groups.count)
			account_read_groups(name, gid, &groups);

		const struct group *found = getgrnam(*entry + 1);

		if (found && number_list_has(&groups, found->gr_gid))
			return true;
	}
	return false;
}

bool account_list_has(const struct text_list *list, const struct account *account)
{
	return names_directly(list, account->uid, account->name) ||
	       (account->uid != 0 && names_by_group(list, account->name, account->gid));
}

bool account_list_has_uid(const struct text_list *list, uid_t uid)
{
	if (names_directly(list, uid, NULL))
		return true;

	const struct passwd *entry = uid == 0 ? NULL : getpwuid(uid);
	AUTO_FREE char *name = entry ? text_copy(entry->pw_name) : NULL;

	return entry && names_by_group(list, name, entry->pw_gid);
}
