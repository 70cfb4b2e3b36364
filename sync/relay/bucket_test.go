package relay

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

	"kith/sync/mesh"
)

var seaweedFS = flag.String("seaweedfs", "", "the path of SeaweedFS's weed program, to test the mailbox in a real bucket")

func freePort() int {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// startS3 runs SeaweedFS on loopback with one bucket, and returns the bucket's location.
func startS3(t *testing.T) string {
	dir, port := t.TempDir(), freePort()
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0",
		"-s3", fmt.Sprint("-s3.port=", port), "-s3.port.iceberg=0",
		"-s3.localSocket=" + filepath.Join(dir, "s3"), "-filer.localSocket=" + filepath.Join(dir, "filer"),
	}
	for _, name := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		args = append(args, fmt.Sprintf("-%s=%d", name, freePort()))
	}
	cmd := exec.Command(*seaweedFS, args...)
	cmd.Dir, cmd.Env = dir, []string{"AWS_ACCESS_KEY_ID=relay", "AWS_SECRET_ACCESS_KEY=letters", "TMPDIR=" + dir}
	check(t, cmd.Start(), nil)
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})

	location := fmt.Sprintf("http://127.0.0.1:%d/mail", port)
	client := must(Bucket(location, "relay", "letters")).(bucket).client
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		err := client.MakeBucket(t.Context(), "mail", minio.MakeBucketOptions{})
		if err == nil {
			return location
		} else if time.Now().After(deadline) {
			t.Fatal("SeaweedFS did not start:", err)
		}
	}
}

func TestABucketKeepsLettersAsAFolderDoes(t *testing.T) {
	if *seaweedFS == "" {
		t.Skip("SKIPPED: this test needs -seaweedfs")
	}
	location := startS3(t)
	testLetters(t, must(Bucket(location+"/team", "relay", "letters")))
	testLetters(t, must(Bucket(location, "relay", "letters"))) // beside another relay's prefix

	for _, unusable := range []Store{must(Bucket(location, "relay", "wrong")), must(Bucket(location+"-missing", "relay", "letters"))} {
		if _, err := Start(t.Context(), Config{Dir: t.TempDir(), Mode: mesh.Loopback, Store: unusable}); err == nil {
			t.Error("a relay started on a bucket that it cannot use")
		} else {
			t.Log(err)
		}
	}
}

func TestABucketNeedsAnEndpointAndKeys(t *testing.T) {
	for _, bad := range [][3]string{{"s3://mail", "a", "b"}, {"https://127.0.0.1", "a", "b"}, {"https://127.0.0.1/mail", "", ""}} {
		if _, err := Bucket(bad[0], bad[1], bad[2]); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
