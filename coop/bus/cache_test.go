package bus

import (
	"fmt"
	"testing"
	"time"
)

func TestCacheIsBoundedAndKeepsLongConversationsInUse(t *testing.T) {
	now := time.Unix(0, 0)
	cache := newConvCache(10*stateWeight, func() time.Time { return now })
	use := func(conv Conv, messages, weight int) {
		slot, err := cache.acquire(t.Context(), conv)
		if err != nil {
			t.Fatal(err)
		}
		slot.state = &convState{last: Mark{N: messages}, weight: weight}
		cache.release(slot)
	}
	use("refused", 0, stateWeight)
	use("long", 1000, heavyState)
	use("longer", 1000, heavyState)
	for i := range 100 {
		use(Conv(fmt.Sprint(i)), 1, stateWeight)
	}
	if len(cache.slots) != 12 || cache.slots["long"] == nil || cache.slots["99"] == nil {
		t.Errorf("the cache holds %d conversations, want both long ones and the last 10", len(cache.slots))
	}
	now = now.Add(heavyGrace)
	use("longer", 1001, heavyState)
	if cache.slots["long"] != nil || cache.slots["longer"] == nil {
		t.Error("of the long conversations, only the idle one should be gone")
	}
	for i := range 100 {
		use(Conv(fmt.Sprint("burst", i)), 1000, heavyCeiling/10)
	}
	if kept := cache.heavy.slots.Len(); kept != 10 || cache.slots["burst99"] == nil {
		t.Errorf("of a burst of long conversations the cache holds %d, want the last 10", kept)
	}
	use("vast", 1000, 2*heavyCeiling)
	if cache.heavy.slots.Len() != 1 || cache.slots["vast"] == nil {
		t.Error("a conversation above the ceiling should be kept, alone")
	}
}
