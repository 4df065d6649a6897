"""Mounts a folder so that names compare as on macOS's default disk: `apfs_like.py FOLDER MOUNT_POINT`.

Like APFS, it ignores letter case and how accents are encoded, and keeps each name as it was written.
"""

import os
import sys
import unicodedata

from fuse import FUSE, Operations

STAT_FIELDS = ("st_ino", "st_mode", "st_nlink", "st_uid", "st_gid", "st_size")


def folded(name):
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold())


class ApfsLike(Operations):
    use_ns = True

    def __init__(self, root):
        self.root = root

    def real(self, path):
        real = self.root
        for name in filter(None, path.split("/")):
            if not os.path.lexists(os.path.join(real, name)):
                name = next((found for found in os.listdir(real) if folded(found) == folded(name)), name)
            real = os.path.join(real, name)
        return real

    def getattr(self, path, fh=None):
        stat = os.fstat(fh) if fh else os.lstat(self.real(path))
        times = {f"st_{time}": getattr(stat, f"st_{time}_ns") for time in ("atime", "mtime", "ctime")}
        return {field: getattr(stat, field) for field in STAT_FIELDS} | times

    def readdir(self, path, fh):
        entries = [(entry.name, entry.stat(follow_symlinks=False)) for entry in os.scandir(self.real(path))]
        return [(name, {"st_ino": stat.st_ino, "st_mode": stat.st_mode}, 0) for name, stat in entries]

    def rename(self, old, new):
        source, target = self.real(old), self.real(new)
        if source == target:
            target = os.path.join(os.path.dirname(source), os.path.basename(new))
        os.rename(source, target)

    def create(self, path, mode, fi=None):
        return os.open(self.real(path), os.O_RDWR | os.O_CREAT, mode)

    def open(self, path, flags):
        return os.open(self.real(path), flags)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def truncate(self, path, length, fh=None):
        os.truncate(fh or self.real(path), length)

    def release(self, path, fh):
        os.close(fh)

    def mkdir(self, path, mode):
        os.mkdir(self.real(path), mode)

    def rmdir(self, path):
        os.rmdir(self.real(path))

    def mknod(self, path, mode, device):
        os.mknod(self.real(path), mode, device)

    def unlink(self, path):
        os.unlink(self.real(path))

    def link(self, path, source):
        os.link(self.real(source), self.real(path))

    def symlink(self, path, target):
        os.symlink(target, self.real(path))

    def readlink(self, path):
        return os.readlink(self.real(path))

    def chmod(self, path, mode):
        os.chmod(self.real(path), mode)

    def chown(self, path, user, group):
        os.lchown(self.real(path), user, group)

    def utimens(self, path, times=None):
        os.utime(self.real(path), ns=times)


if __name__ == "__main__":
    os.umask(0)
    # The kernel takes each spelling for another file, so it must cache nothing of them.
    uncached = {"entry_timeout": 0, "attr_timeout": 0, "negative_timeout": 0, "direct_io": True}
    FUSE(ApfsLike(sys.argv[1]), sys.argv[2], nothreads=True, use_ino=True, hard_remove=True, **uncached)
