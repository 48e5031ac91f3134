//go:build unix

package download

import (
	"crypto/ed25519"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

func TestGitOverSSH(t *testing.T) {
	gitssh.DefaultSSHConfig = nil // not the ~/.ssh/config of whoever runs the test
	u, repository := newUser(t), remotetest.NewGitRepository(t, nil)
	commit := remotetest.Commit(t, repository.Dir, stage("main"))
	_, key, err := ed25519.GenerateKey(nil)
	remotetest.Must(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	remotetest.Must(t, err)
	config := &ssh.ServerConfig{PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return &ssh.Permissions{}, nil }}
	config.AddHostKey(signer)
	address := listen(t, "tcp", "127.0.0.1:0", func(conn net.Conn) { uploadPack(conn, config, repository.Dir) })
	ref := remote.Git{URL: "ssh://git@" + address + "/team/base.git"}

	u.wantFailure(ref, "need a running ssh-agent")

	dir, err := os.MkdirTemp("", "agent") // t.TempDir is too long for a socket on macOS
	remotetest.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	keys := agent.NewKeyring()
	t.Setenv("SSH_AUTH_SOCK", listen(t, "unix", filepath.Join(dir, "socket"), func(conn net.Conn) { _ = agent.ServeAgent(keys, conn) }))
	t.Setenv("SSH_KNOWN_HOSTS", filepath.Join(dir, "hosts"))
	remotetest.WriteFiles(t, dir, map[string]string{"hosts": ""})
	u.wantFailure(ref, "not the one in known_hosts")

	remotetest.WriteFiles(t, dir, map[string]string{"hosts": knownhosts.Line([]string{address}, signer.PublicKey())})
	u.wantFailure(ref, "accepts none of the keys")

	remotetest.Must(t, keys.Add(agent.AddedKey{PrivateKey: key}))
	u.wantStage(ref, Fetched, commit, "main")
	u.wantStage(ref, Current, commit, "main")
}

func listen(t *testing.T, network, address string, handle func(net.Conn)) string {
	listener, err := net.Listen(network, address)
	remotetest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go handle(conn)
		}
	}()
	return listener.Addr().String()
}

// uploadPack answers an SSH session with git upload-pack. Its faults show as the client's.
func uploadPack(conn net.Conn, config *ssh.ServerConfig, dir string) {
	_, sessions, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for session := range sessions {
		channel, requests, err := session.Accept()
		if err != nil {
			return
		}
		_ = (<-requests).Reply(true, nil)
		git := exec.Command("git", "upload-pack", dir)
		git.Stdout = channel
		stdin, _ := git.StdinPipe()
		go func() { _, _ = io.Copy(stdin, channel); _ = stdin.Close() }()
		_ = git.Run()
		_ = channel.Close()
	}
}
