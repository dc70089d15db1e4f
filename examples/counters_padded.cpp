/*
 * The same as counters_adjacent.cpp, but each counter has a cache line of its own, so no core has
 * to take one from another. 128 bytes, as some CPUs fetch lines in pairs or have longer ones.
 *
 *   g++ -O2 -g -pthread counters_padded.cpp -o counters_padded && ./counters_padded [MILLIONS]
 */
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

constexpr int THREADS = 4;

struct alignas(128) counter {
	std::atomic<int> value;
};

static counter counts[THREADS];

static void count(int thread, long rounds)
{
	for (long round = 0; round < rounds; round++) {
		counts[thread].value++;
	}
}

int main(int argc, char **argv)
{
	long rounds = 1000000 * (argc > 1 ? std::strtol(argv[1], nullptr, 10) : 40);
	std::thread threads[THREADS];
	long total = 0;

	for (int thread = 0; thread < THREADS; thread++) {
		threads[thread] = std::thread(count, thread, rounds);
	}
	for (int thread = 0; thread < THREADS; thread++) {
		threads[thread].join();
		total += counts[thread].value;
	}
	std::printf("total: %ld\n", total);
	return 0;
}
