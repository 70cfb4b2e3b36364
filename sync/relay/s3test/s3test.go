// Package s3test gives tests a real S3-compatible server.
package s3test

import (
	"flag"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

var seaweedFS = flag.String("seaweedfs", "", "the path of SeaweedFS's weed program, to test in a real bucket")

func freePort(t testing.TB) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// Start runs SeaweedFS on loopback with one bucket, and returns the bucket's
// location. Its key is "relay", and the secret "letters".
func Start(t testing.TB) string {
	if *seaweedFS == "" {
		t.Skip("SKIPPED: this test needs -seaweedfs")
	}
	dir, port := t.TempDir(), freePort(t)
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0",
		"-s3", fmt.Sprint("-s3.port=", port), "-s3.port.iceberg=0",
		"-s3.localSocket=" + filepath.Join(dir, "s3"), "-filer.localSocket=" + filepath.Join(dir, "filer"),
	}
	for _, name := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		args = append(args, fmt.Sprintf("-%s=%d", name, freePort(t)))
	}
	cmd := exec.Command(*seaweedFS, args...)
	cmd.Dir, cmd.Env = dir, []string{"AWS_ACCESS_KEY_ID=relay", "AWS_SECRET_ACCESS_KEY=letters", "TMPDIR=" + dir}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})

	location := fmt.Sprintf("http://127.0.0.1:%d/mail", port)
	client, err := minio.New(fmt.Sprint("127.0.0.1:", port), &minio.Options{Creds: credentials.NewStaticV4("relay", "letters", ""), MaxRetries: 3})
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		err := client.MakeBucket(t.Context(), "mail", minio.MakeBucketOptions{})
		if err == nil {
			return location
		} else if time.Now().After(deadline) {
			t.Fatal("SeaweedFS did not start:", err)
		}
	}
}
