package app

import (
	"bufio"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// pipeListener accepts connections in memory, so that a test's clock can skip minutes.
type pipeListener struct {
	conns chan net.Conn
	close func()
}

func (l pipeListener) Accept() (net.Conn, error) {
	conn, open := <-l.conns
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l pipeListener) Close() error {
	l.close()
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func TestAnIdleConnectionOutlastsTheLoadBalancers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		balancer, backend := net.Pipe()
		defer balancer.Close()
		conns := make(chan net.Conn, 1)
		conns <- backend
		listener := pipeListener{conns, sync.OnceFunc(func() { close(conns) })}
		empty := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
		go func() { _ = serveHTTP(t.Context(), listener, empty, slog.New(slog.DiscardHandler)) }()

		replies := bufio.NewReader(balancer)
		for _, idle := range []time.Duration{0, 601 * time.Second} {
			time.Sleep(idle)
			if _, err := io.WriteString(balancer, "GET / HTTP/1.1\r\nHost: tpuboard\r\n\r\n"); err != nil {
				t.Fatalf("after %s: %v", idle, err)
			}
			reply, err := http.ReadResponse(replies, nil)
			if err != nil {
				t.Fatalf("after %s: %v", idle, err)
			}
			_ = reply.Body.Close()
		}
	})
}
