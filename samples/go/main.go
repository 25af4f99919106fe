// Records a CPU profile of three kinds of request, two of them labelled. See ../README.
package main

import (
	"context"
	"log"
	"os"
	"runtime/pprof"
)

var sink uint64

func mix(x uint64) uint64 {
	x ^= x >> 31
	return x * 0x9e3779b97f4a7c15
}

//go:noinline
func digest(rounds int) {
	x := uint64(1)
	for i := 0; i < rounds; i++ {
		x = mix(x)
	}
	sink += x
}

func price(depth int) uint64 {
	if depth < 2 {
		return 1
	}
	return price(depth-1) + price(depth-2)
}

func serve(route string, handle func()) {
	pprof.Do(context.Background(), pprof.Labels("route", route), func(context.Context) { handle() })
}

func main() {
	if err := pprof.StartCPUProfile(os.Stdout); err != nil {
		log.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	serve("/login", func() { digest(600_000_000) })
	serve("/cart", func() { sink += price(40) })
	digest(100_000_000)
}
