package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// While the new root is built, the machine's own is at oldRoot.
const oldRoot, newRoot = "/old", "/new"

// A mounter keeps its first error, and does nothing after it.
type mounter struct{ err error }

func (m *mounter) do(what, path string, f func() error) {
	if m.err != nil {
		return
	}
	if err := f(); err != nil {
		m.err = fmt.Errorf("%s %s: %w", what, path, err)
	}
}

// buildRoot replaces the file system by an empty one that holds the plan's views.
func buildRoot(pl *plan, terminal string) error {
	var m mounter
	m.do("detach", "/", func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") })
	m.do("stage in", "/tmp", func() error {
		return errors.Join(unix.Mount("tmpfs", "/tmp", "tmpfs", 0, ""), os.Mkdir("/tmp"+oldRoot, 0o700), unix.PivotRoot("/tmp", "/tmp"+oldRoot), os.Chdir("/"))
	})
	m.fresh("tmpfs", "/", "mode=755")
	m.devices(terminal)
	m.processes()

	views := slices.Clone(pl.Views)
	for _, path := range pl.Pins {
		views = append(views, view{path, writable}) // a mount point cannot be renamed
	}
	slices.SortStableFunc(views, func(a, b view) int { return cmp.Compare(a.Path, b.Path) })
	sealed := []string{"/"}
	for _, v := range views {
		info, err := os.Lstat(oldRoot + v.Path)
		switch {
		case err != nil: // gone since the plan was made
		case v.Access == scratch:
			m.fresh("tmpfs", v.Path, "mode=700")
		case v.Access == hidden && info.IsDir():
			m.fresh("tmpfs", v.Path, "mode=700")
			sealed = append(sealed, v.Path)
		case v.Access == hidden:
			m.bind("/dev/null", v.Path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
		case v.Access == writable:
			m.bind(v.Path, v.Path, unix.MOUNT_ATTR_NODEV)
		default:
			m.bind(v.Path, v.Path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
		}
	}
	for path, target := range pl.Links {
		m.link(path, target)
	}
	for _, path := range sealed {
		m.do("seal", path, func() error {
			if path != "/" {
				if err := os.Chmod(newRoot+path, 0o100); err != nil {
					return err
				}
			}
			return unix.MountSetattr(unix.AT_FDCWD, newRoot+path, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		})
	}
	m.do("enter", newRoot, func() error {
		return errors.Join(os.Chdir(newRoot), unix.PivotRoot(".", "."), unix.Unmount(".", unix.MNT_DETACH))
	})
	m.do("enter", pl.Project, func() error { return os.Chdir(pl.Project) })
	return m.err
}

// devices builds a /dev that has none of the machine's terminals or disks.
func (m *mounter) devices(terminal string) {
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		m.bind("/dev/"+name, "/dev/"+name, unix.MOUNT_ATTR_RDONLY)
	}
	if terminal != "" {
		m.bind(terminal, "/dev/console", 0) // so that ttyname finds it
	}
	m.fresh("devpts", "/dev/pts", "newinstance,ptmxmode=666")
	m.fresh("tmpfs", "/dev/shm", "mode=700")
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		m.link("/dev/"+name, target)
	}
}

// processes mounts a /proc that shows the sandbox alone.
func (m *mounter) processes() {
	m.fresh("proc", "/proc", "")
	if os.Getuid() != 0 {
		return
	}
	// Root may write the kernel's settings with no capability at all.
	for _, path := range []string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs", "/proc/acpi", "/proc/scsi"} {
		if _, err := os.Stat(newRoot + path); err == nil {
			m.bind(path, path, unix.MOUNT_ATTR_RDONLY)
		}
	}
}

// fresh mounts a new file system of the given kind.
func (m *mounter) fresh(kind, path, options string) {
	m.do("mount "+kind+" at", path, func() error {
		if err := os.MkdirAll(newRoot+path, 0o755); err != nil {
			return err
		}
		return unix.Mount(kind, newRoot+path, kind, unix.MS_NOSUID, options)
	})
}

// bind shows the machine's from at path. It follows no link at either end.
func (m *mounter) bind(from, path string, attrs uint64) {
	m.do("share", path, func() error {
		tree, err := unix.OpenTree(unix.AT_FDCWD, oldRoot+from, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_SYMLINK_NOFOLLOW)
		if err != nil {
			return err
		}
		defer unix.Close(tree)
		if err := unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attrs | unix.MOUNT_ATTR_NOSUID}); err != nil {
			return err
		}
		if err := mountPoint(tree, newRoot+path); err != nil {
			return err
		}
		return unix.MoveMount(tree, "", unix.AT_FDCWD, newRoot+path, unix.MOVE_MOUNT_F_EMPTY_PATH)
	})
}

// mountPoint makes a folder or a file at path, as tree needs.
func mountPoint(tree int, path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var st unix.Stat_t
	if err := unix.Fstat(tree, &st); err != nil {
		return err
	}
	if st.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(path, 0o755)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o600))
}

// link makes a symbolic link, unless a view shows it already.
func (m *mounter) link(path, target string) {
	m.do("link", path, func() error {
		if _, err := os.Lstat(newRoot + path); err == nil {
			return nil
		}
		return errors.Join(os.MkdirAll(filepath.Dir(newRoot+path), 0o755), os.Symlink(target, newRoot+path))
	})
}
