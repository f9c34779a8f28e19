package serve

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"
)

const mailTimeout = time.Minute

// smtpServer is where mail is handed in. Off loopback, nothing is sent to it without TLS.
type smtpServer struct {
	name, port  string
	implicitTLS bool
	login       *url.Userinfo
}

// parseSMTP gives nil for an empty setting. Its error does not quote the setting, which may hold a password.
func parseSMTP(setting string) (*smtpServer, error) {
	if setting == "" {
		return nil, nil
	}
	address, err := url.Parse(setting)
	if err != nil || address.Hostname() == "" || address.Scheme != "smtp" && address.Scheme != "smtps" ||
		len(address.Path) > 1 || address.RawQuery != "" || address.Fragment != "" {
		return nil, errors.New("SMTP_URL must be smtp://NAME:PASSWORD@HOST:PORT or smtps://..., with any / ? # % in the password percent-encoded")
	}
	usualPort := map[string]string{"smtp": "587", "smtps": "465"}[address.Scheme]
	return &smtpServer{address.Hostname(), cmp.Or(address.Port(), usualPort), address.Scheme == "smtps", address.User}, nil
}

// mailer implements platform.Mailer.
type mailer struct{ work *work }

func (m mailer) SendMail(from, to string, message []byte) (err error) {
	server := m.work.host.smtp
	if server == nil {
		return errors.New("SMTP_URL is not set")
	}
	m.work.outOfTurn(func() { err = server.send(m.work.ctx, from, to, message) })
	return err
}

func (s *smtpServer) send(ctx context.Context, from, to string, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, mailTimeout)
	defer cancel()
	plain, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(s.name, s.port))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = plain.Close() })
	client, err := s.greet(plain)
	if err != nil {
		return err
	}
	if err := client.Mail("<" + from + ">"); err != nil {
		return err
	}
	if err := client.Rcpt("<" + to + ">"); err != nil {
		return err
	}
	body, err := client.Data()
	if err != nil {
		return err
	}
	if _, err := body.Write(message); err != nil {
		return err
	}
	if err := body.Close(); err != nil {
		return err
	}
	_ = client.Quit() // the message has been accepted
	return nil
}

// greet gives a client that is encrypted and signed in.
func (s *smtpServer) greet(connection net.Conn) (*smtp.Client, error) {
	secure := &tls.Config{ServerName: s.name}
	if s.implicitTLS {
		connection = tls.Client(connection, secure)
	}
	client, err := smtp.NewClient(connection, s.name)
	if err != nil {
		return nil, err
	}
	if !s.implicitTLS && !isLoopbackName(s.name) {
		if offered, _ := client.Extension("STARTTLS"); !offered {
			return nil, fmt.Errorf("the mail server %s does not offer TLS", s.name)
		}
		if err := client.StartTLS(secure); err != nil {
			return nil, err
		}
	}
	if s.login == nil {
		return client, nil
	}
	password, _ := s.login.Password()
	auth := smtp.PlainAuth("", s.login.Username(), password, s.name, true)
	if _, offered := client.Extension("AUTH"); !strings.Contains(offered, "PLAIN") {
		auth = smtp.LoginAuth(s.login.Username(), password, s.name, true)
	}
	return client, client.Auth(auth)
}
