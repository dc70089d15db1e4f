/*
 * A list of accounts, as a node's settings have it: names, user ids and @groups. It is looked up
 * afresh each time, so a new member of a group counts at once. No group stands for user id 0.
 */
#pragma once

#include "agent/process/account.h"
#include "core/base/text.h"

/* Whether this machine has that account or @group. A number always counts. */
bool account_entry_exists(const char *entry);

/* Another name for a listed account's id is not listed: it may have other groups. */
bool account_list_has(const struct text_list *list, const struct account *account);

bool account_list_has_uid(const struct text_list *list, uid_t uid);
