package serve

import (
	"encoding/base64"
	"net"
	"net/textproto"
	"strings"
	"testing"
)

// mailServer answers one client, and gives all that it said.
func mailServer(t *testing.T) (address string, said <-chan string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	transcript := make(chan string, 1)
	go func() {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		defer connection.Close()
		text, lines := textproto.NewConn(connection), []string{}
		answers := map[string]string{"EHLO": "250-here\r\n250 AUTH LOGIN PLAIN", "AUTH": "235 ok", "MAIL": "250 ok", "RCPT": "250 ok", "DATA": "354 go on", "QUIT": "221 bye"}
		_ = text.PrintfLine("220 ready")
		for line, err := text.ReadLine(); err == nil; line, err = text.ReadLine() {
			lines = append(lines, line)
			_ = text.PrintfLine("%s", answers[line[:4]])
			if line == "DATA" {
				message, _ := text.ReadDotLines()
				lines = append(lines, message...)
				_ = text.PrintfLine("250 ok")
			}
		}
		transcript <- strings.Join(lines, "\n")
	}()
	return listener.Addr().String(), transcript
}

func TestMailIsHandedInWithTheLogin(t *testing.T) {
	address, said := mailServer(t)
	server, err := parseSMTP("smtp://bar%40a.test:p%2Fw@" + address)
	if err == nil {
		err = server.send(t.Context(), "bar@a.test", "owner@a.test", []byte("Subject: News\r\n\r\n.\r\nEnd\r\n"))
	}
	if err != nil {
		t.Fatal(err)
	}
	login := base64.StdEncoding.EncodeToString([]byte("\x00bar@a.test\x00p/w"))
	want := "AUTH PLAIN " + login + "\nMAIL FROM:<bar@a.test>\nRCPT TO:<owner@a.test>\nDATA\nSubject: News\n\n.\nEnd\nQUIT"
	if got := <-said; !strings.HasSuffix(got, want) {
		t.Error(got)
	}
}

func TestNoPasswordGoesToAnotherMachineWithoutTLS(t *testing.T) {
	address, said := mailServer(t)
	connection, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	server, _ := parseSMTP("smtp://bar:secret@mail.test")
	_, err = server.greet(connection)
	_ = connection.Close()
	if transcript := <-said; err == nil || !strings.Contains(err.Error(), "does not offer TLS") || strings.Contains(transcript, "AUTH") {
		t.Error(err, transcript)
	}
	if _, err := parseSMTP("smtp://bar:12/secret@mail.test"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}
