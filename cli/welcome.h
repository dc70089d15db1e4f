/* What a server says as it starts. */
#pragma once

#include "web/server.h"

/* Warnings on standard error, and then the links and the certificate on standard output. */
void welcome_print(const struct server *server);
