package cache

import (
	"errors"
	"flag"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // The command line is parsed later, and wins.
		panic(err)
	}
	m.Run()
}

var errDown = errors.New("down")

// after returns a load that takes a second.
func after(value string, err error) func() (Item[string], error) {
	return func() (Item[string], error) {
		time.Sleep(time.Second)
		return Item[string]{Value: value, Size: 1}, err
	}
}

func newCache() (*Cache[int, string], *Signal) {
	loaded := new(Signal)
	return New[int, string](Limits{Ordinary: 10, Protected: 10, Loads: 4, FailureSize: 1}, loaded), loaded
}

func TestLoadsAreSharedAndFailuresKeepTheValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, loaded := newCache()
		load := func(seen Entry[string], value string, err error) Entry[string] {
			next := loaded.Next()
			if err := errors.Join(c.Load(1, seen, false, after(value, err)), c.Load(1, seen, false, after("second", nil))); err != nil {
				t.Fatal(err)
			}
			if entry := c.Get(1); entry.Loading() {
				<-next
			}
			synctest.Wait()
			return c.Get(1)
		}
		began := time.Now()
		first := load(c.Get(1), "first", nil)
		if want := (Entry[string]{Value: "first", At: began}); first != want {
			t.Errorf("got %+v, want %+v", first, want)
		}
		if got := load(Entry[string]{}, "by a caller who looked too early", nil); got != first {
			t.Errorf("got %+v, want no new load", got)
		}
		failed := load(first, "", errDown)
		if want := (Entry[string]{Value: "first", At: began, Err: errDown, FailedAt: time.Now()}); failed != want {
			t.Errorf("got %+v, want %+v", failed, want)
		}
		if got := load(failed, "next", nil); got.Value != "next" || got.FailedSince(began) {
			t.Errorf("got %+v, want the failure cleared", got)
		}
	})
}

func TestLastLoadsAreKeptForUrgentCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := newCache()
		var busy []bool
		for key, urgent := range []bool{false, false, false, false, true, true} {
			busy = append(busy, errors.Is(c.Load(key, Entry[string]{}, urgent, after("", nil)), ErrBusy))
		}
		if got, want := fmt.Sprint(busy), "[false false false true false true]"; got != want {
			t.Errorf("got busy %s, want %s", got, want)
		}
		time.Sleep(2 * time.Second)
	})
}

func TestEntryAges(t *testing.T) {
	const life = 100 * time.Second
	at := time.Now()
	entry := Entry[string]{At: at}
	for age, want := range map[time.Duration][2]bool{0: {true, false}, 79: {true, false}, 80: {true, true}, 99: {true, true}, 100: {false, true}} {
		now := at.Add(age * time.Second)
		if got := [2]bool{entry.Within(life, now), entry.Due(life, now)}; got != want {
			t.Errorf("at %d s: got within and due %v, want %v", age, got, want)
		}
	}
	if loading := (Entry[string]{LoadingSince: at}); loading.Within(life, at) || loading.Due(life, at) {
		t.Error("an entry whose first load runs is fresh or due")
	}
}

func TestTiersKeepTheirBudgetsAndEvictOnlyTheirOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, _ := newCache()
		t.Repeat(map[string]func(*rapid.T){"put": func(t *rapid.T) {
			key := rapid.IntRange(0, 20).Draw(t, "key")
			item := Item[string]{Value: rapid.String().Draw(t, "value"), Size: rapid.IntRange(1, 12).Draw(t, "size"), Protected: rapid.Bool().Draw(t, "protected")}
			own, other := c.ordinary, c.protected
			if item.Protected {
				own, other = other, own
			}
			bystanders := other.lru.Keys()
			c.Put(key, item)
			for _, bystander := range bystanders {
				if other.lru.Contains(bystander) != (bystander != key) {
					t.Fatalf("key %d of the other tier is wrongly kept or lost", bystander)
				}
			}
			used := 0
			for _, held := range own.lru.Values() {
				used += held.size
			}
			if got := c.Get(key); got.Value != item.Value || used != own.used || used > max(own.budget, item.Size) {
				t.Fatalf("got %q with %d used and %d counted", got.Value, used, own.used)
			}
		}})
	})
}

func TestAKeyInUseOutlastsAFloodOfOthers(t *testing.T) {
	c, _ := newCache()
	for key := range 100 {
		c.Put(key, Item[string]{Value: "value", Size: 1})
		if c.Get(0).Value == "" {
			t.Fatalf("key 0 was evicted by key %d", key)
		}
	}
	if c.Get(1).Value != "" {
		t.Error("key 1 was kept, though it was never read")
	}
}

func TestConfig(t *testing.T) {
	if err := DefaultConfig().Validate(); err != nil {
		t.Error(err)
	}
	const want = `cache.ttl: 0s is not above zero; write a duration such as 5m
cache.missTTL: -1s is not above zero; write a duration such as 15s
cache.maxStale: -1s is negative; write a duration such as 24h, or 0s for no stale answers`
	if err := (Config{MissTTL: -time.Second, MaxStale: -time.Second}).Validate(); fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
