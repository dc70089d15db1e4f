/*
 * Finding out who is asking. These fill in request->credential and request->user, or fail with
 * ERROR_UNAUTHENTICATED.
 */
#pragma once

#include "web/request.h"

/* By an API token or a session cookie. It notes their use now and then. */
struct error *identify_user(struct request *request);

/* By an invitation or a reset link. It leaves request->user empty. */
struct error *identify_link(struct request *request);

/* In `perfboard view`, by its link, which this uses up, or by the token that was given for that. */
struct error *identify_in_view(struct request *request, enum credential_kind kind);

/* When a session ends, unless it is used again. */
int64_t session_expiry(const struct server *server, const struct credential *session);
