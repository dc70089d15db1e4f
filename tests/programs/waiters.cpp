// Blocks a thread in each of the standard library's ways.
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <unistd.h>

namespace store
{
struct Base {
	long version = 0;
	std::shared_mutex guard;
};

struct Cache : Base {
	std::array<std::mutex, 4> stripes;
};

Cache cache;
} // namespace store

static std::atomic<int> done;

#define WAITER(name) __attribute__((noinline)) static void name()

WAITER(lock_stripe)
{
	const std::lock_guard<std::mutex> held(store::cache.stripes[2]);

	done++;
}

WAITER(lock_shared)
{
	const std::shared_lock<std::shared_mutex> held(store::cache.guard);

	done++;
}

WAITER(wait_on_condition)
{
	std::mutex mutex;
	std::unique_lock<std::mutex> held(mutex);

	std::condition_variable().wait(held, [] { return done > 0; });
}

WAITER(wait_for_future)
{
	std::promise<int> promise;

	done += promise.get_future().get();
}

WAITER(sleep_long)
{
	std::this_thread::sleep_for(std::chrono::minutes(10));
	done++;
}

WAITER(join_thread)
{
	std::thread(pause).join();
	done++;
}

int main()
{
	store::cache.stripes[2].lock();
	store::cache.guard.lock();
	for (auto *waiter : {lock_stripe, lock_shared, wait_on_condition, wait_for_future,
			     sleep_long, join_thread})
		std::thread(waiter).detach();
	usleep(300000);
	_exit(0);
}
