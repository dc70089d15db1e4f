/* Answers a client that speaks plain HTTP to the TLS port, which would otherwise just be cut off.
 */
#pragma once

#include "web/site.h"

/*
 * For a connection that was just accepted. If its first bytes are plain HTTP, it is answered and
 * shut down. Never waits.
 */
void plain_http_turn_away(const struct site *site, int fd);
