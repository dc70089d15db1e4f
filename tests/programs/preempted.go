// Has the runtime interrupt a function without a frame, many thousands of times.
package main

import "runtime"

var sum int

//go:noinline
func leaf() {
	for i := 0; i < 1000000; i++ {
		sum = sum*31 + i
	}
}

//go:noinline
func caller() {
	for {
		leaf()
	}
}

func main() {
	var statistics runtime.MemStats
	go caller()
	for {
		runtime.ReadMemStats(&statistics) // stops the world
	}
}
