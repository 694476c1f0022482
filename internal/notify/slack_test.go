package notify

import (
	"fmt"
	"strings"
	"testing"

	"tpuboard/internal/fleet"
)

func TestAStormNamesEachPersonsOwnWithinSlacksLimit(t *testing.T) {
	t.Parallel()
	var message messageJSON
	add := func(owner, id string) {
		name := fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Requests, ID: id}
		message.Events = append(message.Events, eventJSON{
			Event: fleet.TopicPreempted, Name: name, Text: "was preempted", URL: "https://board.example/" + id, AcceleratorType: "v6e-8", people: []string{owner},
		})
	}
	for i := range 2000 {
		add("ann", fmt.Sprint("sweep-", i))
	}
	add("bo", "pretrain")
	add("cy", "unmentioned")
	got := slackText(message, map[string]string{"ann": "U1", "bo": "U2"})
	for _, want := range []string{"1,997 more: preempted* <https://board.example/activity?kind=preempted,ended|See all>", "<@U1> 1,995 preempted", "|sweep-100>", " more\n<@U2> 1 preempted\n• <https://board.example/pretrain|pretrain> (v6e-8)"} {
		if !strings.Contains(got, want) {
			t.Errorf("it lacks %q", want)
		}
	}
	if len(got) > slackLimit || strings.Contains(got, "unmentioned") {
		t.Errorf("it has %d bytes, and ends %q", len(got), got[len(got)-200:])
	}
}
