package embed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// stallLimit is how long a download may go without a byte.
const stallLimit = time.Minute

// Folder is the model's place in the user's cache, which all homes share.
func (c Card) Folder() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w: there is no cache folder to keep it in: %w", ErrMissing, err)
	}
	return filepath.Join(cache, "kith", "models", c.Name+"-"+c.revision[:8]), nil
}

// Pull downloads the files that are missing or damaged, from Hugging Face or the mirror that
// HF_ENDPOINT names. A file takes its name only once its checksum is right. Of several
// processes one downloads, and the others wait. progress gets the bytes held so far.
func (c Card) Pull(ctx context.Context, progress func(bytes int64)) error {
	if err := c.pull(ctx, progress); err != nil {
		return fmt.Errorf("%w: downloading %s: %w; `kith model pull` tries again", ErrMissing, c.Name, err)
	}
	return nil
}

func (c Card) pull(ctx context.Context, progress func(int64)) error {
	dir, err := c.Folder()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	hub := cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co")
	var held int64
	for _, p := range c.files {
		path := filepath.Join(dir, p.name)
		if found, err := checksum(path); err != nil || found != p {
			from := hub + "/" + c.repository + "/resolve/" + c.revision + "/" + p.name
			if err := p.fetch(ctx, from, path, func(n int64) { progress(held + n) }); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
		held += p.size
	}
	return nil
}

// fetch goes on from what an interrupted download left.
func (p pin) fetch(ctx context.Context, from, path string, progress func(int64)) error {
	part := path + ".part"
	f, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(p.receive(ctx, from, f, progress), f.Sync(), f.Close()); err != nil {
		return err
	}
	found, err := checksum(part)
	if err != nil {
		return err
	}
	if found.sha256 != p.sha256 {
		return errors.Join(errors.New("what arrived has the wrong checksum"), os.Remove(part))
	}
	return os.Rename(part, path)
}

func (p pin) receive(ctx context.Context, from string, f *os.File, progress func(int64)) error {
	held, err := f.Seek(0, io.SeekEnd)
	if err != nil || held >= p.size {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errors.New("nothing arrived for a minute")) })
	defer stall.Stop()

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, from, nil)
	if err != nil {
		return err
	}
	if held > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", held))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK:
		if held, err = f.Seek(0, io.SeekStart); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%s answered %s", req.URL.Host, statusText(resp))
	}
	for held < p.size {
		n, err := io.CopyN(f, resp.Body, min(p.size-held, 64<<10))
		if held += n; err != nil {
			return fmt.Errorf("it broke off after %d of %d bytes: %w", held, p.size, err)
		}
		stall.Reset(stallLimit)
		progress(held)
	}
	return nil
}

// checksum describes the file at path as a pin.
func checksum(path string) (pin, error) {
	f, err := os.Open(path)
	if err != nil {
		return pin{}, err
	}
	defer f.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, f)
	return pin{filepath.Base(path), size, hex.EncodeToString(hash.Sum(nil))}, err
}
