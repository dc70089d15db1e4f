/* What one user may take of a server, so that the others get their turn. For any thread. */
#pragma once

#include "web/request.h"

struct fair_shares;

struct fair_shares *fair_shares_create(void);
void fair_shares_destroy(struct fair_shares *shares);

/* Counts a request against its user's rate. Past that, it fails with ERROR_BUSY. */
struct error *fair_share_count_request(struct request *request);

/*
 * Waits until the user has few enough queries under way, or fails with ERROR_BUSY if too many of
 * theirs are waiting. The caller then leaves *gate.
 */
struct error *fair_share_enter_query(struct request *request, struct gate **gate);
