/*
 * The agent proper: it carries orders from the server to its node, and what the node reports back,
 * as docs/agent-protocol.md describes. One thread does it all, and never waits for the network.
 */
#pragma once

#include "agent/remote/forked_node.h"
#include "agent/remote/identity.h"

/*
 * Works until a signal says to stop, and ends the programs before it returns. The error is
 * ERROR_UNAUTHENTICATED if the server will have no more of this agent.
 */
struct error *bridge_run(const char *state_folder, struct identity *identity,
			 struct forked_node *node);
