/*
 * Four threads count, each in a counter of its own. But all four counters lie in one cache line,
 * which the cores then take from each other at every increment: false sharing.
 * counters_padded.cpp gives each counter a line of its own.
 *
 *   g++ -O2 -g -pthread counters_adjacent.cpp -o counters_adjacent && ./counters_adjacent
 * [MILLIONS]
 */
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

constexpr int THREADS = 4;

alignas(64) static std::atomic<int> counts[THREADS];

static void count(int thread, long rounds)
{
	for (long round = 0; round < rounds; round++) {
		counts[thread]++;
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
		total += counts[thread];
	}
	std::printf("total: %ld\n", total);
	return 0;
}
