#include "web/credentials.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/clock.h"
#include "core/base/quantity.h"
#include "web/secret.h"

/* Lets people and secret scanners tell what a token is. */
#define TOKEN_PREFIX "pbt_"

static const struct {
	int64_t default_ms;
	int64_t longest_ms;
} lifetimes[CREDENTIAL_KIND_COUNT] = {
	[CREDENTIAL_SESSION] = {SESSION_LIFETIME_MS, SESSION_LIFETIME_MS},
	[CREDENTIAL_TOKEN] = {90 * MS_PER_DAY, 3650 * MS_PER_DAY},
	[CREDENTIAL_VIEW_LINK] = {30 * MS_PER_DAY, 30 * MS_PER_DAY},
	[CREDENTIAL_INVITATION] = {7 * MS_PER_DAY, 30 * MS_PER_DAY},
	[CREDENTIAL_RESET] = {MS_PER_DAY, 30 * MS_PER_DAY},
};

bool lifetime_parse(const char *text, int64_t *ms)
{
	enum {
		MINUTE = 60,
		HOUR = 60 * MINUTE,
		DAY = 24 * HOUR,
		WEEK = 7 * DAY,
		YEAR = 365 * DAY
	};
	static const struct quantity_unit units[] = {
		{"", 1},	 {"s", 1},	  {"second", 1},      {"seconds", 1},
		{"m", MINUTE},	 {"min", MINUTE}, {"minute", MINUTE}, {"minutes", MINUTE},
		{"h", HOUR},	 {"hour", HOUR},  {"hours", HOUR},    {"d", DAY},
		{"day", DAY},	 {"days", DAY},	  {"w", WEEK},	      {"week", WEEK},
		{"weeks", WEEK}, {"y", YEAR},	  {"year", YEAR},     {"years", YEAR},
		{NULL, 0},
	};
	double seconds = 0;

	if (!quantity_parse(text, units, &seconds) || seconds > 1000.0 * YEAR)
		return false;
	*ms = llround(seconds * 1000);
	return true;
}

struct error *credential_set_lifetime(struct credential *credential, const char *typed)
{
	int64_t longest_ms = lifetimes[credential->kind].longest_ms;
	int64_t ms = lifetimes[credential->kind].default_ms;

	if (typed && (!lifetime_parse(typed, &ms) || ms < 1000 || ms > longest_ms))
		return error_with_remedy(
			error_create(ERROR_INVALID, NULL, "It cannot expire in \"%.80s\"", typed),
			"Give a time from 1s to %lldd, such as 12h or 30d.",
			longest_ms / MS_PER_DAY);
	credential->expires_at = clock_unix_ms() + ms;
	return NULL;
}

/* Secrets are random, so a fast hash protects them. */
static char *stored_form(const char *secret)
{
	AUTO_FREE char *trimmed = text_trim(secret);

	return secret_digest("credential", trimmed);
}

struct error *credential_issue(struct catalog *catalog, const struct user *holder,
			       struct credential *credential, char **secret)
{
	const char *prefix = credential->kind == CREDENTIAL_TOKEN ? TOKEN_PREFIX : "";
	AUTO_FREE char *random_part = secret_create();
	AUTO_FREE char *whole = text_format("%s%s", prefix, random_part);
	AUTO_FREE char *hash = stored_form(whole);

	if (!credential->expires_at)
		TRY(credential_set_lifetime(credential, NULL));
	TRY(catalog_add_credential(catalog, holder, hash, credential));
	*secret = TAKE(whole);
	return NULL;
}

struct error *credential_find(struct catalog *catalog, const char *secret, struct credential *out)
{
	AUTO_FREE char *hash = stored_form(secret);

	return catalog_find_credential(catalog, hash, out);
}

char *credential_link_url(const char *server_url, enum credential_kind kind, const char *secret)
{
	return text_format("%s#/%s?token=%s", server_url,
			   kind == CREDENTIAL_INVITATION ? "invite" : "reset", secret);
}

char *credential_describe(const struct credential *credential)
{
	const char *kind = credential_kind_names[credential->kind];

	if (credential->kind == CREDENTIAL_INVITATION)
		return text_format("invitation %" PRId64 " for %s", credential->id,
				   credential->name ? credential->name : "anyone");
	if (credential->kind == CREDENTIAL_TOKEN && credential->name)
		return text_format("token %" PRId64 " (%s) of %s", credential->id, credential->name,
				   credential->user_name);
	return text_format("%s %" PRId64 " of %s",
			   credential->kind == CREDENTIAL_RESET ? "reset link" : kind,
			   credential->id, credential->user_name);
}
