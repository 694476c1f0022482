//go:build bench

package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// cpu is the time that the process has spent computing, which only Linux tells.
func (b bench) cpu(server *process) (total time.Duration) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", server.command.Process.Pid))
	must(b.t, err)
	const userTime, tick = 13, 10 * time.Millisecond // the system time is the next field
	for _, field := range strings.Fields(string(stat))[userTime : userTime+2] {
		ticks, err := strconv.Atoi(field)
		must(b.t, err)
		total += time.Duration(ticks) * tick
	}
	return total
}

func (b bench) count(path, query string, args ...any) (value int64) {
	db, err := sql.Open("sqlite3", path+"?mode=ro")
	must(b.t, err)
	defer db.Close()
	must(b.t, db.QueryRow(query, args...).Scan(&value))
	return value
}

// unchangedPoll is the CPU of one poll, over three. It begins and ends halfway between two.
func (b bench) unchangedPoll(flags ...string) time.Duration {
	b = b.fleetOf(reference, append(flags, "--metadata-bytes", scriptBytes)...)
	defer b.cloud.kill()
	server, _ := b.serve(b.newDB())
	defer server.kill()
	time.Sleep(5 * time.Second)
	const polls, interval = 3, 10 * time.Second
	before := b.cpu(server)
	time.Sleep(polls * interval)
	return (b.cpu(server) - before) / polls
}

func TestBenchmarkUnchangedPoll(t *testing.T) {
	b := newBench(t)
	stable, shuffled := b.unchangedPoll(), b.unchangedPoll("--shuffle-keys")
	b.report("CPU of an unchanged poll with shuffled keys", "1.5 x", ratio(shuffled, stable) <= 1.5,
		"%.2f s, %.2f x the %.2f s with stable keys", shuffled.Seconds(), ratio(shuffled, stable), stable.Seconds())
}
