#include "agent/process/account.h"

#include <errno.h>
#include <grp.h>
#include <linux/keyctl.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "core/base/text.h"

static struct account account_from_entry(const struct passwd *entry)
{
	return (struct account){
		.name = text_copy(entry->pw_name),
		.home = text_copy(entry->pw_dir[0] ? entry->pw_dir : "/"),
		.shell = text_copy(entry->pw_shell[0] ? entry->pw_shell : "/bin/sh"),
		.uid = entry->pw_uid,
		.gid = entry->pw_gid,
	};
}

void account_current(struct account *out)
{
	AUTO_FREE char *number = text_format("%u", geteuid());
	const struct passwd nameless = {.pw_name = number,
					.pw_dir = "",
					.pw_shell = "",
					.pw_uid = geteuid(),
					.pw_gid = getegid()};
	const struct passwd *entry = getpwuid(geteuid());
	const char *home = getenv("HOME");

	*out = account_from_entry(entry ? entry : &nameless);
	if (home && home[0] == '/')
		text_replace(&out->home, text_copy(home));
}

struct error *account_lookup(const char *name, struct account *out)
{
	AUTO(account) struct account current = {0};

	account_current(&current);
	if (text_equals(name, current.name)) {
		account_current(out);
		return NULL;
	}

	const struct passwd *entry = name ? getpwnam(name) : NULL;

	if (!entry)
		return error_create(ERROR_FORBIDDEN,
				    "Ask an admin to map your user to an account that exists.",
				    "This machine has no account \"%s\"", name ? name : "");
	if (current.uid != 0 && entry->pw_uid != current.uid)
		return error_create(ERROR_FORBIDDEN,
				    "Start Perfboard as root, or map your user to its account.",
				    "Perfboard runs as %s, so it cannot act as %s", current.name,
				    name);
	*out = account_from_entry(entry);
	return NULL;
}

void account_read_groups(const char *name, gid_t gid, struct number_list *groups)
{
	int count = 1;

	do
		VECTOR_RESIZE(groups, (size_t)count);
	while (getgrouplist(name, gid, groups->items, &count) < 0 && (size_t)count > groups->count);
	groups->count = (size_t)count;
}

struct error *account_assume(const struct account *account)
{
	if (account->uid == geteuid())
		return NULL;
	/* Whoever holds a login's keyring can use its keys, whatever their account. */
	syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);
	if (initgroups(account->name, account->gid) != 0 ||
	    setresgid(account->gid, account->gid, account->gid) != 0 ||
	    setresuid(account->uid, account->uid, account->uid) != 0)
		return error_from_errno(errno,
					"Start Perfboard as root, with CAP_SETUID and CAP_SETGID.",
					"Cannot act as %s", account->name);
	/* Whatever fs.suid_dumpable says: our memory may hold other users' tasks. */
	prctl(PR_SET_DUMPABLE, 0);
	return NULL;
}

void account_deinit(struct account *account)
{
	free(account->name);
	free(account->home);
	free(account->shell);
	*account = (struct account){0};
}
