package sandbox

import "testing"

func TestConcurrentGrantsAllowOnlyWhatBothDo(t *testing.T) {
	g := ParseGrant(Grant{"a": Write, "b": Write, OtherPacks: NoAccess}.String(), "a=read c=write d=later")
	for pack, want := range map[string]Access{"a": Read, "b": Write, "c": NoAccess, "d": NoAccess, "e": NoAccess} {
		if g.In(pack) != want {
			t.Errorf("%s: got %v, want %v", pack, g.In(pack), want)
		}
	}
	if ParseGrant().In("a") != Write {
		t.Error("an agent with no grant lacks a pack")
	}
}
