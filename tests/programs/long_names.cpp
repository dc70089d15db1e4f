// Hot functions whose names have over 1,000 characters, inlined and not, on two threads.
// The main thread parses and then renders; "indexer" starts once the parsing is done.
// An argument multiplies the time, which is about 0.6 s of CPU.
#include <cstdlib>
#include <map>
#include <pthread.h>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "burn.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

namespace pipeline
{
using Words = std::vector<std::string>;
using Index = std::map<std::string, Words>;
using Catalog = std::tuple<Index, std::unordered_map<long, Words>>;

template <typename Schema> struct Checksum {
	static ALWAYS_INLINE void mix(long milliseconds)
	{
		BURN_MS(milliseconds);
	}
};

template <typename Schema> struct Stage {
	NOINLINE static void parse(long scale)
	{
		BURN_MS(120 * scale);
		Checksum<Schema>::mix(80 * scale);
	}

	NOINLINE static void render(long scale)
	{
		BURN_MS(100 * scale);
		Checksum<Schema>::mix(40 * scale);
	}

	// NOLINTNEXTLINE(misc-no-recursion): viewers must be able to collapse it
	NOINLINE static void descend(int depth, long scale)
	{
		if (depth > 0)
			descend(depth - 1, scale);
		else
			BURN_MS(160 * scale);
		KEEP_FRAME();
	}
};

// Its instances differ only in the middle of their names.
template <typename Before, int Shard, typename After> NOINLINE void merge(long scale)
{
	BURN_MS(scale * 30 * Shard);
}

NOINLINE void build_index(long scale)
{
	pthread_setname_np(pthread_self(), "indexer");
	Stage<Catalog>::descend(6, scale);
	merge<Index, 1, Index>(scale);
	merge<Index, 2, Index>(scale);
	KEEP_FRAME();
}
} // namespace pipeline

int main(int argc, char **argv)
{
	using Stage = pipeline::Stage<pipeline::Catalog>;
	const long scale = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;

	Stage::parse(scale);
	std::thread indexer(pipeline::build_index, scale);
	Stage::render(scale);
	indexer.join();
	return 0;
}
