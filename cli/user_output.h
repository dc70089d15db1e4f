/* What `perfboard user` and `perfboard token` print. */
#pragma once

#include "store/catalog_credentials.h"

/* Tells, on standard error, what a user now is and can do. */
void user_print_outcome(const char *verb, const struct user *user);

void user_print_table(const struct user_list *list, bool has_local_node);
void token_print_table(const struct credential_list *list);

/* In local time, to the minute; "never" for zero. The caller frees it. */
char *date_describe(int64_t at);
