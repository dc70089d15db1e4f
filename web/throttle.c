#include "web/throttle.h"

#include <arpa/inet.h>
#include <sodium.h>
#include <string.h>

#include "core/base/lock.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#define SLOT_COUNT (1U << 16)

/* One address drains a name more slowly than that refills, so it locks out nobody elsewhere. */
static const struct {
	int64_t tries;
	int64_t interval_ns;
} rules[THROTTLE_RULE_COUNT] = {
	[THROTTLE_NAME_AT_ADDRESS] = {5, 60 * NS_PER_S}, [THROTTLE_NAME] = {20, 30 * NS_PER_S},
	[THROTTLE_ADDRESS] = {30, 20 * NS_PER_S},	 [THROTTLE_KNOWN_USER] = {5, 60 * NS_PER_S},
	[THROTTLE_WRONG_SECRET] = {60, 10 * NS_PER_S},	 [THROTTLE_AUDIT] = {30, 60 * NS_PER_S},
};

/*
 * A slot holds the time at which its key has all its tries back. Keys are not stored, so a flood of
 * new ones evicts none; the rare two that meet in a slot share their tries. The hash has a secret
 * key, so nobody can aim at another's slot.
 */
struct throttle {
	pthread_mutex_t lock;
	unsigned char hash_key[crypto_shorthash_KEYBYTES];
	int64_t full_at_ns[THROTTLE_RULE_COUNT][SLOT_COUNT];
};

struct throttle *throttle_create(void)
{
	struct throttle *throttle = NEW(struct throttle);

	pthread_mutex_init(&throttle->lock, NULL);
	crypto_shorthash_keygen(throttle->hash_key);
	return throttle;
}

void throttle_destroy(struct throttle *throttle)
{
	if (throttle)
		pthread_mutex_destroy(&throttle->lock);
	free(throttle);
}

static int64_t *find_slot(struct throttle *throttle, const struct throttle_key *key)
{
	uint64_t hash = 0;

	_Static_assert(sizeof(hash) == crypto_shorthash_BYTES, "the hash fills the number");
	crypto_shorthash((unsigned char *)&hash, (const unsigned char *)key->text,
			 strlen(key->text), throttle->hash_key);
	return &throttle->full_at_ns[key->rule][hash % SLOT_COUNT];
}

static int64_t longest_wait_s(struct throttle *throttle, const struct throttle_key *keys,
			      int64_t now_ns)
{
	int64_t longest_ns = 0;

	for (const struct throttle_key *key = keys; key->text; key++) {
		int64_t wait_ns = *find_slot(throttle, key) - now_ns -
				  (rules[key->rule].tries - 1) * rules[key->rule].interval_ns;

		if (wait_ns > longest_ns)
			longest_ns = wait_ns;
	}
	return (longest_ns + NS_PER_S - 1) / NS_PER_S;
}

int64_t throttle_wait_s(struct throttle *throttle, const struct throttle_key *keys, int64_t now_ns)
{
	LOCK_SCOPE(&throttle->lock);

	return longest_wait_s(throttle, keys, now_ns);
}

int64_t throttle_take(struct throttle *throttle, const struct throttle_key *keys, int64_t now_ns)
{
	LOCK_SCOPE(&throttle->lock);
	int64_t wait_s = longest_wait_s(throttle, keys, now_ns);

	for (const struct throttle_key *key = keys; key->text && !wait_s; key++) {
		int64_t *full_at_ns = find_slot(throttle, key);

		if (*full_at_ns < now_ns)
			*full_at_ns = now_ns;
		*full_at_ns += rules[key->rule].interval_ns;
	}
	return wait_s;
}

void throttle_give_back(struct throttle *throttle, const struct throttle_key *keys)
{
	LOCK_SCOPE(&throttle->lock);

	for (const struct throttle_key *key = keys; key->text; key++)
		*find_slot(throttle, key) -= rules[key->rule].interval_ns;
}

char *throttle_address_key(const char *address)
{
	struct in6_addr parsed;

	if (inet_pton(AF_INET6, address, &parsed) != 1 || IN6_IS_ADDR_V4MAPPED(&parsed))
		return text_copy(address);
	return text_format("%08x%08x/64", parsed.s6_addr32[0], parsed.s6_addr32[1]);
}
