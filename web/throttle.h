/*
 * Limits how often something may fail. Each key of a rule has some tries, and gets them back one
 * by one as time passes. A refused try costs nothing, so a wait is never longer than one interval.
 * Any thread may call any function.
 */
#pragma once

#include <stdint.h>

#include "core/base/scope.h"

enum throttle_rule {
	THROTTLE_NAME_AT_ADDRESS, /* wrong passwords for one name from one address */
	THROTTLE_NAME,		  /* for one name from anywhere */
	THROTTLE_ADDRESS,	  /* for any name from one address */
	THROTTLE_KNOWN_USER,	  /* from where the user is, or has been, logged in */
	THROTTLE_WRONG_SECRET,	  /* links and join tokens that do not work, by address */
	THROTTLE_AUDIT,		  /* strangers' refusals that are logged, by address */
	THROTTLE_RULE_COUNT
};

struct throttle_key {
	enum throttle_rule rule;
	const char *text;
};

struct throttle;

/* It takes a fixed amount of memory, and needs secrets_init(). */
struct throttle *throttle_create(void);
void throttle_destroy(struct throttle *throttle);
DEFINE_AUTO_DESTROY(throttle)

/*
 * Takes a try from each key and returns 0, or takes none and returns the seconds until all have
 * one. A NULL text ends the keys. `now_ns` is clock_monotonic_ns().
 */
int64_t throttle_take(struct throttle *throttle, const struct throttle_key *keys, int64_t now_ns);

/* What throttle_take() would return. */
int64_t throttle_wait_s(struct throttle *throttle, const struct throttle_key *keys, int64_t now_ns);

/* Undoes throttle_take(), for a try that succeeded. */
void throttle_give_back(struct throttle *throttle, const struct throttle_key *keys);

/* One key for all the addresses that one client can choose from: an IPv6 /64. Free it. */
char *throttle_address_key(const char *address);
